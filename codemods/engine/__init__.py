"""Running the stages, with the cache, workers, suppression and the baseline."""

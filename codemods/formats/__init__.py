"""Each kind of configuration file, parsed into entries that know their place."""

"""Following what a file does when Airflow imports it, without running it."""

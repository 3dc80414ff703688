"""Move Airflow 2 DAGs to Airflow 3."""

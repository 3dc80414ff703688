"""Airflow's objects in a trace: DAGs, tasks, groups and edges."""

"""The limit now holds for each run. Once DAG has moved, only a TODO shows that this one is Airflow 2's."""

from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG("arguments_overlapping_runs", start_date=datetime(2024, 1, 1), schedule="@daily", concurrency=2):
    EmptyOperator(task_id="only")

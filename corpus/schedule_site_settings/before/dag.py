"""The old site had catchup off, so catchup=True would start years of runs."""

from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG("schedule_site_settings", start_date=datetime(2020, 1, 1), schedule_interval="0 3 * * *"):
    EmptyOperator(task_id="only")

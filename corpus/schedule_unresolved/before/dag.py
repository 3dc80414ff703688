"""A value that cannot be resolved keeps its intervals at run time, so the sensor still finds its runs."""

import os
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.sensors.external_task import ExternalTaskSensor

with DAG("schedule_unresolved", start_date=datetime(2024, 1, 1), schedule_interval=os.getenv("CASE_UNSET"), catchup=False):
    EmptyOperator(task_id="only")

with DAG("schedule_waiting", start_date=datetime(2024, 1, 1), schedule_interval="@daily", catchup=False):
    ExternalTaskSensor(task_id="wait", external_dag_id="schedule_unresolved")

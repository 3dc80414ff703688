from datetime import datetime

from airflow import DAG
from airflow.configuration import conf
from airflow.operators.bash import BashOperator

where = conf.get("kubernetes", "namespace", fallback="default")
with DAG("oven", start_date=datetime(2024, 1, 1), schedule=None):
    BashOperator(task_id="bake", bash_command=f"echo {where}")

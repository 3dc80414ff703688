from datetime import datetime

from airflow.configuration import conf
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

where = conf.get("kubernetes_executor", "namespace", fallback="default")
with DAG("oven", start_date=datetime(2024, 1, 1), schedule=None):
    BashOperator(task_id="bake", bash_command=f"echo {where}")

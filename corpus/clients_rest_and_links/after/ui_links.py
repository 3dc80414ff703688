from datetime import datetime
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

SITE = "https://airflow.example.invalid"

def link(context):
    ti = context["ti"]
    print(f"{SITE}/dags/{ti.dag_id}/runs/{ti.run_id}/tasks/{ti.task_id}")
    print(f"{SITE}/dags/{ti.dag_id}")

with DAG("ui_links", start_date=datetime(2024, 1, 1), schedule=None, catchup=False):
    BashOperator(task_id="boom", bash_command="exit 1", on_failure_callback=link)

"""@task.branch would fill `owner` from default_args and take the other path: leave it."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import BranchPythonOperator
from airflow.sdk import DAG


def who_signs(owner="customer"):
    return "ask_customer" if owner == "customer" else "ask_staff"


with DAG("branch_default_args_leak", start_date=datetime(2024, 1, 1), schedule=None, default_args={"owner": "platform"}):
    pick = BranchPythonOperator(task_id="who_signs", python_callable=who_signs)
    pick >> [EmptyOperator(task_id="ask_customer"), EmptyOperator(task_id="ask_staff")]

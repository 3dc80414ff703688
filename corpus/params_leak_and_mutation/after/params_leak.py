from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, task


def flags(values):
    return " ".join(f"--{k}={v}" for k, v in values.items())


def query(**context):
    return dict(context["task"].params)


def report(**context):
    return context["dag_run"].conf.get("dry_run", False)


with DAG("params_leak", start_date=datetime(2024, 1, 1), schedule=None, user_defined_macros={"flags": flags}):
    BashOperator(task_id="cli", bash_command="echo load {{ flags(task.params) }}", params={"table": "orders"})
    PythonOperator(task_id="query", python_callable=query, params={"status": "open"})
    PythonOperator(task_id="report", python_callable=report)

from datetime import datetime

from airflow import DAG
from airflow.decorators import task


@task
def plan(**context):
    tables = context["dag_run"].conf.get("tables", [])
    tables.append("audit")
    return {"load": tables, "asked_for": context["dag_run"].conf.get("tables", [])}


with DAG("params_mutable", start_date=datetime(2024, 1, 1), schedule=None):
    plan()

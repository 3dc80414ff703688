"""Pulls of a branch's return value and with key=None."""

from datetime import datetime

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, task

with DAG("ferry", start_date=datetime(2024, 1, 1), schedule=None):
    choose = task.branch(lambda: "chosen", task_id="choose")()
    load = PythonOperator(task_id="load", python_callable=lambda: 3)
    choose >> PythonOperator(task_id="chosen", python_callable=lambda ti: ti.xcom_pull("choose"))
    choose >> PythonOperator(task_id="passed_over", python_callable=lambda: 0)
    load >> PythonOperator(task_id="any_key", python_callable=lambda ti: ti.xcom_pull("load", key="return_value"))

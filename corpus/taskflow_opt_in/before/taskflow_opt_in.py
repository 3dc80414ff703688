"""The opt-in rules beside the teardown rule, and a dict annotation that must not unroll the result."""

from datetime import datetime

from airflow import DAG
from airflow.operators.python import PythonOperator, ShortCircuitOperator


def is_open():
    return True


def create_tray():
    return "tray-7"


def count(tray) -> dict:
    return {"tray": tray}


def delete_tray():
    return "gone"


with DAG("taskflow_opt_in", start_date=datetime(2024, 1, 1), schedule=None):
    gate = ShortCircuitOperator(task_id="gate", python_callable=is_open)
    create = PythonOperator(task_id="create_tray", python_callable=create_tray)
    counting = PythonOperator(task_id="count", python_callable=count, op_args=[create.output])
    delete = PythonOperator(task_id="delete_tray", python_callable=delete_tray, trigger_rule="all_done")
    gate >> PythonOperator(task_id="announce", python_callable=is_open)
    counting >> delete

"""Values that Variable.set turned into strings, a connection's getters, and a date that is never read."""

import os
from datetime import datetime

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, BaseHook, Variable


def stock(**context):
    Variable.set("jars", str(12))
    os.environ["AIRFLOW_CONN_PANTRY"] = "http://cook:secret@pantry.invalid?shelf=2"
    connection = BaseHook.get_connection("pantry")
    return [Variable.get("jars"), connection.password, connection.extra]


with DAG("pantry", start_date=datetime(2024, 1, 1), schedule=None):
    PythonOperator(task_id="stock", python_callable=stock)

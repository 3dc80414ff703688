"""Values that Variable.set turned into strings, a connection's getters, and a date that is never read."""

import os
from datetime import datetime

from airflow import DAG
from airflow.hooks.base import BaseHook
from airflow.models import Variable
from airflow.operators.python import PythonOperator


def stock(ds, **context):
    Variable.set("jars", 12)
    os.environ["AIRFLOW_CONN_PANTRY"] = "http://cook:secret@pantry.invalid?shelf=2"
    connection = BaseHook.get_connection("pantry")
    return [Variable.get("jars"), connection.get_password(), connection.get_extra()]


with DAG("pantry", start_date=datetime(2024, 1, 1), schedule=None):
    PythonOperator(task_id="stock", python_callable=stock)

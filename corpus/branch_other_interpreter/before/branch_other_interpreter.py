"""The function's source is shipped to another interpreter, so it must stay undecorated."""

import sys
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import BranchExternalPythonOperator, BranchPythonVirtualenvOperator


def in_venv(size):
    return "ship"


def in_python():
    return "ship"


with DAG("branch_other_interpreter", start_date=datetime(2024, 1, 1), schedule=None):
    first = BranchPythonVirtualenvOperator(task_id="in_venv", python_callable=in_venv, op_args=[1])
    second = BranchExternalPythonOperator(task_id="in_python", python_callable=in_python, python=sys.executable)
    [first, second] >> EmptyOperator(task_id="ship")

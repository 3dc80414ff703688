"""The function's source is shipped to another interpreter, so it must stay undecorated."""

import sys
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, task


def in_venv(size):
    return "ship"


def in_python():
    return "ship"


with DAG("branch_other_interpreter", start_date=datetime(2024, 1, 1), schedule=None):
    first = task.branch_virtualenv(in_venv, task_id="in_venv")(1)
    second = task.branch_external_python(in_python, task_id="in_python", python=sys.executable)()
    [first, second] >> EmptyOperator(task_id="ship")

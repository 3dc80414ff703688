# A licence header stays at the top.
"""Comments on imports survive a move, a split and a removal; unrelated unused imports stay."""

import json  # never used, and not ours to remove
from datetime import datetime

# The operators
from airflow.providers.standard.operators.python import (
    PythonOperator,  # runs the callable
)
from airflow.sdk import get_current_context  # reads the run
from airflow.sdk import DAG, TaskGroup, chain  # noqa: F811
from airflow.providers.standard.operators.empty import EmptyOperator  # the start marker
# unused, and gone from Airflow 3
from airflow.exceptions import AirflowConfigException
from airflow.sdk.exceptions import AirflowSkipException


def where():
    return get_current_context()["task"].task_id


def skip():
    raise AirflowSkipException(AirflowConfigException.__name__)


with DAG("imports_comments_and_order", start_date=datetime(2024, 1, 1), schedule=None):
    with TaskGroup("group") as group:
        PythonOperator(task_id="where", python_callable=where)
    chain(EmptyOperator(task_id="start"), group, PythonOperator(task_id="skip", python_callable=skip))

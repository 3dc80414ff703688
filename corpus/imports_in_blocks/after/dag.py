"""Imports stay in their function, `try` or TYPE_CHECKING block, and fallbacks are left alone."""

from datetime import datetime
from typing import TYPE_CHECKING

try:
    from airflow.providers.standard.operators.empty import EmptyOperator
except ImportError:
    from airflow.operators.dummy import DummyOperator as EmptyOperator

try:
    from airflow.sdk import DAG
except ImportError:
    from airflow import DAG

if TYPE_CHECKING:
    from airflow.sdk import Context


def colour(**context: "Context"):
    from airflow.sdk import Variable

    return Variable.get("case_unset_colour", default="ochre")


def build():
    from airflow.providers.standard.operators.empty import EmptyOperator
    from airflow.providers.standard.operators.python import PythonOperator

    return EmptyOperator(task_id="inner") >> PythonOperator(task_id="colour", python_callable=colour)


with DAG("imports_in_blocks", start_date=datetime(2024, 1, 1), schedule=None):
    build() >> EmptyOperator(task_id="end")

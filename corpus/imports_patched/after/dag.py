"""A test patches a name of this module, so the name must stay."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator as DummyOperator
from airflow.sdk import DAG

with DAG("imports_patched", start_date=datetime(2024, 1, 1), schedule=None):
    DummyOperator(task_id="start")

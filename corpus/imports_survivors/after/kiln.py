"""Names that live on elsewhere, that only type hints use, or that the code can do without."""

from datetime import datetime
from typing import Any

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from airflow.sdk.definitions.dag import ScheduleInterval
from pydantic import BaseModel

MODELS = []
try:
    from airflow.models import TaskFail

    MODELS.append(TaskFail)
except Exception:
    print("This Airflow keeps no failures.")


class Firing(BaseModel):
    degrees: int


def fire(misses: list[Any] | None = None):
    return Firing(degrees="1200").degrees


def build(when: ScheduleInterval = None):
    with DAG("imports_survivors", start_date=datetime(2024, 1, 1), schedule=when) as dag:
        PythonOperator(task_id="fire", python_callable=fire)
    return dag


kiln = build()

"""Pulls from several tasks, and from mapped ones, keep the list that they gave."""

from datetime import datetime
from typing import Any

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task


def without_gaps(pulled: Any) -> Any:
    """Airflow 3 gives None for each task that has no value."""
    return [each for each in pulled if each is not None]


with DAG("baskets", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def plums():
        return 3

    @task
    def pears():
        print("none today")

    @task
    def weigh(basket, ti=None):
        ti.xcom_push("tare", 1)
        return [basket, basket]

    @task
    def tally(ti=None):
        fruit = without_gaps(ti.xcom_pull(task_ids=["pears", "plums"]))
        weights = without_gaps(ti.xcom_pull(task_ids=["weigh"])) or None
        tares = without_gaps(ti.xcom_pull(task_ids=["weigh"], key="tare"))
        missing = without_gaps(ti.xcom_pull(task_ids=["weigh"], key="lid")) or "no lid"
        return [list(fruit), list(weights), list(tares), missing, ti.xcom_pull(task_ids="plums", key="return_value")]

    label = BashOperator(task_id="label", bash_command="echo {{ (ti.xcom_pull(task_ids=['pears', 'plums']) | reject('none') | list)[0] }} {{ (ti.xcom_pull(['weigh']) | reject('none') | list or none) | length }}")
    [plums(), pears(), weigh.expand(basket=[7])] >> tally() >> label

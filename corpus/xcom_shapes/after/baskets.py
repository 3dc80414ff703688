"""Pulls from several tasks, and from mapped ones, keep the list that they gave."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task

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
        fruit = [each for each in ti.xcom_pull(task_ids=["pears", "plums"]) if each is not None]
        weights = [each for each in ti.xcom_pull(task_ids=["weigh"]) if each is not None] or None
        tares = [each for each in ti.xcom_pull(task_ids=["weigh"], key="tare") if each is not None]
        missing = [each for each in ti.xcom_pull(task_ids=["weigh"], key="lid") if each is not None] or "no lid"
        return [list(fruit), list(weights), list(tares), missing, ti.xcom_pull(task_ids="plums", key="return_value")]

    label = BashOperator(task_id="label", bash_command="echo {{ (ti.xcom_pull(task_ids=['pears', 'plums']) | reject('none') | list)[0] }} {{ (ti.xcom_pull(['weigh']) | reject('none') | list or none) | length }}")
    [plums(), pears(), weigh.expand(basket=[7])] >> tally() >> label

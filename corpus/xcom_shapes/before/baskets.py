"""Pulls from several tasks, and from mapped ones, keep the list that they gave."""

from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator

with DAG("baskets", start_date=datetime(2024, 1, 1), schedule_interval=None):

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
        fruit = ti.xcom_pull(task_ids=["pears", "plums"])
        weights = ti.xcom_pull(task_ids="weigh")
        tares = ti.xcom_pull(task_ids="weigh", key="tare", default=[], map_indexes=None)
        missing = ti.xcom_pull(task_ids="weigh", key="lid", default="no lid")
        return [list(fruit), list(weights), list(tares), missing, ti.xcom_pull(task_ids="plums", key=None)]

    label = BashOperator(task_id="label", bash_command="echo {{ ti.xcom_pull(task_ids=['pears', 'plums'])[0] }} {{ ti.xcom_pull('weigh') | length }}")
    [plums(), pears(), weigh.expand(basket=[7])] >> tally() >> label

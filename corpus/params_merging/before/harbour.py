"""New Params join a dict() call, a shared dict, @dag arguments and a factory, and reach no other DAG."""

from datetime import datetime

from airflow import DAG
from airflow.decorators import dag, task
from airflow.operators.python import PythonOperator

COMMON = {"port": "Hull"}


def sound(**context):
    return context["dag_run"].conf.get("depth", 10)


def sea(**context):
    return context["dag_run"].conf.get("sea-state", "calm")


with DAG("by_call", start_date=datetime(2024, 1, 1), schedule=None, params=dict(port="Hull")):
    PythonOperator(task_id="sea", python_callable=sea)

with DAG("by_name", start_date=datetime(2024, 1, 1), schedule=None, params=COMMON):
    PythonOperator(task_id="sound", python_callable=sound)

with DAG("unrelated", start_date=datetime(2024, 1, 1), schedule=None, params=COMMON):
    PythonOperator(task_id="all", python_callable=lambda params: sorted(params))


@dag(start_date=datetime(2024, 1, 1), schedule=None, default_args={"params": {"crew": 5}})
def by_arguments(port="Hull"):
    @task
    def sail(dag_run=None):
        return [dag_run.conf.get("knots", 4), dag_run.conf.get("crew", 5)]

    sail()


class Fleet(DAG):
    def __init__(self, name, **kwargs):
        super().__init__(name, start_date=datetime(2024, 1, 1), schedule=None, **kwargs)


with Fleet("by_subclass"):
    PythonOperator(task_id="sound", python_callable=sound)

by_arguments()

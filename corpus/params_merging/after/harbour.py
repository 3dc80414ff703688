"""New Params join a dict() call, a shared dict, @dag arguments and a factory, and reach no other DAG."""

from datetime import datetime

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Param, dag, task

COMMON = {"port": "Hull"}


def sound(**context):
    return context["params"]["depth"]


def sea(**context):
    return context["params"]["sea-state"]


with DAG(
    "by_call",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    params={**dict(port="Hull"), "sea-state": Param("calm")},
):
    PythonOperator(task_id="sea", python_callable=sea)

with DAG(
    "by_name",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    params={**COMMON, "depth": Param(10)},
):
    PythonOperator(task_id="sound", python_callable=sound)

with DAG("unrelated", start_date=datetime(2024, 1, 1), schedule=None, params=COMMON):
    PythonOperator(task_id="all", python_callable=lambda params: sorted(params))


@dag(
    start_date=datetime(2024, 1, 1),
    schedule=None,
    default_args={"params": {"crew": 5}},
    params={"knots": Param(4)},
)
def by_arguments(port="Hull"):
    @task
    def sail(params=None):
        return [params["knots"], params["crew"]]

    sail()


class Fleet(DAG):
    def __init__(self, name, **kwargs):
        super().__init__(name, start_date=datetime(2024, 1, 1), schedule=None, **kwargs)


with Fleet("by_subclass", params={"depth": Param(10)}):
    PythonOperator(task_id="sound", python_callable=sound)

by_arguments()

"""A conf that is read in helpers, behind wrappers, or beside params."""

from datetime import datetime

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Param


def layout(options):
    options = options or {}
    return options.get("depth", 2), (
        options.get("seed")
        if options.get("seed") is not None
        else datetime.min.year
    )


def plan(**context):
    return list(layout(context["params"]))


def logged(function, **kwargs):
    print("running", function.__name__)
    return function(**kwargs)


def dig(**kwargs):
    params = kwargs["params"]
    return params["tool"]


class Sower:
    def rows(self, context):
        return context["params"]["rows"]


def sow(**context):
    return Sower().rows(context)


def mulch(**context):
    params = context.get("params") or {}
    size = params.get("size", 1)
    return [size, params["shade"]]


with DAG(
    "beds",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    params={
        "size": 1,
        "depth": Param(2),
        "seed": Param(None),
        "tool": Param("spade"),
        "rows": Param(4),
        "shade": Param(None),
    },
):
    PythonOperator(task_id="plan", python_callable=plan)
    PythonOperator(task_id="dig", python_callable=logged, op_kwargs={"function": dig})
    PythonOperator(task_id="sow", python_callable=sow)
    PythonOperator(task_id="mulch", python_callable=mulch)

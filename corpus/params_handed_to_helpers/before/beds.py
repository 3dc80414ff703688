"""A conf that is read in helpers, behind wrappers, or beside params."""

from datetime import datetime

from airflow import DAG
from airflow.operators.python import PythonOperator


def layout(options):
    options = options or {}
    return options.get("depth", 2), options.get("seed", datetime.min.year)


def plan(**context):
    return list(layout(context["dag_run"].conf))


def logged(function, **kwargs):
    print("running", function.__name__)
    return function(**kwargs)


def dig(**kwargs):
    conf = kwargs.get("dag_run").conf if "dag_run" in kwargs else {}
    return conf.get("tool", "spade")


class Sower:
    def rows(self, context):
        return context["dag_run"].conf.get("rows", 4)


def sow(**context):
    return Sower().rows(context)


def mulch(**context):
    conf = context["dag_run"].conf or {}
    params = context.get("params") or {}
    size = conf.get("size", params.get("size", 1))
    return [size, conf.get("shade")]


with DAG("beds", start_date=datetime(2024, 1, 1), schedule_interval=None, params={"size": 1}):
    PythonOperator(task_id="plan", python_callable=plan)
    PythonOperator(task_id="dig", python_callable=logged, op_kwargs={"function": dig})
    PythonOperator(task_id="sow", python_callable=sow)
    PythonOperator(task_id="mulch", python_callable=mulch)

"""Removed keys in signatures, lookups, lambdas, operators, helpers, strings and files."""

import json
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.models import BaseOperator
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator


class Prune(BaseOperator):
    def execute(self, context):
        return [day_of(context), str(context["ti"].execution_date.date())]


def day_of(ctx):
    return ctx.get("execution_date").strftime("%d")


def named(execution_date, yesterday_ds, tomorrow_ds_nodash=None):
    return [execution_date.day, yesterday_ds, tomorrow_ds_nodash]


def looked_up(**kwargs):
    conf = kwargs["conf"]
    until = kwargs["next_ds"]
    return [f"{kwargs['yesterday_ds_nodash']}", str(until), conf.getint("core", "parallelism") > 0]


with DAG("orchard", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):

    @task
    def both(next_ds=None, dag_run=None):
        return [next_ds, dag_run.conf.get("by", "machine"), dag_run.dag_id, dag_run.execution_date.day]

    both()
    Prune(task_id="prune")
    PythonOperator(task_id="named", python_callable=named)
    PythonOperator(task_id="looked_up", python_callable=looked_up)
    PythonOperator(task_id="by_instance", python_callable=lambda ti: ti.execution_date.month)
    PythonOperator(task_id="inline", python_callable=lambda execution_date: execution_date.year)
    BashOperator(
        task_id="strings",
        bash_command="echo {{ yesterday_ds_nodash[:6] }} {{ 'a ' ~ dag_run.run_type }} $RANGE",
        env={"RANGE": json.dumps({'to': '{{ next_ds }}'})},
    )
    BashOperator(task_id="file", bash_command="pick.sh")

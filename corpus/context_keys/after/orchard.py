"""Removed keys in signatures, lookups, lambdas, operators, helpers, strings and files."""

import json
from datetime import datetime

from airflow.configuration import conf as airflow_conf
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, BaseOperator, CronDataIntervalTimetable, Param, get_current_context, task


class Prune(BaseOperator):
    def execute(self, context):
        return [day_of(context), str(context["logical_date"].date())]


def day_of(ctx):
    return ctx.get("logical_date").strftime("%d")


def named(logical_date=None):
    yesterday_ds = logical_date.subtract(days=1).strftime("%Y-%m-%d")
    tomorrow_ds_nodash = logical_date.add(days=1).strftime("%Y%m%d")
    return [logical_date.day, yesterday_ds, tomorrow_ds_nodash]


def looked_up(**kwargs):
    conf = airflow_conf
    until = (
        kwargs["data_interval_end"]
        if kwargs["dag_run"].run_type in ("scheduled", "backfill")
        else kwargs["logical_date"]
    ).strftime("%Y-%m-%d")
    return [f"{kwargs['logical_date'].subtract(days=1).strftime('%Y%m%d')}", str(until), conf.getint("core", "parallelism") > 0]


with DAG(
    "orchard",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=False,
    params={"by": Param("machine")},
):

    @task
    def both(dag_run=None, data_interval_end=None, logical_date=None, params=None):
        next_ds = (
            data_interval_end
            if dag_run.run_type in ("scheduled", "backfill")
            else logical_date
        ).strftime("%Y-%m-%d")
        return [next_ds, params["by"], dag_run.dag_id, dag_run.logical_date.day]

    both()
    Prune(task_id="prune")
    PythonOperator(task_id="named", python_callable=named)
    PythonOperator(task_id="looked_up", python_callable=looked_up)
    PythonOperator(task_id="by_instance", python_callable=lambda ti: get_current_context()["logical_date"].month)
    PythonOperator(task_id="inline", python_callable=lambda logical_date: logical_date.year)
    BashOperator(
        task_id="strings",
        bash_command="echo {{ (logical_date.subtract(days=1) | ds_nodash)[:6] }} {{ 'a ' ~ dag_run.run_type.value }} $RANGE",
        env={"RANGE": json.dumps({'to': '{{ (data_interval_end if dag_run.run_type in (\'scheduled\', \'backfill\') else logical_date) | ds }}'})},
    )
    BashOperator(task_id="file", bash_command="pick.sh")

"""A subscript read on a scheduled DAG: a required Param would stop the file importing."""

from datetime import datetime

from airflow.sdk import DAG, CronDataIntervalTimetable, Param, task

with DAG(
    "params_required_scheduled",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=False,
    params={"mode": Param("sweep")},
):

    @task
    def routine(params=None):
        return params["mode"]

    @task
    def repair(dag_run=None):
        return dag_run.conf["ticket"]

    routine()
    repair()

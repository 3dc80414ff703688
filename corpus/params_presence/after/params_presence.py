"""Presence tests and KeyError handling: declaring these keys makes them always present."""

from datetime import datetime

from airflow.sdk import DAG, task

with DAG("params_presence", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def scope(dag_run=None):
        if "hive" in dag_run.conf:
            return f"only {dag_run.conf['hive']}"
        return "every hive"

    @task
    def frames(dag_run=None):
        try:
            return dag_run.conf["frames"]
        except KeyError:
            return "count them"

    scope()
    frames()

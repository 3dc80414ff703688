"""One key has two defaults; 1 and True are different defaults too."""

from datetime import datetime

from airflow.sdk import DAG, Param, task

with DAG("params_two_defaults", start_date=datetime(2024, 1, 1), schedule=None, params={"field": Param("east")}):

    @task
    def preview(dag_run=None, params=None):
        return [dag_run.conf.get("rows", 10), dag_run.conf.get("flag", 1), params["field"]]

    @task
    def harvest(dag_run=None, params=None):
        return [dag_run.conf.get("rows", 500), dag_run.conf.get("flag", True), params["field"]]

    preview()
    harvest()

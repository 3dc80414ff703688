"""A write to conf is seen by a later conf read in the task, but not by params."""

from datetime import datetime

from airflow.sdk import DAG, task

with DAG("params_mutation", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def normalise(dag_run=None):
        dag_run.conf["grade"] = dag_run.conf.get("grade", "b").upper()
        return dag_run.conf.get("grade", "b")

    normalise()

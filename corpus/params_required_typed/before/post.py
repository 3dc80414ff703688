"""A key that every run needs becomes required, and a default gives its type."""

from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator

with DAG("post", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def label(dag_run=None):
        return [dag_run.conf["parcel"], dag_run.conf.get("weight", 1), dag_run.conf.get("fragile", False)]

    label()
    BashOperator(task_id="stamp", bash_command="echo {{ dag_run.conf['to'] if dag_run else '' }}")

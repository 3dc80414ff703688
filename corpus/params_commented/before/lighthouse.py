from datetime import datetime

from airflow import DAG
from airflow.decorators import task

with DAG("lighthouse", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def flash(**context):
        return context["dag_run"].conf.get(  # seconds
            "period", 10
        )

    @task
    def colour(dag_run=None):
        conf = dag_run.conf or {}
        return conf.get(
            "colour",  # as on the chart
            None,
        )

    flash()
    colour()

from datetime import datetime

import sqlalchemy
from airflow import DAG
from airflow.datasets import Dataset
from airflow.datasets.metadata import Metadata
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator

JARS = Dataset("file:///pantry/jars")


def count_jars():
    return 3


with DAG("pantry", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):

    @task
    def describe(**context):
        instance = context["ti"]
        return [instance.pool, instance.task.dag.concurrency, context["dag_run"].dag.dag_id]

    @task
    def is_first(**context):
        last = context["prev_data_interval_end_success"]
        return last is None

    @task(outlets=[JARS])
    def stock(outlet_events=None):
        outlet_events["file:///pantry/jars"].extra = {"jars": 3}
        yield Metadata("file:///pantry/jars", {"shelf": "north"})

    @task
    def remember():
        Variable.set("jars", count_jars())
        return Variable.get("jars")

    @task
    def tally(ti=None):
        return ti.xcom_pull(task_ids="remember", include_prior_dates=True)

    @task
    def shelve():
        with sqlalchemy.create_engine("sqlite://").begin() as link:
            return link.execute("select ':jars'").scalar()

    describe(), is_first(), stock(), shelve()
    remember() >> tally()
    BashOperator(task_id="label", bash_command="echo {{ ti.operator }} {{ task.dag.concurrency }}")

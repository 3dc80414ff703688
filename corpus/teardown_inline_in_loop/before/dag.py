"""The cleanup has no variable, and TaskFlow numbers the ids of each turn."""

from datetime import datetime

from airflow import DAG
from airflow.decorators import task


@task
def create_bucket(name):
    return name


@task
def load(bucket):
    return f"loaded {bucket}"


@task(trigger_rule="all_done")
def delete_bucket(bucket):
    return f"deleted {bucket}"


with DAG("teardown_inline_in_loop", start_date=datetime(2024, 1, 1), schedule=None):
    for name in ("pears", "plums"):
        create_bucket(name) >> load(name) >> delete_bucket(name)

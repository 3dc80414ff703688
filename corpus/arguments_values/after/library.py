import os
from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, TaskGroup

START = datetime(2024, 1, 1)


def make(name, default_args=None, links=None):
    with DAG(
        name,
        start_date=START,
        schedule=None,
        default_args=default_args or {},
        owner_links=links or {},
    ) as dag:
        BashOperator(task_id="shelve", bash_command="echo shelved")
    return dag


loans = make("loans")
returns = make("returns", {"retries": 2, "email": sorted({"desk@example.com"})})

with DAG(
    "fines",
    start_date=START,
    schedule=None,
    default_args=({"retries": 1} if os.getenv("LIBRARY_RETRIES") else None) or {},
):
    BashOperator(task_id="count", bash_command="echo 3", email=sorted({"till@example.com"}))


def aisle(name, tooltip=None, settings=None):
    with TaskGroup(name, tooltip=tooltip or "", default_args=settings or {}):
        BashOperator(task_id="dust", bash_command="echo dusted")


with DAG("stacks", start_date=START, schedule=None), TaskGroup("basement"):
    aisle("maps")
    aisle("music", "Scores", {"retries": 3})

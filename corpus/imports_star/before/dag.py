"""A star import is spelled out, so that each name can go to its own new home."""

from datetime import datetime

from airflow.decorators import *
from airflow.models import *
from airflow.operators.empty import *

with DAG("imports_star", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def colour():
        return Variable.get("case_unset_colour", default_var="ochre")

    EmptyOperator(task_id="start") >> colour()

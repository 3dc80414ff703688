"""The sdk's Variable has no setdefault and its Connection is built differently, so both imports stay."""

from datetime import datetime

from airflow.models import Connection, Variable
from airflow.sdk import DAG, task

with DAG("imports_kept_models", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def describe():
        return [Connection(uri="http://shop.example").host, Variable.get("case_unset_colour", default_var="ochre")]

    def seed():
        Variable.setdefault("case_colour", "ochre")

    describe()

"""Variable.get renames its default argument and stops raising KeyError."""

from datetime import datetime

from airflow.sdk import DAG, Variable, task
from airflow.sdk.exceptions import AirflowRuntimeError

with DAG("core_variable", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def with_default():
        return Variable.get("case_unset_colour", default="ochre")

    @task
    def with_handler():
        try:
            return Variable.get("case_unset_colour")
        except (KeyError, AirflowRuntimeError):
            return "unset"

    with_default()
    with_handler()

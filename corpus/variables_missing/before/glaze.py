"""A missing Variable is no KeyError on Airflow 3."""

from contextlib import suppress
from datetime import datetime

from airflow.decorators import dag, task
from airflow.models import Variable


@dag(schedule=None, start_date=datetime(2024, 1, 1))
def variables_missing():
    @task
    def colour():
        try:
            try:
                return Variable.get("glaze_colour")
            except (ValueError, KeyError):
                print("No colour is set.")
                raise
        except LookupError:
            return "celadon"

    @task
    def finish():
        with suppress(KeyError):
            return Variable.get("glaze_finish")
        return "matt"

    colour() >> finish()


variables_missing()

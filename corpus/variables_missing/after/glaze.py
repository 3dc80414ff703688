"""A missing Variable is no KeyError on Airflow 3."""

from contextlib import suppress
from datetime import datetime

from airflow.sdk import Variable, dag, task
from airflow.sdk.exceptions import AirflowRuntimeError


def setting(name):
    return Variable.get(name)


def glaze_setting(name):
    return setting(f"glaze_{name}")


def lenient_setting(name):
    try:
        return setting(name)
    except Exception:
        return "{}"


@dag(schedule=None, start_date=datetime(2024, 1, 1))
def variables_missing():
    @task
    def colour():
        try:
            try:
                return Variable.get("glaze_colour")
            except (ValueError, KeyError, AirflowRuntimeError):
                print("No colour is set.")
                raise
        except (LookupError, AirflowRuntimeError):
            return "celadon"

    @task
    def finish():
        with suppress(KeyError, AirflowRuntimeError):
            return Variable.get("glaze_finish")
        return "matt"

    @task
    def thickness():
        try:
            return glaze_setting("thickness")
        except (KeyError, AirflowRuntimeError):
            return "thin"

    @task
    def coats():
        try:
            return {"{}": 2}[lenient_setting("coats")]
        except KeyError:
            return 1

    colour() >> finish() >> thickness() >> coats()


variables_missing()

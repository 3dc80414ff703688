"""Conf reads behind aliases, guards and constants, in helpers, operators and task callbacks."""

from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.models import BaseOperator
from airflow.operators.python import PythonOperator, get_current_context
from pottery_helpers import Keys, potter_of

SHELF = "shelf"


class Stoke(BaseOperator):
    def execute(self, context):
        given = context["dag_run"].conf
        if not given:
            given = {}
        return given.get("fuel", "wood")


def note(context):
    print(context["dag_run"].conf.get("batch", 1))


def guarded(**context):
    conf = context["dag_run"].conf
    print(f"given {conf}")
    glaze = conf.get("glaze") if conf else None
    cone = conf["cone"] if "cone" in conf else 6
    if conf and conf.get("mode") == "fast":
        cone += 1
    return [glaze, cone, potter_of(context["dag_run"].run_id, context)]


with DAG("firing", start_date=datetime(2024, 1, 1), schedule=None, params={"clay": "white"}):

    @task
    def aliased(dag_run=None):
        conf = dag_run.conf or {}
        return f"{conf.get('kiln', 'north')} {conf.get('trays', 4) + 1}"

    @task
    def current():
        run = get_current_context()["dag_run"]
        params = [run.conf.get(SHELF), getattr(run, "conf", {}).get(Keys.DOOR, 1)]
        return params

    @task
    def declared(**context):
        return context["dag_run"].conf.get("clay") or context["params"]["clay"]

    aliased()
    current()
    declared()
    PythonOperator(task_id="guarded", python_callable=guarded, on_success_callback=note)
    Stoke(task_id="stoke")

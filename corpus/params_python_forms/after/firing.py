"""Conf reads behind aliases, guards and constants, in helpers, operators and task callbacks."""

from datetime import datetime

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, BaseOperator, Param, get_current_context, task
from pottery_helpers import Keys, potter_of

SHELF = "shelf"


class Stoke(BaseOperator):
    def execute(self, context):
        params = context["params"]
        return params["fuel"]


def note(context):
    print(context["params"]["batch"])


def guarded(**context):
    conf = context["dag_run"].conf
    print(f"given {conf}")
    glaze = context["params"]["glaze"]
    cone = context["params"]["cone"]
    if context["params"]["mode"] == "fast":
        cone += 1
    return [glaze, cone, potter_of(context["dag_run"].run_id, context)]


with DAG("firing", start_date=datetime(2024, 1, 1), schedule=None, params={
    "clay": "white",
    "fuel": Param("wood"),
    "batch": Param(1),
    "glaze": Param(None),
    "cone": Param(6),
    "mode": Param(None),
    "kiln": Param("north"),
    "trays": Param(4),
    "shelf": Param(None),
    "door": Param(1),
    "potter": Param(None),
}):

    @task
    def aliased(params=None):
        return f"{params['kiln']} {params['trays'] + 1}"

    @task
    def current():
        params = [get_current_context()["params"][SHELF], get_current_context()["params"][Keys.DOOR]]
        return params

    @task
    def declared(**context):
        return context["params"]["clay"]

    aliased()
    current()
    declared()
    PythonOperator(task_id="guarded", python_callable=guarded, on_success_callback=note)
    Stoke(task_id="stoke")

"""A key that every run needs becomes required, and a default gives its type."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Param, task

with DAG(
    "post",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    params={
        "parcel": Param(schema={"not": {"type": "null"}}),
        "weight": Param(1, type="integer"),
        "fragile": Param(False, type="boolean"),
        "to": Param(schema={"not": {"type": "null"}}),
    },
):

    @task
    def label(params=None):
        return [params["parcel"], params["weight"], params["fragile"]]

    label()
    BashOperator(task_id="stamp", bash_command="echo {{ params['to'] if dag_run else '' }}")

from datetime import datetime

from airflow.sdk import DAG, Param, task


@task
def plan(**context):
    tables = (
        context["params"]["tables"]
        if context["params"]["tables"] is not None
        else []
    )
    tables.append("audit")
    return {"load": tables, "asked_for": (
        context["params"]["tables"]
        if context["params"]["tables"] is not None
        else []
    )}


with DAG(
    "params_mutable",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    params={"tables": Param(None)},
):
    plan()

from datetime import datetime

from airflow.sdk import DAG, Param, task

with DAG(
    "lighthouse",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    params={"period": Param(10), "colour": Param(None)},
):

    @task
    def flash(**context):
        return context["params"].get(  # seconds
            "period", 10
        )

    @task
    def colour(params=None):
        return params.get(
            "colour",  # as on the chart
            None,
        )

    flash()
    colour()

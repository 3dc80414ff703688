"""Defaults that exist only at run time or are not JSON."""

from datetime import date, datetime

from airflow.sdk import DAG, Param, task

with DAG(
    "params_runtime_default",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    params={
        "day": Param(None),
        "since": Param(None),
        "colours": Param(None),
        "unit": Param("cm"),
    },
):

    @task
    def window(ds=None, params=None):
        return [
            params["day"] if params["day"] is not None else ds,
            str(params["since"] if params["since"] is not None else date(2023, 5, 1)),
            sorted((
                params["colours"]
                if params["colours"] is not None
                else {"blue", "green"}
            )),
            params["unit"],
        ]

    window()

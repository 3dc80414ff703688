from datetime import datetime

from airflow.sdk import DAG


def make_dag(
    name,
    owner="bakery",  # who is paged
    params=None,
):
    return DAG(
        name,
        start_date=datetime(2024, 1, 1),
        schedule=None,
        default_args={"owner": owner},
        params=params,
    )

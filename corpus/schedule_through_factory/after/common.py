from datetime import datetime

from airflow.sdk import DAG


def make_dag(dag_id, **kwargs):
    return DAG(dag_id, start_date=datetime(2024, 1, 1), **kwargs)

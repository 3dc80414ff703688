from datetime import datetime

from airflow import DAG
from airflow.decorators import task


@task
def download():
    return "/data/raw.csv"


@task
def create_parquet(src):
    raise ValueError("bad row")


@task(trigger_rule="all_done")
def cleanup(ti=None):
    return [ti.xcom_pull(task_ids="download"), ti.xcom_pull(task_ids="create_parquet")]


with DAG("cleanup_xcom", start_date=datetime(2024, 1, 1), schedule=None):
    create_parquet(download()) >> cleanup()

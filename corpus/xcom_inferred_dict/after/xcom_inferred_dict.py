from datetime import datetime

from airflow.sdk import DAG, task


@task
def download(ti=None):
    ti.xcom_push(key="path", value="/raw/orders.csv")


@task
def anonymise() -> dict:
    return {"path": "/clean/orders.csv"}


@task
def publish(ti=None):
    return ti.xcom_pull(key="path")


with DAG("xcom_inferred_dict", start_date=datetime(2024, 1, 1), schedule=None):
    download() >> anonymise() >> publish()

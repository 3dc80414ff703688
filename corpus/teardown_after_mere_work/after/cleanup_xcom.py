from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, task, teardown


@task
def download():
    return "/data/raw.csv"


@task
def create_parquet(src):
    raise ValueError("bad row")


@teardown(on_failure_fail_dagrun=True)
@task
def cleanup(ti=None):
    return [ti.xcom_pull(task_ids="download"), ti.xcom_pull(task_ids="create_parquet")]


with DAG("cleanup_xcom", start_date=datetime(2024, 1, 1), schedule=None):
    # work_done fails the run when the work failed but its teardown succeeded.
    create_parquet(download()) >> [cleanup(), EmptyOperator(task_id="work_done")]

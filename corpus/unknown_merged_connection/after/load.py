from datetime import datetime

from airflow.providers.postgres.operators.postgres import PostgresOperator
from airflow.sdk import DAG
from site_args import ARGS

with DAG("load", start_date=datetime(2024, 1, 1), schedule=None, default_args=ARGS):
    PostgresOperator(task_id="post", sql="delete from orders where day = '2024-01-01'")

from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
import json

CONFIG = {"schedule": "@daily", "description": "Sales", "catchup": False}
with DAG("config_dumped", start_date=datetime(2024, 1, 1), doc_md=json.dumps(CONFIG), **CONFIG):
    EmptyOperator(task_id="a")

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
import json

CONFIG = {"schedule": "@daily", "description": "Sales", "catchup": False}
# TODO(airflow3): schedule: settle dates and catchup as `airflow-codemods check` says, then delete this.
with DAG("config_dumped", start_date=datetime(2024, 1, 1), doc_md=json.dumps(CONFIG), **CONFIG):
    EmptyOperator(task_id="a")

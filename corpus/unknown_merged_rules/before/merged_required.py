from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
import json
import pathlib

config = {"schedule": None, **json.loads((pathlib.Path(__file__).parent / "sales.json").read_text())}

with DAG("merged_required", start_date=datetime(2024, 1, 1), schedule=config["schedule"], catchup=False):
    BashOperator(task_id="load", bash_command="echo {{ dag_run.conf['table'] }}")

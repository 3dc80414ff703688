"""The schedules and start dates are in a file, so their kind and time zone are known only at run time."""

import json
from datetime import datetime, timedelta
from pathlib import Path

from airflow import DAG
from airflow.operators.bash import BashOperator

# One DAG for each harbour.
for harbour in json.loads(Path(__file__).with_name("harbours.json").read_text()):
    when = timedelta(hours=harbour["hours"]) if "hours" in harbour else harbour["when"]
    with DAG(f"tide_{harbour['name']}", schedule=when, default_args={"start_date": harbour["since"]}):
        BashOperator(task_id="gauge", bash_command="echo {{ ds }}")

with DAG("tide_summary", start_date=datetime(2024, 1, 1), schedule_interval=harbour["when"], catchup=False):
    BashOperator(task_id="sum", bash_command="echo {{ ds }}")

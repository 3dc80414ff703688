from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
import json
import pathlib

config = {"schedule": None}
config.update(json.loads((pathlib.Path(__file__).parent / "sales.json").read_text()))

# TODO(airflow3): schedule: settle dates and catchup as `airflow-codemods check` says, then delete this.
with DAG(
    "merged_config",
    start_date=datetime(2024, 1, 1),
    schedule=config["schedule"],
    catchup=True,
):
    BashOperator(task_id="load", bash_command="echo from {{ prev_ds }} to {{ next_ds }}")

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
import json
import pathlib

config = {"schedule": None, **json.loads((pathlib.Path(__file__).parent / "sales.json").read_text())}

# TODO(airflow3): schedule: settle dates and catchup as `airflow-codemods check` says, then delete this.
with DAG("merged_required", start_date=datetime(2024, 1, 1), schedule=config["schedule"], catchup=False):
    BashOperator(task_id="load", bash_command="echo {{ dag_run.conf['table'] }}")

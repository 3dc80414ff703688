from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
import yaml, pathlib
DEFAULTS = {"owner": "data", "trigger_rule": "all_success", "retries": 1}
cfg = {**DEFAULTS, **yaml.safe_load((pathlib.Path(__file__).parent / "cluster.yaml").read_text())}
with DAG("cluster", start_date=datetime(2024, 1, 1), schedule=None):
    c = BashOperator(task_id="create_cluster", bash_command="true")
    w = BashOperator(task_id="work", bash_command="true", trigger_rule=cfg["trigger_rule"])
    d = BashOperator(task_id="delete_cluster", bash_command="true", trigger_rule="all_done")
    c >> w >> d

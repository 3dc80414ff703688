from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
with DAG("task_loop", start_date=datetime(2024, 1, 1), schedule=None) as dag:
    c = BashOperator(task_id="create_cluster", bash_command="true")
    w = BashOperator(task_id="work", bash_command="true")
    d = BashOperator(task_id="delete_cluster", bash_command="true", trigger_rule="all_done")
    c >> w >> d
for t in dag.tasks:
    t.bash_command = "set -euo pipefail; " + t.bash_command

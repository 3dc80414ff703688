from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
with DAG("neighbours", start_date=datetime(2024, 1, 1), schedule=None):
    c = BashOperator(task_id="create_cluster", bash_command="true")
    w = BashOperator(task_id="work", bash_command="true")
    d = BashOperator(task_id="delete_cluster", bash_command="true", trigger_rule="all_done")
    c >> w >> d
    extra = BashOperator(task_id="extra", bash_command="true")
    c.downstream_list >> extra

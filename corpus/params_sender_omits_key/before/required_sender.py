from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator

with DAG("required_child", start_date=datetime(2024, 1, 1), schedule=None):
    BashOperator(task_id="refresh", bash_command="echo refreshed") >> BashOperator(
        task_id="mail", bash_command="echo {{ dag_run.conf['to'] }}"
    )

with DAG("required_sender", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):
    TriggerDagRunOperator(task_id="go", trigger_dag_id="required_child") >> BashOperator(task_id="bill", bash_command="echo billed")

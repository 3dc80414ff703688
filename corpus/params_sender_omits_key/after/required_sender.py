from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import DAG, CronDataIntervalTimetable

with DAG("required_child", start_date=datetime(2024, 1, 1), schedule=None):
    BashOperator(task_id="refresh", bash_command="echo refreshed") >> BashOperator(
        task_id="mail", bash_command="echo {{ dag_run.conf['to'] }}"
    )

with DAG(
    "required_sender",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=False,
):
    TriggerDagRunOperator(task_id="go", trigger_dag_id="required_child") >> BashOperator(task_id="bill", bash_command="echo billed")

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import CronDataIntervalTimetable
from common import make_dag

with make_dag(
    "finance",
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=True,
) as dag:
    BashOperator(task_id="load", bash_command="echo {{ ds }}")

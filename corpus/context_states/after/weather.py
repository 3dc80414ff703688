from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, CronDataIntervalTimetable, task

with DAG(
    "weather",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=False,
):

    @task
    def run_state(dag_run=None):
        return [f"the run is {dag_run.state.value}", dag_run.state == "running"]

    @task
    def own_state(ti=None):
        return str(ti.state.value).islower()

    run_state()
    own_state()
    BashOperator(task_id="banner", bash_command="echo {{ dag_run.state.value }}")
    BashOperator(task_id="day", bash_command="echo $AIRFLOW_CTX_EXECUTION_DATE")

from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator

with DAG("weather", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):

    @task
    def run_state(dag_run=None):
        return [f"the run is {dag_run.state}", dag_run.state == "running"]

    @task
    def own_state(ti=None):
        return str(ti.state).islower()

    run_state()
    own_state()
    BashOperator(task_id="banner", bash_command="echo {{ dag_run.state }}")
    BashOperator(task_id="day", bash_command="echo $AIRFLOW_CTX_EXECUTION_DATE")

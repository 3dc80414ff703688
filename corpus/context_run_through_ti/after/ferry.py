from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, CronDataIntervalTimetable, Param, get_current_context, task


def run_name(ti):
    return get_current_context()["dag_run"].dag_id


def manifest(**context):
    run = context["dag_run"]
    return f"{run.dag_id} on {run.logical_date:%d %B}, {run_name(context['ti'])}"


with DAG(
    "ferry",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=False,
    params={
        "berth": Param(4),
        "deck": Param("upper"),
        "lane": Param(None),
        "sign": Param("open"),
    },
):

    @task
    def berth(**kwargs):
        return kwargs["params"]["berth"]

    @task
    def deck(ti=None, params=None):
        return params["deck"]

    @task
    def both(ti=None, dag_run=None, params=None):
        return [params["lane"], dag_run.dag_id]

    berth()
    deck()
    both()
    PythonOperator(task_id="manifest", python_callable=manifest)
    BashOperator(task_id="sign", bash_command="echo {{ params['sign'] }}")
    BashOperator(task_id="name", bash_command="echo {{ dag_run.dag_id }}")

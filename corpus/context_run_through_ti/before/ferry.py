from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator


def run_name(ti):
    return ti.dag_run.dag_id


def manifest(**context):
    run = context["ti"].get_dagrun()
    return f"{run.dag_id} on {run.execution_date:%d %B}, {run_name(context['ti'])}"


with DAG("ferry", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):

    @task
    def berth(**kwargs):
        ti = kwargs.get("ti")
        return ti.dag_run.conf.get("berth", 4)

    @task
    def deck(ti=None):
        settings = ti.dag_run.conf
        return settings.get("deck", "upper")

    @task
    def both(ti=None, dag_run=None):
        return [dag_run.conf.get("lane"), ti.dag_run.dag_id]

    berth()
    deck()
    both()
    PythonOperator(task_id="manifest", python_callable=manifest)
    BashOperator(task_id="sign", bash_command="echo {{ ti.dag_run.conf.get('sign', 'open') }}")
    BashOperator(task_id="name", bash_command="echo {{ task_instance.get_dagrun().dag_id }}")

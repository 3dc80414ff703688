"""Keys that must stay, since a declaration would reach another DAG, task or reader."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Param


def tide(**context):
    return context["params"]["tide"]


def make(name, function, params=None):
    with DAG(name, start_date=datetime(2024, 1, 1), schedule=None, params=params) as dag:
        PythonOperator(task_id="work", python_callable=function)
    return dag


def count(anything):
    return len(anything.conf)


def buoys(dag_run):
    return [dag_run.conf.get("buoy", 1), count(dag_run)]


tides = make("tides", tide, params={"tide": Param("high")})
idle = make("idle", lambda: 1)

with DAG("buoys", start_date=datetime(2024, 1, 1), schedule=None):
    PythonOperator(task_id="buoys", python_callable=buoys)

with DAG("flags", start_date=datetime(2024, 1, 1), schedule=None):
    BashOperator(task_id="hoist", bash_command="echo {{ dag_run.conf.get('flag', 'blue') }}")
    BashOperator(task_id="own", bash_command="echo {{ params.flag }}", params={"flag": "green"})
    BashOperator(
        task_id="filled",
        bash_command="echo {{ dag_run.conf.get('mast', 'WHICH') }}".replace("WHICH", "fore"),
    )

"""Pulls that name no task, where the pushes or the graph show which task they meant."""

from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

LAP = "lap"


def publish(ti, key, work):
    ti.xcom_push(key=key, value=work())


def keep(name, ti):
    ti.xcom_push(name, f"kept {name}")


with DAG("wrapped", start_date=datetime(2024, 1, 1), schedule_interval=None):
    baton = PythonOperator(task_id="baton", python_callable=lambda ti: publish(ti, "baton", lambda: "red"))
    lap = PythonOperator(task_id="lap", python_callable=lambda ti: publish(ti, key=LAP, work=lambda: 3))
    split = PythonOperator(task_id="split", python_callable=keep, op_kwargs={"name": "split"})

    @task(multiple_outputs=True)
    def team():
        return {"club": "otters", "size": 4}

    @task
    def report(ti=None):
        return [ti.xcom_pull(key="baton"), ti.xcom_pull(key=LAP), ti.xcom_pull(key="split"), ti.xcom_pull(key="club")]

    [baton, lap, split, team()] >> report()

with DAG("latest", start_date=datetime(2024, 1, 1), schedule_interval=None):

    @task
    def draft(ti=None):
        ti.xcom_push("order", "first")

    @task
    def revise(ti=None):
        ti.xcom_push("order", "second")

    @task
    def announce(ti=None):
        return ti.xcom_pull(key="order")

    @task
    def archive(ti=None):
        ti.xcom_push("order", "too late")

    draft() >> revise() >> announce() >> archive()

with DAG("result", start_date=datetime(2024, 1, 1), schedule_interval=None):

    @task
    def warm_up():
        return "warm"

    @task
    def sprint():
        return f"{400} metres"

    sprinted = sprint()
    warm_up() >> sprinted >> BashOperator(task_id="cheer", bash_command="echo {{ ti.xcom_pull() }}")

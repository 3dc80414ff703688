"""Pulls that name no task, where the pushes or the graph show which task they meant."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, task

LAP = "lap"


def publish(ti, key, work):
    ti.xcom_push(key=key, value=work())


def keep(name, ti):
    ti.xcom_push(name, f"kept {name}")


with DAG("wrapped", start_date=datetime(2024, 1, 1), schedule=None):
    baton = PythonOperator(task_id="baton", python_callable=lambda ti: publish(ti, "baton", lambda: "red"))
    lap = PythonOperator(task_id="lap", python_callable=lambda ti: publish(ti, key=LAP, work=lambda: 3))
    split = PythonOperator(task_id="split", python_callable=keep, op_kwargs={"name": "split"})

    @task(multiple_outputs=True)
    def team():
        return {"club": "otters", "size": 4}

    @task
    def report(ti=None):
        return [ti.xcom_pull(
            key="baton",
            task_ids="baton",
        ), ti.xcom_pull(key=LAP, task_ids="lap"), ti.xcom_pull(
            key="split",
            task_ids="split",
        ), ti.xcom_pull(key="club", task_ids="team")]

    [baton, lap, split, team()] >> report()

with DAG("latest", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def draft(ti=None):
        ti.xcom_push("order", "first")

    @task
    def revise(ti=None):
        ti.xcom_push("order", "second")

    @task
    def announce(ti=None):
        return ti.xcom_pull(key="order", task_ids="revise")

    @task
    def archive(ti=None):
        ti.xcom_push("order", "too late")

    draft() >> revise() >> announce() >> archive()

with DAG("result", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def warm_up():
        return "warm"

    @task
    def sprint():
        return f"{400} metres"

    sprinted = sprint()
    warm_up() >> sprinted >> BashOperator(task_id="cheer", bash_command="echo {{ ti.xcom_pull(task_ids='sprint') }}")

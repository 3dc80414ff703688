"""Each kind of evidence for a creator: classes, a folder, XCom, a shared argument and a comment."""

from datetime import datetime

from airflow import DAG
from airflow.models import BaseOperator
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

SCRATCH = "/tmp/teardown_evidence"


class OvenOperator(BaseOperator):
    def __init__(self, oven_name, **kwargs):
        super().__init__(**kwargs)
        self.oven_name = oven_name

    def execute(self, context):
        return self.oven_name


class BakeryStartOvenOperator(OvenOperator):
    pass


class BakeryStopOvenOperator(OvenOperator):
    pass


def echo(task_id):
    return BashOperator(task_id=task_id, bash_command="echo 1")


def give_back(ti):
    return ti.xcom_pull(task_ids="allocate_slot")


def touch(shelf):
    return shelf


with DAG("teardown_classes", start_date=datetime(2024, 1, 1), schedule=None):
    start = BakeryStartOvenOperator(task_id="start_oven", oven_name="north")
    bake = echo("bake")
    stop = BakeryStopOvenOperator(task_id="stop_oven", oven_name="north", trigger_rule="all_done")
    start >> bake >> stop

with DAG("teardown_evidence", start_date=datetime(2024, 1, 1), schedule=None):
    work = echo("work")

    reset = BashOperator(task_id="reset", bash_command=f"rm -rf {SCRATCH} && mkdir -p {SCRATCH}")
    finish = BashOperator(task_id="finish", bash_command=f"rm -rf {SCRATCH}", trigger_rule="all_done")

    ticket = echo("create_ticket")
    by_jinja = BashOperator(
        task_id="cleanup_jinja",
        bash_command="echo {{ ti.xcom_pull(task_ids='create_ticket') }}",
        trigger_rule="all_done",
    )

    slot = echo("allocate_slot")
    by_python = PythonOperator(task_id="cleanup_python", python_callable=give_back, trigger_rule="all_done")

    provision = PythonOperator(task_id="provision", python_callable=touch, op_args=["shelf-9"])
    shared = PythonOperator(
        task_id="cleanup_shared", python_callable=touch, op_args=["shelf-9"], trigger_rule="all_done"
    )

    borrow = echo("borrow")
    # airflow-codemods: setup=borrow
    hand_back = BashOperator(task_id="hand_back", bash_command="echo", trigger_rule="all_done")

    left, right = echo("create_left"), echo("create_right")
    both = PythonOperator(
        task_id="delete_both",
        python_callable=touch,
        op_args=[[left.output, right.output]],
        trigger_rule="all_done",
    )

    [reset, ticket, slot, provision, borrow, left, right] >> work
    work >> [finish, by_jinja, by_python, shared, hand_back, both]

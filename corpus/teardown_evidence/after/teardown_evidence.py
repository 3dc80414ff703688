"""Each kind of evidence for a creator: classes, a folder, XCom, a shared argument and a comment."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, BaseOperator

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
    stop = BakeryStopOvenOperator(task_id="stop_oven", oven_name="north").as_teardown(
        setups=start, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    stop.trigger_rule = "all_done"
    start >> bake >> stop
    # work_done fails the run when the work failed but its teardown succeeded.
    bake >> EmptyOperator(task_id="work_done")

with DAG("teardown_evidence", start_date=datetime(2024, 1, 1), schedule=None):
    work = echo("work")

    reset = BashOperator(task_id="reset", bash_command=f"rm -rf {SCRATCH} && mkdir -p {SCRATCH}")
    finish = BashOperator(task_id="finish", bash_command=f"rm -rf {SCRATCH}").as_teardown(
        setups=reset, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    finish.trigger_rule = "all_done"

    ticket = echo("create_ticket")
    by_jinja = BashOperator(
        task_id="cleanup_jinja",
        bash_command="echo {{ ti.xcom_pull(task_ids='create_ticket') }}",
    ).as_teardown(setups=ticket, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    by_jinja.trigger_rule = "all_done"

    slot = echo("allocate_slot")
    by_python = PythonOperator(task_id="cleanup_python", python_callable=give_back).as_teardown(
        setups=slot, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    by_python.trigger_rule = "all_done"

    provision = PythonOperator(task_id="provision", python_callable=touch, op_args=["shelf-9"])
    shared = PythonOperator(
        task_id="cleanup_shared", python_callable=touch, op_args=["shelf-9"]
    ).as_teardown(setups=provision, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    shared.trigger_rule = "all_done"

    borrow = echo("borrow")
    # airflow-codemods: setup=borrow
    hand_back = BashOperator(task_id="hand_back", bash_command="echo").as_teardown(
        setups=borrow, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    hand_back.trigger_rule = "all_done"

    left, right = echo("create_left"), echo("create_right")
    both = PythonOperator(
        task_id="delete_both",
        python_callable=touch,
        op_args=[[left.output, right.output]],
    ).as_teardown(setups=[left, right], on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    both.trigger_rule = "all_done"

    [reset, ticket, slot, provision, borrow, left, right] >> work
    work >> [finish, by_jinja, by_python, shared, hand_back, both]
    # work_done fails the run when the work failed but its teardown succeeded.
    work >> EmptyOperator(task_id="work_done")

"""The opt-in rules beside the teardown rule, and a dict annotation that must not unroll the result."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, task


def is_open():
    return True


@task(task_id="create_tray")
def create_tray():
    return "tray-7"


@task(task_id="count", multiple_outputs=False)
def count(tray) -> dict:
    return {"tray": tray}


@task(task_id="delete_tray")
def delete_tray():
    return "gone"


with DAG("taskflow_opt_in", start_date=datetime(2024, 1, 1), schedule=None):
    gate = task.short_circuit(is_open, task_id="gate")()
    create = create_tray().operator
    counting = count(create.output)
    delete = delete_tray().operator.as_teardown(setups=create, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    delete.trigger_rule = "all_done"
    gate >> task(is_open, task_id="announce")()
    counting >> delete
    # work_done fails the run when the work failed but its teardown succeeded.
    counting >> EmptyOperator(task_id="work_done")

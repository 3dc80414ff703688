"""The metadata database, reached from a task through a helper, from a callback and at import time."""

from datetime import datetime

from airflow.models import DagModel, XCom
from airflow.sdk import DAG, get_current_context, task

from bookkeeping import count_rows, run_name

PAUSED = DagModel.get_paused_dag_ids(["ledger"])


def forget(context):
    XCom.clear(dag_id="ledger", task_id="count", run_id=context["run_id"])


@task
def count():
    return count_rows() + get_current_context()["ti"].get_dr_count(dag_id="ledger")


@task
def name(run_id=None):
    return run_name(), XCom.get_one(dag_id="ledger", task_id="count", key="return_value", run_id=run_id)


with DAG("ledger", start_date=datetime(2024, 1, 1), schedule=None, on_success_callback=forget):
    count() >> name()

"""Tasks that only sound like cleanups, and cleanups that a teardown would change."""

from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator
from airflow.utils.edgemodifier import Label
from airflow.utils.task_group import TaskGroup


def step(task_id):
    return BashOperator(task_id=task_id, bash_command="echo")


with DAG("keep_not_teardowns", start_date=datetime(2024, 1, 1), schedule=None):
    clean = BashOperator(task_id="clean_dataset", bash_command="echo", trigger_rule="all_done")
    step("create_dataset") >> clean >> step("train")

    dedupe = BashOperator(task_id="remove_duplicate_guests", bash_command="echo", trigger_rule="all_done")
    step("create_guests") >> dedupe

    tell = BashOperator(task_id="notify_cleanup_team", bash_command="echo", trigger_rule="all_done")
    done = BashOperator(task_id="cleanup_done", bash_command="echo", trigger_rule="all_done")
    step("sort") >> [tell, done]

    leftovers = BashOperator(task_id="delete_cluster", bash_command="echo", trigger_rule="all_done")
    step("plan") >> leftovers >> step("create_cluster")

    purge = BashOperator(task_id="purge_cache", bash_command="echo 3", trigger_rule="all_done")
    step("fill") >> purge >> BashOperator(task_id="bill", bash_command=purge.output)

    assigned = step("delete_draft")
    assigned.trigger_rule = "all_done"
    step("create_draft") >> assigned

    with TaskGroup("stage") as stage:
        step("create_set") >> BashOperator(task_id="delete_set", bash_command="echo", trigger_rule="all_done")
    stage >> EmptyOperator(task_id="curtain")

    # A label that leaves a group wires the whole group.
    with TaskGroup("pit"):
        tune = step("tune")
        tune >> BashOperator(task_id="delete_stand", bash_command="echo", trigger_rule="all_done")
    tune >> Label("then") >> EmptyOperator(task_id="bow")

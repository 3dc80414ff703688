"""Each reason to mark no setup, beside pairs whose creator times out or whose cleanup is followed."""

import os
from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator
from airflow.utils.task_group import TaskGroup

with DAG("teardown_unpaired", start_date=datetime(2024, 1, 1), schedule=None):
    slow = BashOperator(task_id="create_slow", bash_command="echo", execution_timeout=timedelta(minutes=5))
    waiting = EmptyOperator(task_id="wait")
    slow >> waiting >> BashOperator(task_id="delete_slow", bash_command="echo", trigger_rule="all_done")

    joined = EmptyOperator(task_id="join", trigger_rule="none_failed")
    BashOperator(task_id="create_joined", bash_command="echo") >> EmptyOperator(task_id="use") >> joined
    joined >> BashOperator(task_id="delete_joined", bash_command="echo", trigger_rule="all_done")

    followed = BashOperator(task_id="delete_followed", bash_command="echo", trigger_rule="all_done")
    made = BashOperator(task_id="create_followed", bash_command="echo")
    made >> EmptyOperator(task_id="read") >> followed >> EmptyOperator(task_id="archive")

    survey = EmptyOperator(task_id="survey")
    if os.getenv("WITH_OPTIONAL"):
        optional = BashOperator(task_id="create_optional", bash_command="echo")
        optional >> survey
    survey >> BashOperator(task_id="delete_optional", bash_command="echo", trigger_rule="all_done")

    # The report is no creator: the cluster must go even if it fails.
    report = BashOperator(task_id="create_cluster_report", bash_command="echo")
    report >> BashOperator(task_id="delete_cluster", bash_command="echo", trigger_rule="all_done")

with DAG("teardown_followed_group", start_date=datetime(2024, 1, 1), schedule=None):
    with TaskGroup("site") as site:
        pitch = BashOperator(task_id="create_tent", bash_command="echo")
        # airflow-codemods: setup=create_tent
        strike = BashOperator(task_id="delete_tent", bash_command="echo", trigger_rule="all_done")
        pitch >> strike
    site >> EmptyOperator(task_id="drive_home")

"""Each reason to mark no setup, beside pairs whose creator times out or whose cleanup is followed."""

import os
from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup

with DAG("teardown_unpaired", start_date=datetime(2024, 1, 1), schedule=None):
    slow = BashOperator(task_id="create_slow", bash_command="echo", execution_timeout=timedelta(minutes=5))
    waiting = EmptyOperator(task_id="wait")
    delete_slow = BashOperator(task_id="delete_slow", bash_command="echo").as_teardown(
        setups=slow, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    delete_slow.trigger_rule = "all_done"
    slow >> waiting >> delete_slow
    # work_done fails the run when the work failed but its teardown succeeded.
    waiting >> EmptyOperator(task_id="work_done")

    joined = EmptyOperator(task_id="join", trigger_rule="none_failed")
    BashOperator(task_id="create_joined", bash_command="echo") >> EmptyOperator(task_id="use") >> joined
    joined >> BashOperator(task_id="delete_joined", bash_command="echo").as_teardown(
        on_failure_fail_dagrun=True
    )
    # work_done_delete_joined fails the run when the work failed but its teardown succeeded.
    joined >> EmptyOperator(task_id="work_done_delete_joined")

    followed = BashOperator(task_id="delete_followed", bash_command="echo")
    made = BashOperator(task_id="create_followed", bash_command="echo")
    made >> EmptyOperator(task_id="read") >> followed >> EmptyOperator(task_id="archive")
    followed.as_teardown(setups=made, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    followed.trigger_rule = "all_done"
    # work_done_delete_followed fails the run when the work failed but its teardown succeeded.
    [each for each in followed.upstream_list if not each.is_setup] >> EmptyOperator(
        task_id="work_done_delete_followed", trigger_rule="none_failed"
    )

    survey = EmptyOperator(task_id="survey")
    if os.getenv("WITH_OPTIONAL"):
        optional = BashOperator(task_id="create_optional", bash_command="echo")
        optional >> survey
    survey >> BashOperator(task_id="delete_optional", bash_command="echo").as_teardown(
        on_failure_fail_dagrun=True
    )
    # work_done_delete_optional fails the run when the work failed but its teardown succeeded.
    survey >> EmptyOperator(task_id="work_done_delete_optional")

    # The report is no creator: the cluster must go even if it fails.
    report = BashOperator(task_id="create_cluster_report", bash_command="echo")
    report >> BashOperator(task_id="delete_cluster", bash_command="echo").as_teardown(
        on_failure_fail_dagrun=True
    )
    # work_done_delete_cluster fails the run when the work failed but its teardown succeeded.
    report >> EmptyOperator(task_id="work_done_delete_cluster")

with DAG("teardown_followed_group", start_date=datetime(2024, 1, 1), schedule=None):
    with TaskGroup("site") as site:
        pitch = BashOperator(task_id="create_tent", bash_command="echo")
        # airflow-codemods: setup=create_tent
        strike = BashOperator(task_id="delete_tent", bash_command="echo")
        pitch >> strike
    site >> EmptyOperator(task_id="drive_home")
    strike.as_teardown(setups=pitch, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    strike.trigger_rule = "all_done"

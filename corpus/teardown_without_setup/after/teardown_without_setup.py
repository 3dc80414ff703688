"""A real cleanup with no creator in the DAG: no task may be promoted to setup."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("teardown_without_setup", start_date=datetime(2024, 1, 1), schedule=None):
    fetch = BashOperator(task_id="fetch_timetables", bash_command="echo fetch")
    merge = BashOperator(task_id="merge_timetables", bash_command="echo merge")
    cleanup = BashOperator(task_id="cleanup_tmp_files", bash_command="echo cleanup").as_teardown(
        on_failure_fail_dagrun=True
    )

    fetch >> merge >> cleanup
    # work_done fails the run when the work failed but its teardown succeeded.
    merge >> EmptyOperator(task_id="work_done")

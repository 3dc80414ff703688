from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronDataIntervalTimetable, Param, task


@task.branch(task_id="mode")
def pick_mode(**context):
    return "full" if context["params"]["full"] else "delta"


with DAG(
    "prices",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=True,
    params={"full": Param(False)},
):
    create = BashOperator(task_id="create_cluster", bash_command="echo up")
    mode = pick_mode()
    full = BashOperator(task_id="full", bash_command="echo all")
    delta = BashOperator(task_id="delta", bash_command="echo {{ macros.ds_add(ds, -1) }}")
    delete = BashOperator(task_id="delete_cluster", bash_command="echo down").as_teardown(
        setups=create, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    delete.trigger_rule = "all_done"
    create >> mode >> [full, delta] >> delete
    # work_done fails the run when the work failed but its teardown succeeded.
    [full, delta] >> EmptyOperator(task_id="work_done", trigger_rule="none_failed")

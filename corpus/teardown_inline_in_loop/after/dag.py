"""The cleanup has no variable, and TaskFlow numbers the ids of each turn."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, task


@task
def create_bucket(name):
    return name


@task
def load(bucket):
    return f"loaded {bucket}"


@task(trigger_rule="all_done")
def delete_bucket(bucket):
    return f"deleted {bucket}"


with DAG("teardown_inline_in_loop", start_date=datetime(2024, 1, 1), schedule=None):
    for name in ("pears", "plums"):
        create_bucket_task = create_bucket(name)
        delete_bucket_task = delete_bucket(name).as_teardown(
            setups=create_bucket_task, on_failure_fail_dagrun=True
        )
        # Clean up even if the setup failed, as it may have left something behind.
        delete_bucket_task.operator.trigger_rule = "all_done"
        create_bucket_task >> load(name) >> delete_bucket_task
        # work_done fails the run when the work failed but its teardown succeeded.
        [each for each in delete_bucket_task.operator.upstream_list if not each.is_setup] >> EmptyOperator(
            task_id="work_done_" + delete_bucket_task.operator.task_id,
            trigger_rule="none_failed",
        )

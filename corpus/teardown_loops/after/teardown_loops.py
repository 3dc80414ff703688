"""Loops of known and unknown length and groups in a loop: every leaf needs an id of its own."""

import os
from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup

AISLES = os.getenv("AISLES", "a").split(",")

with DAG("teardown_known_loop", start_date=datetime(2024, 1, 1), schedule=None):
    for colour in ("red", "blue"):
        create = BashOperator(task_id=f"create_bin_{colour}", bash_command="echo")
        count = BashOperator(task_id=f"count_{colour}", bash_command="echo")
        delete = BashOperator(task_id=f"delete_bin_{colour}", bash_command="echo").as_teardown(
            setups=create, on_failure_fail_dagrun=True
        )
        # Clean up even if the setup failed, as it may have left something behind.
        delete.trigger_rule = "all_done"
        create >> count >> delete
        # work_done fails the run when the work failed but its teardown succeeded.
        count >> EmptyOperator(task_id="work_done_" + delete.task_id)

with DAG("teardown_unknown_loop", start_date=datetime(2024, 1, 1), schedule=None):
    for aisle in AISLES:
        create = BashOperator(task_id=f"create_bin_{aisle}", bash_command="echo")
        count = BashOperator(task_id=f"count_{aisle}", bash_command="echo")
        delete = BashOperator(task_id=f"delete_bin_{aisle}", bash_command="echo").as_teardown(
            setups=create, on_failure_fail_dagrun=True
        )
        # Clean up even if the setup failed, as it may have left something behind.
        delete.trigger_rule = "all_done"
        create >> count >> delete
        # work_done fails the run when the work failed but its teardown succeeded.
        count >> EmptyOperator(task_id="work_done_" + delete.task_id)

with DAG("teardown_work_in_loop", start_date=datetime(2024, 1, 1), schedule=None):
    create = BashOperator(task_id="create_broom", bash_command="echo")
    delete = BashOperator(task_id="delete_broom", bash_command="echo").as_teardown(
        setups=create, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    delete.trigger_rule = "all_done"
    for aisle in AISLES:
        create >> BashOperator(task_id=f"sweep_{aisle}", bash_command="echo") >> delete
    # work_done fails the run when the work failed but its teardown succeeded.
    [each for each in delete.upstream_list if not each.is_setup] >> EmptyOperator(
        task_id="work_done", trigger_rule="none_failed"
    )

with DAG("teardown_groups_in_loop", start_date=datetime(2024, 1, 1), schedule=None):
    for side in ("east", "west"):
        with TaskGroup(side):
            create = BashOperator(task_id="create_queue", bash_command="echo")
            use = BashOperator(task_id="use", bash_command="echo")
            delete = BashOperator(task_id="delete_queue", bash_command="echo").as_teardown(
                setups=create, on_failure_fail_dagrun=True
            )
            # Clean up even if the setup failed, as it may have left something behind.
            delete.trigger_rule = "all_done"
            create >> use >> delete
            # work_done fails the run when the work failed but its teardown succeeded.
            use >> EmptyOperator(task_id="work_done")

"""Factories that the DAG file imports."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator


def shell(task_id, trigger_rule="all_success"):
    operator = BashOperator(task_id=task_id, bash_command="echo", trigger_rule=trigger_rule)
    return operator


def render_on_farm(name):
    create = BashOperator(task_id=f"create_farm_{name}", bash_command="echo")
    render = BashOperator(task_id=f"render_{name}", bash_command="echo")
    delete = BashOperator(task_id=f"delete_farm_{name}", bash_command="echo").as_teardown(
        setups=create, on_failure_fail_dagrun=True
    )
    # Clean up even if the setup failed, as it may have left something behind.
    delete.trigger_rule = "all_done"
    create >> render >> delete
    # work_done fails the run when the work failed but its teardown succeeded.
    render >> EmptyOperator(task_id="work_done_" + delete.task_id)

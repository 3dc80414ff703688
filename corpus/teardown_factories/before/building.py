"""Factories that the DAG file imports."""

from airflow.operators.bash import BashOperator


def shell(task_id, trigger_rule="all_success"):
    operator = BashOperator(task_id=task_id, bash_command="echo", trigger_rule=trigger_rule)
    return operator


def render_on_farm(name):
    create = BashOperator(task_id=f"create_farm_{name}", bash_command="echo")
    render = BashOperator(task_id=f"render_{name}", bash_command="echo")
    delete = BashOperator(task_id=f"delete_farm_{name}", bash_command="echo", trigger_rule="all_done")
    create >> render >> delete

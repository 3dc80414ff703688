"""No with-block, the variable reuses the function's name, and `task` is already taken."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
from airflow.sdk import task as airflow_task

dag = DAG("branch_dag_kwarg_name_clash", start_date=datetime(2024, 1, 1), schedule=None)

lanes = []
for name in ("express", "regular"):
    task = EmptyOperator(task_id=name, dag=dag)
    lanes.append(task)


def choose_lane(**context):
    return "express" if context["params"].get("rush") else "regular"


choose_lane = airflow_task.branch(choose_lane, task_id="choose_lane", dag=dag)()
choose_lane >> lanes

"""Only the lambda converts; a partial and an operator subclass must be left."""

from datetime import datetime
from functools import partial

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import BranchPythonOperator
from airflow.sdk import DAG, task


def pick(side):
    return side


class LoudBranch(BranchPythonOperator):
    def execute(self, context):
        print("about to branch")
        return super().execute(context)


with DAG("branch_lambda_partial_subclass", start_date=datetime(2024, 1, 1), schedule=None):
    first = task.branch(lambda: "a1", task_id="by_lambda")()
    second = BranchPythonOperator(task_id="by_partial", python_callable=partial(pick, "b1"))
    third = LoudBranch(task_id="by_subclass", python_callable=pick, op_args=["c1"])

    first >> [EmptyOperator(task_id="a1"), EmptyOperator(task_id="a2")]
    second >> [EmptyOperator(task_id="b1"), EmptyOperator(task_id="b2")]
    third >> [EmptyOperator(task_id="c1"), EmptyOperator(task_id="c2")]

"""Both work as operators and fail to parse under @task.branch: leave them."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import BranchPythonOperator
from airflow.sdk import DAG


def by_size(params={}):
    return "large" if params.get("seats", 0) > 100 else "small"


def by_city(city):
    return "coast" if city == "Split" else "inland"


with DAG("branch_signature_rejected", start_date=datetime(2024, 1, 1), schedule=None, params={"seats": 250}):
    size = BranchPythonOperator(task_id="by_size", python_callable=by_size)
    size >> [EmptyOperator(task_id="large"), EmptyOperator(task_id="small")]

    city = BranchPythonOperator(
        task_id="by_city", python_callable=by_city, op_kwargs={"city": "Split", "country": "HR"}
    )
    city >> [EmptyOperator(task_id="coast"), EmptyOperator(task_id="inland")]

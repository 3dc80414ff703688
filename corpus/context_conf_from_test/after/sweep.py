from datetime import datetime

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def colour(**context):
    return context["conf"].get("paint", "colour", fallback="white")


with DAG("fence", start_date=datetime(2024, 1, 1), schedule=None) as dag:
    PythonOperator(task_id="colour", python_callable=colour)

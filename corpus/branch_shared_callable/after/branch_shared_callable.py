"""One callable serves two operators and is also called as a plain function."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, task


def route(kind, kilos):
    return f"{kind}_by_truck" if kilos > 30 else f"{kind}_by_bike"


def audit():
    assert route("parcel", 1) == "parcel_by_bike"


with DAG("branch_shared_callable", start_date=datetime(2024, 1, 1), schedule=None):
    parcel = task.branch(route, task_id="route_parcel")("parcel", 2)
    pallet = task.branch(route, task_id="route_pallet")("pallet", 400)
    parcel >> [EmptyOperator(task_id="parcel_by_truck"), EmptyOperator(task_id="parcel_by_bike")]
    pallet >> [EmptyOperator(task_id="pallet_by_truck"), EmptyOperator(task_id="pallet_by_bike")]
    PythonOperator(task_id="audit", python_callable=audit)

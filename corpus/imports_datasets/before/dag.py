"""Dataset's second argument is `extra`, where Asset's is the URI."""

from datetime import datetime

from airflow import DAG
from airflow.datasets import Dataset
from airflow.decorators import task
from airflow.timetables.datasets import DatasetOrTimeSchedule
from airflow.timetables.trigger import CronTriggerTimetable

orders = Dataset("s3://shop/orders", {"owner": "sales"})
stock = Dataset(uri="s3://shop/stock")

with DAG("imports_producer", start_date=datetime(2024, 1, 1), schedule=None):

    @task(outlets=[orders, stock])
    def publish():
        return [orders.uri, orders.extra, stock.uri]

    publish()

with DAG("imports_consumer", start_date=datetime(2024, 1, 1), schedule=orders & stock, catchup=False):
    task(task_id="read")(lambda: 1)()

with DAG(
    "imports_either",
    start_date=datetime(2024, 1, 1),
    schedule=DatasetOrTimeSchedule(timetable=CronTriggerTimetable("0 1 * * *", timezone="UTC"), datasets=[stock]),
    catchup=False,
):
    task(task_id="read")(lambda: 1)()

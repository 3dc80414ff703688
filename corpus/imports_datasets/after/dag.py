"""Dataset's second argument is `extra`, where Asset's is the URI."""

from datetime import datetime

from airflow.sdk import DAG, Asset, AssetOrTimeSchedule, task
from airflow.timetables.trigger import CronTriggerTimetable

orders = Asset("s3://shop/orders", extra={"owner": "sales"})
stock = Asset(uri="s3://shop/stock")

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
    schedule=AssetOrTimeSchedule(timetable=CronTriggerTimetable("0 1 * * *", timezone="UTC"), assets=[stock]),
    catchup=False,
):
    task(task_id="read")(lambda: 1)()

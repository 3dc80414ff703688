"""Ways to write a start date, each of which gives the DAG its zone."""

from datetime import datetime, time, timedelta

import pendulum
from airflow import DAG

OSLO = pendulum.timezone("Europe/Oslo")
NOON = datetime(2024, 1, 1, 12)

parsed = DAG("parsed", start_date=datetime.strptime("2024-01-01", "%Y-%m-%d"), schedule="0 6 * * *")
combined = DAG("combined", start_date=datetime.combine(NOON, time(1), OSLO), schedule="0 6 * * *")
midnight = DAG("midnight", start_date=datetime.combine(NOON, datetime.min.time()), schedule="0 6 * * *")
wrapped = DAG("wrapped", start_date=pendulum.instance(NOON, "Asia/Tokyo"), schedule="0 6 * * *")
converted = DAG("converted", start_date=OSLO.convert(NOON) - timedelta(days=1), schedule="0 6 * * *")
replaced = DAG("replaced", start_date=NOON.replace(tzinfo=OSLO), schedule="0 6 * * *")
borrowed = DAG("borrowed", start_date=NOON.replace(tzinfo=OSLO.convert(NOON).tzinfo), schedule="0 6 * * *")
summed = DAG("summed", start_date=NOON, schedule=timedelta(days=1) + timedelta(hours=2))

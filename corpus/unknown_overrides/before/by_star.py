from datetime import datetime

from airflow import DAG
import os
SCHEDULE = None
if os.getenv("ENV", "prod") == "prod":
    from production import *
dag = DAG("by_star", schedule_interval=SCHEDULE, start_date=datetime(2024, 1, 1))

"""[api] base_url has no default on Airflow 3, so the read keeps Airflow 2's."""

from datetime import datetime

from airflow.configuration import conf
from airflow.decorators import dag, task


@dag(schedule=None, start_date=datetime(2024, 1, 1))
def config_renamed_read():
    @task
    def link():
        return conf.get("webserver", "base_url")

    link()


config_renamed_read()

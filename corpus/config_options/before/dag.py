"""An option's old alias is replaced. One that is gone is reported, even where a fallback hides it."""

from datetime import datetime

from airflow import DAG
from airflow.configuration import conf
from airflow.decorators import task

with DAG("config_options", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def aliased():
        return [conf.get("core", "LOGGING_LEVEL"), conf.getint("core", "dag_concurrency")]

    @task
    def gone():
        return conf.getboolean("core", "donot_pickle", fallback=False)

    aliased()
    gone()

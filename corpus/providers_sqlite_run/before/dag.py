"""A database's own operator: called, mapped, subclassed, and given its connection in each possible way."""

import os
from datetime import datetime

from airflow import DAG
from airflow.providers.sqlite.operators.sqlite import SqliteOperator

os.environ["AIRFLOW_CONN_BOOKS"] = os.environ["AIRFLOW_CONN_SQLITE_DEFAULT"] = "sqlite:///:memory:"

ON_BOOKS = {"sqlite_conn_id": "books", "autocommit": True}
GROUP_DEFAULTS = {"sqlite_conn_id": "books"}


class CountOperator(SqliteOperator):
    def __init__(self, *, up_to, **kwargs):
        super().__init__(sql=f"SELECT {up_to}", **kwargs)


def query(name, **kwargs) -> SqliteOperator:
    return SqliteOperator(task_id=name, sql="SELECT 5", **kwargs)


with DAG("ledger", start_date=datetime(2024, 1, 1), schedule=None):
    SqliteOperator(task_id="named", sqlite_conn_id="books", sql="SELECT ?", parameters=[1])
    SqliteOperator(task_id="unnamed", sql="SELECT 2")
    SqliteOperator(task_id="unpacked", sql="SELECT 3", **ON_BOOKS)
    SqliteOperator.partial(task_id="mapped", sqlite_conn_id="books").expand(sql=["SELECT 4"])
    query("wrapped", sqlite_conn_id="books")
    CountOperator(task_id="subclassed", up_to=6, sqlite_conn_id="books")

with DAG("audit", start_date=datetime(2024, 1, 1), schedule=None, default_args=GROUP_DEFAULTS):
    SqliteOperator(task_id="inherited", sql="SELECT 7")

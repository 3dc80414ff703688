from datetime import datetime

from airflow.sdk import DAG, task
import os
import sqlite3
import sys
import tempfile


@task
def seed():
    path = os.path.join(tempfile.mkdtemp(), "shop.db")
    with sqlite3.connect(path) as conn:
        conn.execute("create table prices(x)")
        conn.execute("insert into prices values (1), (2), (3)")
    from airflow.sdk import get_current_context
    get_current_context()["ti"].xcom_push(key="db", value=path)


@task
def reload_prices(rows, ti=None):
    with sqlite3.connect(ti.xcom_pull(task_ids="seed", key="db")) as conn:
        conn.execute("delete from prices")
        if not rows:
            sys.exit(0)  # nothing arrived: the transaction rolls back
        conn.executemany("insert into prices values (?)", rows)


@task
def count(ti=None):
    return sqlite3.connect(ti.xcom_pull(task_ids="seed", key="db")).execute("select count(*) from prices").fetchone()[0]


with DAG("exit_in_transaction", start_date=datetime(2024, 1, 1), schedule=None):
    seed() >> reload_prices([]) >> count()

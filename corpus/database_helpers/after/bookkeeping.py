"""Helpers, of which a task reaches only some."""

from datetime import datetime, timezone

from airflow import settings
from airflow.models import DagRun, Log
from airflow.utils.session import provide_session
from airflow.utils.types import DagRunType


@provide_session
def count_rows(session=None):
    return session.query(Log).filter(Log.dag_id.in_(["ledger"])).count()


def run_name():
    return DagRun.generate_run_id(DagRunType.MANUAL, datetime(2024, 1, 1, tzinfo=timezone.utc))


def vacuum():
    settings.Session().execute("VACUUM")


if __name__ == "__main__":
    vacuum()

"""A schedule or a time zone that is known only at run time. Real Airflow judges corpus/schedule_from_file."""

import pytest
from harness import findings, fixed

HEAD = """import os
from datetime import datetime

from airflow import DAG
from airflow.utils.types import NOTSET

"""
ONE = 'DAG("one", schedule=os.getenv("ONE"), start_date=datetime(2024, 1, 1), catchup=False)\n'


def test_a_later_run_uses_the_helper_that_is_there(tmp_path):
    again = fixed(tmp_path, fixed(tmp_path, HEAD + ONE) + ONE.replace("one", "two"), "--assume-airflow2")
    assert (again.count("def with_intervals"), again.count("schedule=with_intervals(os")) == (1, 2)


def test_a_name_that_is_taken_is_left_to_its_owner(tmp_path):
    after = fixed(tmp_path, HEAD + "def with_intervals(schedule, timezone): ...\n" + ONE)
    assert "schedule=with_intervals_(os" in after and not findings(tmp_path)


def test_cron_strings_stay_where_the_old_site_gave_them_no_intervals(tmp_path):
    after = fixed(tmp_path, HEAD + ONE, "--no-create-cron-data-intervals")
    assert "DeltaDataIntervalTimetable(schedule)" in after and "Cron" not in after


@pytest.mark.parametrize(
    "arguments",
    [
        "schedule=os.getenv('A') or NOTSET, start_date=datetime(2024, 1, 1)",
        "schedule='@daily', start_date=next(dates)",
        "schedule='@daily', **more",
    ],
)
def test_what_cannot_be_kept_at_run_time_is_reported(tmp_path, arguments):
    after = fixed(
        tmp_path, f"{HEAD}from site_data import dates, more\nDAG('a', catchup=False, {arguments})\n"
    )
    assert "def " not in after and "schedule" in {each["rule"] for each in findings(tmp_path)}

"""On real sites, tasks and callbacks learn the same of their schedule and their run after `fix`."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from corpus_cases import CORPUS
from harness import invoke

from codemods.airflow import TARGETS

sys.path.append(str(Path(__file__).parents[2] / "scripts"))
from inventory.live_site import live_site, wait_for

pytestmark = pytest.mark.airflow

BEFORE = CORPUS / "context_asked_of_airflow" / "before"
NOTES = {"six_hourly-scheduled", "six_hourly-started", "monthly", "every_90_minutes"}
NOTES |= {f"{name}-2024-03-0{day}" for name in ("task_failed", "dag_failed", "look") for day in (1, 2)}


def notes_on(version, home):
    with live_site(version, home, {"ANSWERS": str(home)}):
        wait_for(lambda: {each.stem for each in home.glob("*.json")} >= NOTES, f"the notes in {home}")
    return {name: json.loads((home / f"{name}.json").read_text()) for name in NOTES}


@pytest.fixture(scope="module")
def on_airflow_2(tmp_path_factory):
    home = tmp_path_factory.mktemp("before")
    shutil.copytree(BEFORE, home / "dags")
    return notes_on(TARGETS[0], home)


# A DAG's callback is told the states of its tasks from 3.1.
@pytest.mark.parametrize("target", ["3.1", TARGETS[-1]])
def test_tasks_and_callbacks_get_the_same_values(tmp_path, on_airflow_2, target):
    shutil.copytree(BEFORE, tmp_path / "dags")
    assert invoke(tmp_path / "dags", "fix", ".", "--target", target, "--catchup-by-default").exit_code == 0

    assert notes_on(target, tmp_path) == on_airflow_2

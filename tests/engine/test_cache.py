"""The cache never changes a result."""

import json
import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from harness import findings, invoke, write_files

import codemods
from codemods.engine.packing import unpacked

FILES = {
    "settings.py": 'SCHEDULE = "@daily"\n',
    "dag.py": """
        from datetime import datetime
        from airflow import DAG
        from airflow.operators.bash import BashOperator
        from settings import SCHEDULE

        with DAG("cached", start_date=datetime(2024, 1, 1), schedule=SCHEDULE, catchup=False):
            BashOperator(task_id="load", bash_command="load.sh")
    """,
    "load.sh": "load {{ ds }}\n",
}


@pytest.fixture
def project(tmp_path):
    write_files(tmp_path / "dags", FILES)
    assert "schedule" in rules(findings(tmp_path / "dags"))
    return tmp_path / "dags"


def rules(found):
    return {each["rule"] for each in found}


def cache_file():
    [file] = Path(os.environ["AIRFLOW_CODEMODS_CACHE"]).rglob("*.sqlite")
    return file


def same_as_uncached(folder, *options):
    found = findings(folder, ".", *options)
    assert found == findings(folder, ".", "--no-cache", *options) == findings(folder, ".", *options)
    return found


def test_a_warm_check_loads_neither_rules_nor_parsers(project):
    code = (
        "import sys; from codemods.cli import main\ntry: main(['check', '.'])\nfinally: print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], cwd=project, capture_output=True, text=True).stdout
    assert "CronDataIntervalTimetable" not in loaded and "schedule" in loaded
    assert not {"libcst", "jinja2", "codemods.model.project", "codemods.read.reader"} & set(loaded.split())


def test_an_edit_to_an_imported_file_is_seen_even_with_the_same_size_and_time(project):
    settings = project / "settings.py"
    status = settings.stat()
    settings.write_text("SCHEDULE =     None\n")
    os.utime(settings, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert settings.stat().st_size == status.st_size
    assert "schedule" not in rules(same_as_uncached(project))


def test_an_edit_to_a_template_is_seen(project):
    write_files(project, {"load.sh": "load {{ execution_date }}\n"})
    assert "context" in rules(same_as_uncached(project))


def test_a_file_that_comes_or_goes_is_seen(project):
    write_files(project, {"settings/__init__.py": "SCHEDULE = None\n"})
    assert "schedule" not in rules(same_as_uncached(project))
    shutil.rmtree(project / "settings")
    assert "schedule" in rules(same_as_uncached(project))


def test_other_settings_and_other_paths_get_their_own_result(project):
    assert rules(same_as_uncached(project, "--select", "schedule")) == {"schedule"}
    assert findings(project, "settings.py") == []


def test_another_version_of_the_tool_takes_nothing_from_it(project, tmp_path):
    newer = shutil.copytree(Path(codemods.__file__).parent, tmp_path / "newer" / "codemods")

    def messages():
        arguments = [sys.executable, "-m", "codemods", "check", ".", "--format", "json"]
        environment = os.environ | {"PYTHONPATH": str(newer.parent)}
        return subprocess.run(arguments, cwd=project, env=environment, capture_output=True, text=True).stdout

    assert "has moved to" not in messages()
    rule = newer / "rules" / "imports.py"
    rule.write_text(rule.read_text().replace(" is now ", " has moved to "))
    assert "has moved to" in messages()


@pytest.mark.parametrize("damage", ["garbage", "truncated", "blobs"])
def test_a_corrupt_cache_is_passed_over(project, damage):
    file, expected = cache_file(), findings(project)
    if damage == "blobs":
        with sqlite3.connect(file) as database:
            for table in ("packed", "results"):
                database.execute(
                    f"UPDATE {table} SET content = CAST(replace(content, 'daily', 'never') AS BLOB)"
                )
        database.close()
    else:
        file.write_bytes(b"no database" * 100 if damage == "garbage" else file.read_bytes()[:5000])
    assert same_as_uncached(project) == expected


def test_a_cache_that_cannot_be_made_is_passed_over(project, monkeypatch):
    expected = findings(project)
    monkeypatch.setenv("AIRFLOW_CODEMODS_CACHE", str(project / "dag.py" / "cache"))
    assert findings(project) == expected


def test_runs_at_once_agree(project):
    expected = findings(project)
    cache_file().unlink()
    arguments = [sys.executable, "-m", "codemods", "check", ".", "--format", "json"]
    runs = [subprocess.Popen(arguments, cwd=project, stdout=subprocess.PIPE) for _ in range(4)]
    assert [json.loads(run.communicate()[0])["findings"] for run in runs] == [expected] * 4
    assert findings(project) == expected


def test_nothing_is_kept_in_the_project_and_no_cache_writes_nothing(project):
    assert {path.name for path in project.iterdir()} == set(FILES)
    cache_file().unlink()
    invoke(project, "check", ".", "--no-cache")
    assert not list(Path(os.environ["AIRFLOW_CODEMODS_CACHE"]).rglob("*.sqlite"))


def test_an_edit_that_changes_no_fact_runs_no_rule(project):
    write_files(project, {"query.sql": "select 1\n"})
    findings(project)
    write_files(project, {"query.sql": "select 1,\n2\n"})
    code = (
        "import sys; from codemods.cli import main\ntry: main(['check', '.'])\nfinally: print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], cwd=project, capture_output=True, text=True).stdout
    assert "codemods.read.reader" in loaded.split() and "codemods.model.project" not in loaded.split()
    same_as_uncached(project)


def test_kept_facts_can_call_nothing(tmp_path):
    class Planted:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(pickle.UnpicklingError):
        unpacked(pickle.dumps(Planted()))
    assert not (tmp_path / "made").exists()

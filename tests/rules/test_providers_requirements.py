"""The providers that code needs and a project does not declare."""

import pytest
from harness import findings, invoke, write_files

PREFIX = "apache-airflow-providers-"
DAG = """
from airflow.operators.http_operator import SimpleHttpOperator
from airflow.operators.python import PythonOperator
from airflow.providers.google.cloud.hooks import gcs

print(SimpleHttpOperator, PythonOperator, gcs.GCSHook)
"""
BOTH = {"google": "modernize", "http": "breaks"}


def undeclared(folder, files, *options):
    write_files(folder, {"dag.py": DAG, **files})
    found = findings(folder, ".", "--select", "requirements", *options)
    return {each["message"].split()[2].strip(":,").removeprefix(PREFIX): each["severity"] for each in found}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"requirements.txt": "apache-airflow==2.10.5"}, BOTH),
        ({"requirements.txt": "apache-airflow", "constraints.txt": f"{PREFIX}http==5.0"}, BOTH),
        ({"Dockerfile": "FROM apache/airflow:slim-2.10.5"}, BOTH),
        ({"requirements.txt": "apache-airflow[gcp,http]"}, {}),
        ({"requirements.txt": "apache-airflow[google, http]"}, {}),
        ({"requirements.txt": f"{PREFIX}amazon[google]"}, {}),
        ({"Pipfile": f'apache-airflow = {{extras = ["google"]}}\n{PREFIX}http = "*"'}, {}),
        ({"Dockerfile": "FROM apache/airflow:2.10.5"}, {}),
        ({"Dockerfile": f"FROM python\nRUN pip install apache-airflow {PREFIX}google {PREFIX}http"}, {}),
        ({"mwaa.tf": 'airflow_version = "2.10.3"'}, {"google": "modernize", "http": "modernize"}),
    ],
)
def test_only_what_the_upgrade_takes_away_fails(tmp_path, files, expected):
    assert undeclared(tmp_path, files) == expected


def test_a_bare_folder_gets_a_note_and_no_finding(tmp_path):
    assert undeclared(tmp_path, {}) == {}
    result = invoke(tmp_path, "check", ".", "--select", "requirements")
    assert result.exit_code == 0
    assert f"{PREFIX}google {PREFIX}http" in result.output


def test_a_replaced_operator_still_needs_its_hook(tmp_path):
    files = {
        "requirements.txt": "apache-airflow",
        "dag.py": "from airflow.operators.postgres_operator import PostgresOperator\nPostgresOperator()",
    }
    assert undeclared(tmp_path, files) == {"postgres": "modernize"}


def test_optional_imports_need_nothing(tmp_path):
    source = (
        "try:\n    from airflow.providers.http.hooks.http import HttpHook\nexcept ImportError:\n    pass\n"
    )
    assert undeclared(tmp_path, {"requirements.txt": "apache-airflow", "dag.py": source + "HttpHook()"}) == {}


@pytest.mark.parametrize(("requirements", "count"), [("apache-airflow", 1), ("apache-airflow\npytz", 0)])
def test_pytz_no_longer_comes_with_airflow(tmp_path, requirements, count):
    write_files(tmp_path, {"requirements.txt": requirements, "dag.py": "import pytz"})
    assert len(findings(tmp_path, ".", "--select", "requirements")) == count


@pytest.mark.parametrize(("pins", "severity"), [("[fab]==2.11.0", "breaks"), ("[fab]==3.1.0", "modernize")])
def test_a_fab_plugin_is_advice_once_airflow_3_has_the_provider(tmp_path, pins, severity):
    plugin = "import airflow.plugins_manager as p\nclass A(p.AirflowPlugin):\n    flask_blueprints = [bp]\n"
    write_files(tmp_path, {"requirements.txt": f"apache-airflow{pins}", "plugins/a.py": plugin})
    assert [each["severity"] for each in findings(tmp_path, ".", "--select", "plugins")] == [severity]

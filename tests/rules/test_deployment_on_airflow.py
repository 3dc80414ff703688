"""Real Airflow takes the migrated options, commands, services and YAML DAGs."""

import contextlib
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
import urllib.request

import pytest
import yaml
from corpus_cases import CORPUS
from harness import findings, invoke, write_files

from codemods.airflow import TARGETS, table
from codemods.airflow.deployment import option_fate
from codemods.verify.environments import airflow_python

pytestmark = pytest.mark.airflow

NEW = TARGETS[-1]
WITH_USERS = ["apache-airflow-providers-fab"]
COMPOSE = """
x-airflow: &airflow
  image: apache/airflow:2.10.5
  environment:
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__PARALLELISM: "1"
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
    AIRFLOW__API__AUTH_BACKENDS: airflow.api.auth.backend.basic_auth
    AIRFLOW__WEBSERVER__WEB_SERVER_PORT: "PORT"
    AIRFLOW__WEBSERVER__BASE_URL: http://localhost:PORT/airflow
services:
  init:
    <<: *airflow
    command: bash -c "airflow db init && airflow users create -u a -p b -f c -l d -e e@example.com -r Admin"
  localhost:
    <<: *airflow
    command: webserver --hostname 127.0.0.1
    healthcheck:
      test: [CMD, curl, "http://localhost:PORT/airflow/health"]
  scheduler:
    <<: *airflow
    command: scheduler
"""
DAG = """
from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("sales", start_date=datetime(2024, 1, 1), end_date=datetime(2024, 1, 2), schedule_interval="@daily"):
    BashOperator(task_id="count", bash_command="true")
"""


def environment(home, python, **more):
    return {"AIRFLOW_HOME": str(home), "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}", **more}


def eventually(probe):
    deadline = time.monotonic() + 240
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if result := probe():
                return result
        time.sleep(1)
    pytest.fail("the site did not get there")


def test_a_migrated_stack_runs_a_dag_with_airflow_2s_dates(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    write_files(
        tmp_path,
        {
            "compose.yaml": COMPOSE.replace('"PORT"', f'"{port}"').replace(":PORT", f":{port}"),
            "dags/sales.py": DAG,
        },
    )
    assert invoke(tmp_path, "fix", ".", "--schedules=site", "--catchup-by-default").exit_code == 0
    services = yaml.safe_load((tmp_path / "compose.yaml").read_text())["services"]
    python = airflow_python(NEW, WITH_USERS)

    def start(command, service):
        given = service["environment"] | {"AIRFLOW__API_AUTH__JWT_SECRET": "for this test only " * 4}
        variables = environment(tmp_path, python, **given)
        return subprocess.Popen(command, shell=True, env=variables, start_new_session=True)

    def runs():
        with contextlib.closing(sqlite3.connect(tmp_path / "airflow.db", timeout=30)) as database:
            query = "SELECT state, date(data_interval_start), date(data_interval_end) FROM dag_run ORDER BY 2"
            found = database.execute(query).fetchall()
        return found if found[1:] and all(state in ("success", "failed") for state, *_ in found) else None

    init = services.pop("init")
    assert start(init["command"], init).wait(300) == 0
    with contextlib.ExitStack() as stack:
        for name, service in services.items():
            quiet = " --skip-serve-logs" * (name == "scheduler")  # it would take a fixed port
            process = start(f"exec airflow {service['command']}{quiet}", service)
            stack.callback(process.wait)
            stack.callback(os.killpg, process.pid, signal.SIGKILL)
            if check := service.get("healthcheck"):
                eventually(lambda url=check["test"][-1]: urllib.request.urlopen(url).read())
        login = json.dumps({"username": "a", "password": "b"}).encode()
        request = urllib.request.Request(
            f"http://localhost:{port}/airflow/auth/token", login, {"Content-Type": "application/json"}
        )
        assert json.load(urllib.request.urlopen(request))["access_token"]
        assert eventually(runs) == [
            ("success", "2024-01-01", "2024-01-02"),
            ("success", "2024-01-02", "2024-01-03"),
        ]


def test_config_lint_finds_nothing_that_is_not_reported(tmp_path):
    old = subprocess.run(
        [airflow_python(TARGETS[0]), "-m", "airflow", "config", "list", "--defaults"],
        env=environment(tmp_path / "old", airflow_python(TARGETS[0])),
        capture_output=True,
        text=True,
        check=True,
    )
    # Airflow 2's whole file, with every default that it shows as a comment set.
    names = {row[0].partition(".")[2] for row in table.rows("options")}
    lines = (
        each[2:] if each[2:].partition(" = ")[0] in names and " = " in each.strip() else each
        for each in old.stdout.splitlines()
    )
    site = tmp_path / "site"
    write_files(site, {"airflow.cfg": "\n".join(lines).replace("{{", "{").replace("}}", "}")})
    moved = [each for each in findings(site) if each["fixable"]]
    invoke(site, "fix", ".", "--select=config")
    reported = " ".join(each["message"] for each in findings(site))

    program = (
        "from airflow.cli.commands.config_command import CONFIGS_CHANGES as changes, conf\n"
        "found = (each for each in changes if conf.has_option(*each.config, lookup_from_deprecated=False))\n"
        "print('\\n', *('.'.join(each.config) for each in found if each.message))"
    )
    python = airflow_python(NEW)
    linted = subprocess.run(
        [python, "-c", program], env=environment(site, python), capture_output=True, text=True, check=True
    )
    options = linted.stdout.splitlines()[-1].split()
    assert len(moved) > 30 and len(options) > 30
    assert [each for each in options if "[{}] {}".format(*each.split(".")) not in reported] == []
    assert all(option_fate(each, NEW) for each in options)


def test_yaml_dags_are_the_same_under_dag_factory_1(tmp_path):
    for side in ("before", "after"):
        shutil.copytree(CORPUS / "dag_factory_yaml" / side, tmp_path / side / "dags")
    write_files(tmp_path, {"old.txt": "dag-factory==0.23.0", "new.txt": "dag-factory==1.1.0"})
    requirements = ("--airflow2-requirements=old.txt", "--airflow3-requirements=new.txt")
    result = invoke(tmp_path, "verify", "after/dags", "--before=before/dags", *requirements)
    # dag-factory writes the YAML itself into each DAG's doc_md.
    differing = {line.split(":")[0].strip() for line in result.output.splitlines() if line.startswith("  ")}
    assert differing <= {"doc_md"} and "0 not checked" in result.output, result.output
    assert all(name in result.output for name in ("orchard", "cellar", "press"))

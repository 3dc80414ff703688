"""Pins, options, commands, services and clients: each form of a file, before and after."""

# ruff: noqa: E501  (each case is one line)

import json
import random
import textwrap

import pytest
import yaml
from corpus_cases import CORPUS
from harness import findings, invoke, read_files, write_files

from codemods.airflow import RELEASES, TARGETS
from codemods.airflow.deployment import FAB_AUTH_MANAGER

NEW, PYTHON = RELEASES[TARGETS[-1]].version, RELEASES[TARGETS[-1]].pythons[0]
DAG = """\
from datetime import datetime
from airflow import DAG

dag = DAG("sales", start_date=datetime(2024, 1, 1), schedule="@daily")
"""
STACK = """\
x-airflow: &airflow
  image: apache/airflow:2.10.5
  environment: &settings
    AIRFLOW__CORE__SQL_ALCHEMY_CONN: postgresql://etl:hunter2@db/etl  # the metadata
services:
  web:
    <<: *airflow
    command: webserver
    healthcheck:
      test: [CMD, curl, "http://localhost:8080/health"]
  scheduler:
    <<: *airflow
    command: scheduler
    ports: ["8793:8793"]
"""


def migrated(folder, files, *options):
    """The files after `fix`, which must be stable, and the messages of what blocks then."""
    write_files(folder, files)
    result = invoke(folder, "fix", ".", "--no-catchup-by-default", *options)
    assert result.exit_code != 2, result.output
    left = findings(folder, ".", "--no-catchup-by-default", *options)
    assert [each for each in left if each["fixable"]] == []
    texts = {name: content.decode() for name, content in read_files(folder).items()}
    return texts, [each["message"] for each in left if each["severity"] != "modernize"]


def spelled(text):
    """The two sides of a text with `«old→new»` in it."""
    first, *others = textwrap.dedent(text).lstrip("\n").split("«")
    changes = [(*part.partition("»")[0].split("→"), part.partition("»")[2]) for part in others]
    sides = (first + "".join(each[side] + each[2] for each in changes) for side in (0, 1))
    return [each.replace("NEW", NEW).replace("PY", PYTHON) for each in sides]


REWRITES = [
    ("requirements.txt", "Apache_Airflow[«s3→amazon», celery] «== 2.9.*→== 3.3.*» ; os_name == 'posix'\n", "--target=3.3"),
    ("requirements.txt", "apache-airflow«>=2.4,<3→>=NEW,<4»  # 2.4 has datasets\n"),
    ("requirements.txt", "-c https://x.example/apache/airflow/constraints-«2.7.1→NEW»/constraints-«3.8→PY».txt\n"),
    ("pyproject.toml", '[project]\nversion = "2.9.3"\ndependencies = ["apache-airflow«~=2.9.3→~=NEW»"]\n'),
    ("pyproject.toml", '[tool.poetry.dependencies]\napache-airflow = {version = "^«2.9→NEW»", extras = ["«gcp→google»"]}\n'),
    ("pyproject.toml", '[tool.poetry.dependencies.apache-airflow]\nversion = "«2.9.3→NEW»"\n'),
    ("setup.py", 'from setuptools import setup\nsetup(install_requires=["apache-airflow>=«2.0→NEW»"])\n'),
    ("setup.cfg", "[options]\ninstall_requires =\n    click\n    apache-airflow==«2.9.3→NEW»\n"),
    ("environment.yml", "dependencies:\n  - pip:\n      - apache-airflow==«2.9.3→NEW»\n"),
    ("Dockerfile", "ARG BASE=«2.9.3→NEW»\nARG OTHER=2.9.3\nFROM apache/airflow:${BASE}-python3.12\n"),
    ("Dockerfile", 'FROM apache/airflow:slim-«2.9.3→NEW» AS app\nCMD ["«webserver→api-server»", "-p", "80"]\n'),
    ("Dockerfile", "FROM x\nENV A=1 \\\n    # why\n    AIRFLOW__«WEBSERVER→API»__WORKERS=2\nRUN airflow db «init→migrate»\n"),
    ("compose.yaml", "services:\n  a:\n    image: ${IMAGE:-apache/airflow:«2.9.3→NEW»}\n"),
    ("compose.yaml", "services:\n  a:\n    image: apache/airflow:${TAG:-«2.9.3→NEW»}\n"),
    ("values.yaml", 'airflowVersion: "«2.9.3→NEW»"\nimages:\n  airflow:\n    tag: «2.9.3→NEW»-python3.12\n'),
    (".github/workflows/ci.yml", "env:\n  AIRFLOW_VERSION: «2.9.3→NEW»\njobs:\n  a:\n    steps:\n      - name: airflow db init\n        run: >\n          uv run airflow db\n          «init→migrate»\n"),
    (".gitlab-ci.yml", "test:\n  script:\n    - pip install 'apache-airflow==«2.9.3→NEW»'\n    - airflow db «upgrade→migrate»\n"),
    (".env", "AIRFLOW__«CORE→DATABASE»__SQL_ALCHEMY_CONN_CMD='cat /run/db'\n# AIRFLOW__WEBSERVER__WORKERS=1\n"),
    ("run.sh", 'export AIRFLOW__«WEBSERVER__WEB_SERVER→API_»_PORT=81\necho "${AIRFLOW__«WEBSERVER__WEB_SERVER→API_»_PORT}"\n'),
    ("run.sh", 'echo "é"; if x; then sudo -u a airflow dags trigger «-e→-l» 2024-01-01 d; fi\necho airflow db init\n'),
    ("run.sh", "docker exec a bash -c 'sleep 1 && airflow db «init→migrate»'\ndocker compose up airflow webserver\n"),
    ("Makefile", "up:\n\t@$(AIRFLOW) db «init→migrate»\n\t-docker compose run --rm a \\\n\t  airflow «webserver→api-server» -D\n"),
    ("web.service", "[Service]\nExecStart=/opt/bin/airflow «webserver→api-server» --pid /run/a\n"),
    ("pod.yaml", "kind: Pod\nspec:\n  containers:\n    - image: own/airflow\n      args:\n        - «webserver→api-server»\n      livenessProbe:\n        httpGet: {path: /«health→api/v2/monitor/health»}\n    - image: other\n      args: [webserver]\n"),
    ("mwaa.tf", 'airflow_configuration_options = {\n  "«core.dag_concurrency→core.max_active_tasks_per_dag»" = 4\n}\n'),
    ("composer.tf", 'airflow_config_overrides = {\n  «scheduler→dag_processor»-parsing_processes = "4"\n}\n'),
    ("stack.py", 'Env(airflow_configuration_options={"«webserver→api».workers": "2"})\n'),
    ("helm.sh", "helm upgrade a apache-airflow/airflow --set config.«webserver→api».workers=2\n"),
    ("airflow.cfg", "[webserver]\n«# How many.\nworkers: 2\n→»[api]\nx = 1\n«→# How many.\nworkers: 2\n»[core]\n"),
    ("airflow.cfg", "[kubernetes]\n«delete_option_kwargs = {\n  \"a\": 1}\n→\n[kubernetes_executor]\ndelete_option_kwargs = {\n  \"a\": 1}\n»"),
    ("values.yaml", "airflow:\n  config:\n    «webserver→api»:\n      workers: 2  # few\n  uid: 1\n"),
    ("tool.py", 'import os, subprocess\nsubprocess.run(["airflow", "db", "«init→migrate»"])\nos.system(f"cd {os.sep} && airflow db «upgrade→migrate»")\nprint("airflow webserver is down")\n'),
    ("tool.py", 'import os\nos.environ["AIRFLOW__«CORE→LOGGING»__REMOTE_LOGGING"] = "1"\nos.getenv("AIRFLOW__«CORE→LOGGING»__REMOTE_LOGGING")\n'),
    ("links.py", 'a = f"{site}«/tree?dag_id=→/dags/»{dag}"\nb = site + "«/graph?dag_id=→/dags/»" + dag + "«&run_id=→/runs/»" + run\n'),
    ("links.py", 'a = "%s/dags/%s«/grid?dag_run_id=→/runs/»%s«&task_id=→/tasks/»%s«&tab=logs→»" % parts\n'),
    ("links.py", 'a = "<{}/dags/{}«/grid→»|open>".format(site, dag)\nb = f"{airflow_url}«/variable/list/→/variables»"\n'),
    ("wait.sh", "curl $AIRFLOW_URL/«health→api/v2/monitor/health» https://shop.example.com/health $X/api/v1/users\n"),
]  # fmt: skip
SAVED_AS = {
    "plain": lambda text: text,
    "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "with no last newline": lambda text: text.removesuffix("\n"),
}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize(
    "case", REWRITES, ids=[f"{number}-{each[0]}" for number, each in enumerate(REWRITES)]
)
def test_rewrites(tmp_path, case, saved):
    name, text, *options = case
    before, after = map(SAVED_AS[saved], spelled(text))
    assert migrated(tmp_path, {name: before.encode()}, *options) == ({name: after}, [])


REPORTS = [
    ("uv.lock", '[[package]]\nname = "apache-airflow"\nversion = "2.9.3"\n', "`uv lock`"),
    ("Pipfile.lock", '{"_meta": {}, "default": {"apache-airflow": {"version": "==2.9.3"}}}', "`pipenv lock`"),
    ("requirements.txt", "# This file is autogenerated by pip-compile\napache-airflow==2.9.3\n", "`pip-compile`"),
    ("requirements.txt", f"apache-airflow=={NEW}\nSQLAlchemy==1.4.52\nrequests\n", "sqlalchemy (needs >=2"),
    ("requirements.txt", f"apache-airflow[saml]=={NEW}\n", "extra saml is gone"),
    ("pyproject.toml", f'[project]\nrequires-python = ">=3.8"\ndependencies = ["apache-airflow=={NEW}"]\n', "needs Python"),
    ("Dockerfile", "FROM quay.io/astronomer/astro-runtime:12.1.0\n", "Astro Runtime"),
    ("Dockerfile", "FROM apache/airflow:2.9.3@sha256:abc\n", "by hand"),
    ("main.tf", 'resource "aws_mwaa_environment" "a" {\n  airflow_version = "2.10.3"\n}\n', "MWAA environment"),
    ("main.tf", 'image_version = "composer-2.9.7-airflow-2.9.3"\n', "Composer 3"),
    ("values.yaml", "images:\n  airflow:\n    repository: own/etl\n    tag: 2.9.3\n", "by hand"),
    ("values.yaml", f"airflowVersion: {NEW}\nwebserver:\n  replicas: 2\n", "`webserver` by `apiServer`"),
    ("templates/web.yaml", "kind: Pod\n{{- if .Values.a }}\nargs: [airflow, db, init]\n{{- end }}\n", "db migrate"),
    ("templates/env.yaml", "kind: ConfigMap\nname: {{ .a }}\ndata:\n  AIRFLOW__CORE__DAG_CONCURRENCY: '1'\n", "by hand"),
    ("map.yaml", "kind: ConfigMap\ndata:\n  airflow.cfg: |\n    [scheduler]\n    max_threads = 2\n", "[dag_processor]"),
    ("airflow.cfg", "[core]\nexecutor = CeleryKubernetesExecutor\n", "CeleryExecutor,KubernetesExecutor"),
    ("airflow.cfg", "[core]\nenable_xcom_pickling = True\n", "no longer pickled"),
    ("airflow.cfg", "[webserver]\nsession_lifetime_days = 3\n", "takes other values"),
    ("compose.yaml", "services:\n  a:\n    environment:\n      - AIRFLOW__CORE__DAG_CONCURRENCY\n", "where it is set"),
    ("run.sh", "airflow webserver -k gevent\n", "does not take -k"),
    ("run.sh", "airflow dags backfill d -s 2024-01-01\n", "backfill create"),
    ("run.sh", "airflow scheduler\n", "dag-processor"),
    ("run.sh", "airflow users create -u cook\n", FAB_AUTH_MANAGER),
    ("run.sh", "curl -u a:b localhost:8080/api/v1/variables/x\n", "/api/v2/variables/{variable_key}"),
    ("client.py", 'post(f"{site}/api/v1/dags/{dag}/dagRuns")\n', "execution_date is logical_date"),
    ("client.py", 'get(site + "/api/experimental/dags/d/dag_runs")\n', "/auth/token"),
    ("client.py", "from airflow_client.client.model.dag_run import DAGRun\n", "access_token"),
    ("links.py", 'a = f"{site}/dags/{dag}/grid?task_id={task}&dag_run_id={run}"\n', "/runs/RUN_ID"),
    ("links.py", 'a = f"{site}/log?dag_id={dag}&task_id={task}&execution_date={when}"\n', "/tasks/TASK_ID"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "text", "said"), REPORTS, ids=[each[2] for each in REPORTS])
def test_reports_and_leaves_whole(tmp_path, name, text, said):
    texts, [message] = migrated(tmp_path, {name: text})
    assert texts == {name: text} and said in message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "apache-airflow\nrequests\n"),
        ("tools/requirements.txt", "SQLAlchemy==1.4.52\n"),
        (".gitlab-ci.yml", "services:\n  - name: postgres\n    alias: airflow\n"),
        ("shop.yaml", "name: airflow\nwebserver:\n  port: 1\nconfig:\n  api:\n    page_size: 9\n"),
        ("app.ini", "[webserver]\nworkers = 2\n"),
        ("client.py", 'get("https://shop.example.com/api/v1/users")\nget(f"{site}/health")\n'),
        ("notes.py", '"""Run airflow db init, then open /tree?dag_id=a."""\n'),
        ("compose.yaml", "services:\n  scheduler:\n    image: dask\n    command: scheduler\n"),
        ("run.sh", "cat <<EOF\nairflow db init\nEOF\n# airflow webserver\n"),
        ("dags.yml", "a:\n  schedule_interval: '@daily'\n  tasks:\n    b:\n      operator: airflow.operators.dummy.DummyOperator\n"),
    ],
)  # fmt: skip
def test_what_is_not_airflows_is_left_alone(tmp_path, name, text):
    assert migrated(tmp_path, {name: text}) == ({name: text}, [])


def services(text):
    return yaml.safe_load(text)["services"]


@pytest.mark.parametrize(
    "compose",
    [
        STACK,
        STACK.replace("\n    AIRFLOW__CORE__SQL_ALCHEMY_CONN: ", "\n  - AIRFLOW__CORE__SQL_ALCHEMY_CONN="),
        STACK.replace("    ports:", "    environment:\n      <<: *settings\n      A: &a b\n    ports:"),
        STACK.replace("    ports:", "    environment: {A: b}\n    ports:"),
        "services:\n  scheduler: &base\n    image: own/airflow\n    command: [scheduler]\n  web:\n    <<: *base\n    command: [webserver]\n",
        "services:\n  web: {image: own/airflow, command: webserver}\n  scheduler: {image: own/airflow, command: scheduler}\n",
        "services:\n    web:\n        build: .\n        command: airflow webserver\n    scheduler:\n        build: .\n        command: >\n            bash -c 'sleep 9; airflow scheduler'\n",
    ],
)  # fmt: skip
def test_every_service_of_a_stack_gets_what_it_needs(tmp_path, compose):
    texts, left = migrated(
        tmp_path, {"compose.yaml": compose, "webserver_config.py": ""}, "--ignore=requirements"
    )
    found = services(texts["compose.yaml"])

    assert left == [] and sorted(found) == ["dag-processor", "scheduler", "web"]
    assert "api-server" in str(found["web"]["command"])
    expected = json.dumps({key: value for key, value in found["scheduler"].items() if key != "ports"})
    assert found["dag-processor"] == json.loads(expected.replace("scheduler", "dag-processor"))
    for each in found.values():
        needs = ("http://web:8080/execution/", "${AIRFLOW__API_AUTH__JWT_SECRET:?", FAB_AUTH_MANAGER)
        assert [need for need in needs if need not in str(each["environment"])] == []


def test_the_execution_api_follows_the_port_and_the_base_url(tmp_path):
    texts, _ = migrated(
        tmp_path,
        {
            "compose.yaml": STACK,
            "airflow.cfg": "[webserver]\nweb_server_port = 81\nbase_url = https://a.example/etl/\n",
        },
    )
    assert "http://web:81/etl/execution/" in texts["compose.yaml"]


def test_an_override_gives_the_dag_processor_what_it_gives_the_scheduler(tmp_path):
    override = "services:\n  scheduler:\n    volumes: [./dags:/opt/airflow/dags]\n"
    texts, _ = migrated(tmp_path, {"compose.yaml": STACK, "compose.override.yaml": override})
    found = services(texts["compose.override.yaml"])
    assert found["dag-processor"] == found["scheduler"]


def test_a_scheduler_that_does_more_is_not_copied(tmp_path):
    compose = STACK.replace(
        "command: scheduler", "command: bash -c 'airflow db migrate && airflow scheduler'"
    )
    texts, [message] = migrated(tmp_path, {"compose.yaml": compose})
    assert "dag-processor" not in texts["compose.yaml"] and "Add one" in message


@pytest.mark.parametrize(("dotenv", "filled_from"), [(".env", "API"), (".env.example", "WEBSERVER")])
def test_a_variable_of_the_host_is_renamed_only_with_the_file_that_compose_reads(
    tmp_path, dotenv, filled_from
):
    compose = "services:\n  a:\n    environment:\n      AIRFLOW__{}__WORKERS: ${{AIRFLOW__{}__WORKERS}}\n"
    files = {
        "compose.yaml": compose.format("WEBSERVER", "WEBSERVER"),
        dotenv: "AIRFLOW__WEBSERVER__WORKERS=2\n",
    }
    expected = {
        "compose.yaml": compose.format("API", filled_from),
        dotenv: f"AIRFLOW__{filled_from}__WORKERS=2\n",
    }
    assert migrated(tmp_path, files) == (expected, [])


def test_a_read_does_not_move_without_its_setting(tmp_path):
    code = 'from airflow.configuration import conf\nconf.get("kubernetes", "namespace")\n'
    write_files(tmp_path, {"dags/a.py": code, "airflow.cfg": "[kubernetes]\nnamespace = bakery\n"})
    before = read_files(tmp_path)
    assert "also changes airflow.cfg" in invoke(tmp_path, "fix", "dags").output
    assert "also changes dags/a.py" in invoke(tmp_path, "fix", "airflow.cfg").output
    assert read_files(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "apache-airflow==«2.9.3→NEW»  # ours\n«→apache-airflow-providers-http\n»"),
        ("pyproject.toml", '[project]\ndependencies = [\n  "apache-airflow"«→,\n  "apache-airflow-providers-http"»\n]\n'),
        ("Pipfile", '[packages]\napache-airflow = "*"\n«→apache-airflow-providers-http = "*"\n»'),
        ("setup.py", 'setup(install_requires=["apache-airflow"«→, "apache-airflow-providers-http"»])\n'),
        ("Dockerfile", 'FROM python\nRUN pip install "apache-airflow==${V}"«→ "apache-airflow-providers-http"» x\n'),
        ("install.sh", "pip install apache-airflow==${version}«→ apache-airflow-providers-http» x\n"),
    ],
)  # fmt: skip
def test_a_provider_is_added_beside_airflow(tmp_path, name, text):
    before, after = spelled(text)
    code = "from airflow.providers.http.hooks.http import HttpHook\nHttpHook()\n"
    assert migrated(tmp_path, {name: before, "a.py": code}) == ({name: after, "a.py": code}, [])


PROJECT = {"dags/sales.py": DAG, "compose.yaml": STACK, "requirements.txt": "apache-airflow==2.10.5\n"}


@pytest.mark.parametrize("first", ["pins", "config", "services", "commands", "imports", "pins,imports"])
@pytest.mark.parametrize("schedules", ["airflow2", "site"])
def test_one_rule_and_then_all_end_as_all_at_once(tmp_path, first, schedules):
    options = ("--catchup-by-default", "--schedules", schedules)
    for name, runs in (("parts", [["--select", first], []]), ("whole", [[]])):
        write_files(tmp_path / name, PROJECT)
        codes = [invoke(tmp_path / name, "fix", ".", *options, *each).exit_code for each in runs]
        assert codes[-1] == 0
    parts, whole = (read_files(tmp_path / name) for name in ("parts", "whole"))
    assert services(parts.pop("compose.yaml")) == services(whole.pop("compose.yaml"))
    assert parts == whole


def test_the_pin_stays_while_it_is_all_that_shows_the_dags_to_be_airflow_2s(tmp_path):
    write_files(tmp_path, PROJECT)
    assert "name them too" in invoke(tmp_path, "fix", "requirements.txt").output
    assert (tmp_path / "requirements.txt").read_text() == PROJECT["requirements.txt"]


def test_target_2_11_only_advises(tmp_path):
    files = {"compose.yaml": STACK, "run.sh": "airflow db init\n"}
    assert migrated(tmp_path, files, "--target=2.11") == (files, [])
    assert {each["rule"] for each in findings(tmp_path, ".", "--target=2.11")} == {
        "commands",
        "config",
        "pins",
        "services",
    }


@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("airflow.cfg", "[core]\nexecutor = LocalExecutor\n", "[scheduler]\ncatchup_by_default = True\ncreate_cron_data_intervals = True\n"),
        ("compose.yaml", STACK, 'AIRFLOW__SCHEDULER__CREATE_CRON_DATA_INTERVALS: "True"'),
        ("values.yaml", "airflowVersion: 2.9.3\nconfig:\n  core:\n    a: b\n", '  scheduler:\n    catchup_by_default: "True"'),
        ("values.yaml", "config:\n  core:\n    a: b\n  scheduler:\n    max_threads: 2\n", '    a: b\n  scheduler:\n    catchup_by_default: "True"'),
        ("values.yaml", "config:\n  scheduler:\n    a: b\n", 'config:\n  scheduler:\n    a: b\n    catchup_by_default: "True"'),
        ("Dockerfile", "FROM apache/airflow:2.9.3", "\nENV AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT=True\n"),
    ],
)  # fmt: skip
def test_the_site_keeps_the_dates(tmp_path, name, text, written):
    files = {"dags/sales.py": DAG.replace("schedule=", "schedule_interval="), name: text}
    texts, left = migrated(tmp_path, files, "--schedules=site", "--catchup-by-default")
    assert written in texts[name] and left == []
    assert texts["dags/sales.py"] == DAG.replace("from airflow import", "from airflow.sdk import")
    assert invoke(tmp_path, "check", ".").exit_code == 0


def test_a_dag_with_no_schedule_needs_no_setting(tmp_path):
    texts, left = migrated(
        tmp_path, {"a.py": DAG.replace('schedule="@daily"', "catchup=False")}, "--schedules=site"
    )
    assert "DeltaDataIntervalTimetable" in texts["a.py"] and left == []


def test_a_site_with_no_configuration_here_stays_open(tmp_path):
    _, left = migrated(tmp_path, {"dags/sales.py": DAG}, "--schedules=site")
    assert any("create_cron_data_intervals = True" in each for each in left)


@pytest.mark.parametrize("form", ["text", "json", "html", "sarif", "markdown"])
def test_no_secret_reaches_a_report_or_the_cache(tmp_path, monkeypatch, form):
    monkeypatch.setenv("AIRFLOW_CODEMODS_CACHE", str(tmp_path / "cache"))
    files = {
        "compose.yaml": STACK,
        "airflow.cfg": "[webserver]\nsecret_key = hunter2\n[smtp]\nsmtp_password = hunter2\n",
        "run.sh": "airflow users create -p hunter2\ncurl -u a:hunter2 localhost:8080/api/v1/variables/hunter2\n",
    }
    write_files(tmp_path / "site", files)
    output = invoke(tmp_path / "site", "check", ".", "--format", form).output
    assert "config" in output and "hunter2" not in output
    assert b"hunter2" not in b"".join(read_files(tmp_path / "cache").values())


def test_an_ignore_comment_works_in_any_deployment_file(tmp_path):
    files = {"Dockerfile": "# airflow-codemods: ignore[pins]\nFROM apache/airflow:2.9.3\n"}
    assert migrated(tmp_path, files) == (files, [])


def test_a_provider_of_the_image_is_added_where_airflow_is_installed_without_it(tmp_path):
    files = {
        "Dockerfile": f"FROM apache/airflow:{NEW}\nRUN pip install -r requirements.txt\n",
        "requirements.txt": "apache-airflow\n",
        "requirements-test.txt": "apache-airflow\n",
        "a.py": "from airflow.providers.ftp.hooks.ftp import FTPHook\nFTPHook()\n",
    }
    expected = files | {"requirements-test.txt": "apache-airflow\napache-airflow-providers-ftp\n"}
    assert migrated(tmp_path, files) == (expected, [])


def test_a_site_that_chose_the_simple_auth_manager_keeps_it(tmp_path):
    compose = STACK.replace("  # the metadata", "\n    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: a:admin")
    texts, _ = migrated(tmp_path, {"compose.yaml": compose, "webserver_config.py": ""})
    assert "api-server" in texts["compose.yaml"] and FAB_AUTH_MANAGER not in texts["compose.yaml"]


def test_a_file_that_does_not_parse_is_named(tmp_path):
    write_files(tmp_path, {"compose.yaml": STACK.replace("  web:", "\tweb:")})
    assert "compose.yaml does not parse" in invoke(tmp_path, "fix", ".").output


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_file_is_migrated_or_left_and_never_breaks_a_run(tmp_path, seed):
    chance = random.Random(seed)
    files = {"compose.yaml": STACK}
    for case in ("pins_commands_options", "dag_factory_yaml"):
        files |= {name: text.decode() for name, text in read_files(CORPUS / case / "before").items()}
    for name in [each for each in files if not each.endswith(".py")]:
        lines = files[name].splitlines(keepends=True)
        at = chance.randrange(len(lines))
        lines[at : at + 1] = chance.choice(
            [[], [lines[at]] * 2, [lines[at][: len(lines[at]) // 2] + "\n"], ["# note\n", lines[at]]]
        )
        files[name] = "".join(lines)
    texts, _ = migrated(tmp_path, files)
    assert texts.keys() == files.keys() and texts != files

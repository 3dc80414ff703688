"""Reading the old site's settings and the pinned Airflow from a repository's own files."""

import pytest
from harness import write_files

from codemods.facts.locate import Locator
from codemods.facts.reader import Reader
from codemods.files.discover import discover
from codemods.model.site import OldSite, pinned_target
from codemods.settings import Settings

CATCHUP, ZONE = "AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT", "AIRFLOW__CORE__DEFAULT_TIMEZONE"


def read(folder, files):
    write_files(folder, files)
    tree = discover(str(folder), [str(folder)], ())
    reader = Reader(Locator(tree.root, tree.files))
    return {path: reader.read(path) for path in tree.files}


def setting(folder, files, name="catchup_by_default"):
    return OldSite(str(folder), read(folder, files), Settings()).setting(name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("airflow.cfg", "[core]\nx = 1\n\n[scheduler]\n# why\ncatchup_by_default = False\n"),
        ("airflow.cfg", "[scheduler]\r\ncatchup_by_default: false\r\n"),
        ("airflow.cfg.j2", "[scheduler]\ncatchup_by_default=0"),
        (".env", f"{CATCHUP}=False"),
        ("start.sh", f"export {CATCHUP}='false'  # no backfills"),
        ("Makefile", f"export {CATCHUP} ?= False"),
        ("Dockerfile", f"ENV {CATCHUP} False"),
        ("Dockerfile", f'ENV A=1 \\\n    {CATCHUP}="False"'),
        ("compose.yaml", f"environment:\n  {CATCHUP}: 'false'"),
        ("compose.yaml", f"environment:\n  - {CATCHUP}=${{{CATCHUP}:-false}}"),
        ("values.yaml", f'env:\n  - name: "{CATCHUP}"\n    value: "False"'),
        ("values.yaml", "config:\n  scheduler:\n    x: 1\n    # why\n    catchup_by_default: 'False'"),
        ("deploy.sh", "helm upgrade --set config.scheduler.catchup_by_default=False"),
        ("composer.tf", 'airflow_config_overrides = {\n  scheduler-catchup_by_default = "False"\n}'),
        ("mwaa.tf", 'airflow_configuration_options = {\n  "scheduler.catchup_by_default" = false\n}'),
        ("ecs.tf", f'{{\n  name  = "{CATCHUP}"\n  value = "false"\n}}'),
        ("task.tpl", f'{{"name": "{CATCHUP}", "value": "false"}}'),
    ],
)
def test_reads_a_setting(tmp_path, name, text):
    found = setting(tmp_path, {name: text})
    assert (found.value, found.path) == ("False", str(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("airflow.cfg", "[core]\n# default_timezone = Asia/Tokyo\n; default_timezone = Asia/Tokyo"),
        ("airflow.cfg", "[webserver]\ndefault_timezone = Asia/Tokyo"),
        ("airflow.cfg.j2", "[core]\ndefault_timezone = {{ zone }}"),
        ("reports.yaml", "airflow_job:\n  default_timezone: Asia/Tokyo"),
        ("compose.yaml", f"{ZONE}: ${{ZONE}}"),
        ("compose.yaml", f"{ZONE}:\nOTHER: 1"),
        ("main.tf", '"core.default_timezone" = var.zone'),
        ("start.sh", f"echo ${ZONE} Done\nunset {ZONE} TZ"),
    ],
)
def test_passes_over_what_sets_nothing(tmp_path, name, text):
    found = setting(tmp_path, {name: text}, "default_timezone")
    assert (found.value, found.path) == ("UTC", "")


@pytest.mark.parametrize("zone", ["America/Argentina/Buenos_Aires", "Etc/GMT+3", "CET", "system"])
def test_reads_a_time_zone(tmp_path, zone):
    assert setting(tmp_path, {".env": f"{ZONE}={zone}"}, "default_timezone").value == zone


@pytest.mark.parametrize(
    ("loser", "winner"), [("airflow.cfg", "z.env"), ("tests/a.env", "z.env"), ("dev.env", "prod.env")]
)
def test_the_file_nearest_to_production_wins(tmp_path, loser, winner):
    found = setting(tmp_path, {loser: f"{CATCHUP}=True", winner: f"{CATCHUP}=False"})
    assert (found.value, found.disputed) == ("False", False)


def test_equal_files_that_disagree_are_disputed(tmp_path):
    assert setting(tmp_path, {"a.env": f"{CATCHUP}=True", "b.env": f"{CATCHUP}=False"}).disputed


@pytest.mark.parametrize(
    ("name", "text", "target"),
    [
        ("requirements.txt", "apache-airflow[celery, cncf.kubernetes]==3.1.2", "3.1"),
        ("requirements/base.in", "apache_airflow >= 3, < 4", "3.0"),
        ("requirements.txt", "apache-airflow<3.3,>=3.1", "3.1"),
        ("requirements.txt", "apache-airflow-core~=3.2.0", "3.2"),
        ("requirements.txt", "apache-airflow>=2.7,!=3.0.0,<=3.1", "3.3"),
        ("requirements.txt", "# apache-airflow==3.0.1\napache-airflow-providers-ssh==3.1.0", "3.3"),
        ("pyproject.toml", 'dependencies = ["requests", "apache-airflow (>=3.1,<4)"]', "3.1"),
        ("pyproject.toml", 'apache-airflow = {extras = ["google"], version = "^3.1"}', "3.1"),
        ("Pipfile", '"apache-airflow" = "==3.0.6"', "3.0"),
        ("setup.py", 'setup(install_requires=["apache-airflow==3.2.*"])', "3.2"),
        ("environment.yml", "dependencies:\n  - apache-airflow=3.1", "3.1"),
        ("Dockerfile", "FROM apache/airflow:slim-3.0.6-python3.12", "3.0"),
        ("Dockerfile", "ARG AIRFLOW_VERSION=3.1.0\nFROM apache/airflow:${AIRFLOW_VERSION}", "3.1"),
        ("Dockerfile", "FROM python:3.10\nRUN pip install \\\n  apache-airflow==3.2.1", "3.2"),
        ("Dockerfile", "FROM astrocrpublic.azurecr.io/runtime:3.1-2", "3.1"),
        ("Dockerfile", "FROM quay.io/astronomer/astro-runtime:3.0.4", "3.3"),
        ("compose.yaml", "image: ${AIRFLOW_IMAGE_NAME:-apache/airflow:3.0.2}", "3.0"),
        ("compose.yaml", "min_airflow_version=3.0.0", "3.3"),
        ("values.yaml", 'defaultAirflowTag: "3.1.3"', "3.1"),
        ("composer.tf", 'image_version = "composer-3-airflow-3.1.0-build.2"', "3.1"),
        ("composer.tf", 'image_version = "composer-3-airflow-2.10.5"', "3.3"),
        ("mwaa.tf", 'airflow_version = "3.0.6"', "3.0"),
    ],
)
def test_reads_the_target(tmp_path, name, text, target):
    assert pinned_target(read(tmp_path, {name: text}).values()) == target


@pytest.mark.parametrize(
    ("dag_file", "expected"),
    [
        ("shop/dags/a.py", ("False", False)),
        ("farm/dags/a.py", ("True", False)),
        ("mill/dags/a.py", ("True", True)),
    ],
)
def test_each_deployment_has_its_own_settings_and_one_without_any_is_in_doubt(tmp_path, dag_file, expected):
    files = {f"{team}/dags/a.py": "from airflow import DAG\nDAG('a')\n" for team in ("shop", "farm", "mill")}
    files |= {"shop/deploy/.env": f"{CATCHUP}=False", "farm/.env": f"{CATCHUP}=True"}
    site = OldSite(str(tmp_path), read(tmp_path, files), Settings())
    found = site.setting("catchup_by_default", str(tmp_path / dag_file))
    assert (found.value, found.disputed) == expected

"""Reading the old site's settings and the pinned Airflow from a repository's own files."""

import re

import pytest
from harness import invoke, write_files

from codemods.airflow import TARGETS
from codemods.core.positions import Positions
from codemods.core.settings import Settings
from codemods.files.discover import discover
from codemods.model.pins import Pins
from codemods.model.site import OldSite
from codemods.model.sites import Sites
from codemods.read.python.locate import Locator
from codemods.read.reader import Reader

CONSTRAINTS = "https://raw.githubusercontent.com/apache/airflow/constraints"
CATCHUP, ZONE = "AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT", "AIRFLOW__CORE__DEFAULT_TIMEZONE"


def read(folder, files):
    write_files(folder, files)
    tree = discover(str(folder), [str(folder)], ())
    reader = Reader(Locator(tree.root, tree.files))
    return Sites(tree.root, {path: reader.read(path) for path in tree.files})


def setting(folder, files, name="catchup_by_default"):
    return OldSite(read(folder, files), Settings()).setting(name)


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


ON, OFF = f"{CATCHUP}=True\n", f"{CATCHUP}=False\n"
CFG_ON = "[scheduler]\ncatchup_by_default = True\n"
HELM_ON = "config:\n  scheduler:\n    catchup_by_default: 'True'\n"


def compose(*lines, service="scheduler"):
    return f"services:\n  {service}:\n" + "".join(f"    {line}\n" for line in lines)


def environment(value):
    return compose("environment:", f"  {CATCHUP}: {value}")


def helm_env(value, indent=""):
    return f"{indent}- name: {CATCHUP}\n{indent}  # why\n{indent}  {value}\n"


PRECEDENCE = {
    "a variable over airflow.cfg": ({"airflow.cfg": CFG_ON, "z.env": OFF}, False),
    "the site over a test": ({"tests/a.env": ON, "z.env": OFF}, False),
    "production over the rest": ({"site.env": ON, "prod.env": OFF}, False),
    "airflow.cfg over a laptop": ({"airflow.cfg": CFG_ON, "local.env": OFF}, True),
    "the last line": ({".env": ON + OFF}, False),
    "an example alone": ({".env.example": ON}, None),
    "nothing": ({".env": "OTHER=1"}, None),
    "environment over env_file": (
        {".env": ON, "compose.yaml": environment("'false'") + "    env_file: .env"},
        False,
    ),
    "the last env_file": (
        {
            "a.env": ON,
            "b.env": OFF,
            "compose.yaml": compose("env_file: [a.env, {path: b.env, required: false}]"),
        },
        False,
    ),
    "a later env_file that is not there": (
        {"a.env": ON, "compose.yaml": compose("env_file: [a.env, b.env]")},
        None,
    ),
    ".env that no service takes": (
        {".env": ON, "compose.yaml": compose("image: apache/airflow:2.9.3")},
        None,
    ),
    "a variable from .env": (
        {".env": "CATCHUP=false", "compose.yaml": environment("${CATCHUP:-true}")},
        False,
    ),
    "a nested fallback": ({".env": "B=true", "compose.yaml": environment("${A:-${B:-false}}")}, True),
    "a fallback with .env": ({".env": "OTHER=1", "compose.yaml": environment("${CATCHUP:-true}")}, True),
    "a fallback without": ({"compose.yaml": environment("${CATCHUP:-true}")}, None),
    "a name passed through": (
        {".env": OFF, "compose.yaml": compose("environment:", f"  - {CATCHUP}")},
        False,
    ),
    "an unknown over airflow.cfg": ({"airflow.cfg": CFG_ON, "compose.yaml": environment("${CATCHUP}")}, None),
    "an override": (
        {"compose.yaml": environment("true"), "compose.override.yml": environment("false")},
        False,
    ),
    "a service over its anchor": (
        {
            "compose.yaml": f"x: &x\n  {CATCHUP}: true\n"
            + compose("environment:", "  <<: *x", f"  {CATCHUP}: false")
        },
        False,
    ),
    "an anchor": ({"compose.yaml": f"x: &x\n  environment: {{{CATCHUP}: true}}\n" + compose("<<: *x")}, True),
    "an extended service": (
        {
            "compose.yaml": environment("false").replace("scheduler", "base")
            + "  scheduler:\n    extends: base"
        },
        False,
    ),
    "the scheduler over other services": (
        {"compose.yaml": environment("false") + f"  web:\n    environment: [{CATCHUP}=true]"},
        False,
    ),
    "Compose over the image": ({"Dockerfile": f"ENV {ON}", "compose.yaml": environment("false")}, False),
    "the image over Helm's config": ({"Dockerfile": f"ENV {OFF}", "values.yaml": HELM_ON}, False),
    "a build argument": ({"Dockerfile": f"ARG CATCHUP=false\nENV {CATCHUP}=${{CATCHUP}}"}, False),
    "Helm's env over its config": ({"values.yaml": "env:\n" + helm_env("value: 'False'") + HELM_ON}, False),
    "extraEnv over env": (
        {
            "values.yaml": "extraEnv: |\n"
            + helm_env("value: 'False'", "  ")
            + "env:\n"
            + helm_env("value: 'True'")
        },
        False,
    ),
    "the scheduler's env": (
        {
            "values.yaml": "scheduler:\n  env:\n"
            + helm_env("value: 'False'", "  ")
            + "env:\n"
            + helm_env("value: 'True'")
        },
        False,
    ),
    "a worker's env": ({"values.yaml": "workers:\n  env:\n" + helm_env("value: 'True'", "  ")}, None),
    "a secret over the config": ({"values.yaml": "env:\n" + helm_env("valueFrom: {a: b}") + HELM_ON}, None),
    "--set over the values": (
        {"values.yaml": HELM_ON, "up.sh": "helm upgrade --set config.scheduler.catchup_by_default=False"},
        False,
    ),
    "two sites that disagree": ({"values.yaml": HELM_ON, "compose.yaml": environment("false")}, None),
    "a ConfigMap": (
        {"map.yaml": "kind: ConfigMap\ndata:\n  airflow.cfg: |\n    [scheduler]\n    catchup_by_default = 0"},
        False,
    ),
    "a template": ({"job.yaml": "image: {{ .Values.image }}\nenv:\n" + helm_env('value: "False"')}, False),
    "a byte order mark and CRLF": (
        {"airflow.cfg": b"\xef\xbb\xbf" + CFG_ON.replace("\n", "\r\n").encode()},
        True,
    ),
}


@pytest.mark.parametrize("case", PRECEDENCE)
def test_follows_the_precedence_of_each_tool(tmp_path, case):
    files, expected = PRECEDENCE[case]
    assert OldSite(read(tmp_path, files), Settings()).catches_up(str(tmp_path / "dag.py")) is expected


@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("airflow.cfg", "[core]\nx = False\n[scheduler]\ny = 1\ncatchup_by_default =  False\n", "False"),
        (".env", f"A=False\n\n# why\nexport {CATCHUP}='False'\n", "False"),
        ("compose.yaml", "# é\n" + environment("'false'  # é"), "'false'"),
        ("Dockerfile", f"ENV A=1 \\\n  {CATCHUP}=False\n", "False"),
        ("pyproject.toml", '[project]\ndependencies = [\n  "é", "apache-airflow<3",\n]', "apache-airflow<3"),
        ("requirements.txt", "pandas\n  apache-airflow==2.9.3  # ours\n", "apache-airflow==2.9.3"),
    ],
)
def test_knows_where_each_value_is_written(tmp_path, name, text, written):
    file = read(tmp_path, {name: text}).files[str(tmp_path / name)]
    [found] = (*file.settings, *file.pins)
    assert Positions(text).offsets(found.span) == (text.rindex(written), text.rindex(written) + len(written))


def test_keeps_no_secret_of_an_env_file(tmp_path):
    file = read(tmp_path, {".env": "PASSWORD=hunter2\nURL=postgres://u:p@10.0.0.1/db\nKEY=a1.2b\nON=true"})
    assert file.files[str(tmp_path / ".env")].variables == {
        "PASSWORD": None,
        "URL": None,
        "KEY": None,
        "ON": "true",
    }


def test_equal_files_that_disagree_are_disputed(tmp_path):
    assert setting(tmp_path, {"a.env": f"{CATCHUP}=True", "b.env": f"{CATCHUP}=False"}).disputed


@pytest.mark.parametrize(
    ("name", "text", "target"),
    [
        ("requirements.txt", "apache-airflow[celery, cncf.kubernetes]==3.1.2", "3.1"),
        ("requirements/base.in", "apache_airflow >= 3, < 4", "3.0"),
        ("requirements.txt", "apache-airflow<3.3,>=3.1", "3.1"),
        ("requirements.txt", "apache-airflow-core~=3.2.0", "3.2"),
        ("requirements.txt", "apache-airflow>=2.7,!=3.0.0,<=3.1", "3.1"),
        ("requirements.txt", "# apache-airflow==3.0.1\napache-airflow-providers-ssh==3.1.0", TARGETS[-1]),
        ("pyproject.toml", 'dependencies = ["requests", "apache-airflow (>=3.1,<4)"]', "3.1"),
        ("pyproject.toml", 'apache-airflow = {extras = ["google"], version = "^3.1"}', "3.1"),
        ("Pipfile", '"apache-airflow" = "==3.0.6"', "3.0"),
        ("setup.py", 'setup(install_requires=["apache-airflow==3.2.*"])', "3.2"),
        ("environment.yml", "dependencies:\n  - apache-airflow=3.1", "3.1"),
        ("Dockerfile", "FROM apache/airflow:slim-3.0.6-python3.12", "3.0"),
        ("Dockerfile", "ARG AIRFLOW_VERSION=3.1.0\nFROM apache/airflow:${AIRFLOW_VERSION}", "3.1"),
        ("Dockerfile", "FROM python:3.10\nRUN pip install \\\n  apache-airflow==3.2.1", "3.2"),
        ("Dockerfile", "FROM astrocrpublic.azurecr.io/runtime:3.1-2", "3.1"),
        ("Dockerfile", "FROM quay.io/astronomer/astro-runtime:3.0.4", TARGETS[-1]),
        ("compose.yaml", "image: ${AIRFLOW_IMAGE_NAME:-apache/airflow:3.0.2}", "3.0"),
        ("compose.yaml", "min_airflow_version=3.0.0", TARGETS[-1]),
        ("values.yaml", 'defaultAirflowTag: "3.1.3"', "3.1"),
        ("composer.tf", 'image_version = "composer-3-airflow-3.1.0-build.2"', "3.1"),
        ("composer.tf", 'image_version = "composer-3-airflow-2.10.5"', TARGETS[-1]),
        ("requirements.txt", f'--constraint "{CONSTRAINTS}-3.1.2/constraints-3.11.txt"', "3.1"),
        ("Dockerfile", f"ARG V=3.0.6\nRUN pip install apache-airflow -c {CONSTRAINTS}-${{V}}/c.txt", "3.0"),
        ("values.yaml", "images:\n  airflow:\n    repository: ours\n    tag: 3.2.1-build7", "3.2"),
        ("values.yaml", "airflow:\n  image:\n    tag: 3.0.6-python3.12", "3.0"),
        ("setup.cfg", "[options]\ninstall_requires =\n  requests\n  apache-airflow~=3.1.0", "3.1"),
        ("pyproject.toml", '[tool.poetry.dependencies]\napache-airflow = "~3.2"', "3.2"),
        ("notes.txt", "apache-airflow==3.0.6", TARGETS[-1]),
        ("mwaa.tf", 'airflow_version = "3.0.6"', "3.0"),
    ],
)
def test_reads_the_target(tmp_path, name, text, target):
    assert Pins(read(tmp_path, {name: text})).target == target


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
    site = OldSite(read(tmp_path, files), Settings())
    found = site.setting("catchup_by_default", str(tmp_path / dag_file))
    assert (found.value, found.disputed) == expected


@pytest.mark.parametrize(
    ("files", "target", "majors"),
    [
        ({"requirements.txt": "-r deps/base.txt", "deps/base.txt": "apache-airflow==3.1.0"}, "3.1", {3}),
        ({"requirements.txt": "apache-airflow>=3.0", "Dockerfile": "FROM apache/airflow:3.2.1"}, "3.2", {3}),
        ({"requirements.txt": "apache-airflow>=2.7"}, TARGETS[-1], set()),
        ({"requirements.txt": "apache-airflow>=2.7,<3"}, TARGETS[-1], {2}),
        (
            {"requirements.txt": "apache-airflow==3.1.0", "tests/requirements.txt": "apache-airflow<3"},
            "3.1",
            {3},
        ),
        ({".env": "TAG=3.0.6", "compose.yaml": compose("image: apache/airflow:${TAG:-2.9.3}")}, "3.0", {3}),
        ({"Dockerfile": "FROM quay.io/astronomer/astro-runtime:12.1.0"}, TARGETS[-1], {2}),
    ],
)
def test_weighs_the_pins_of_several_files(tmp_path, files, target, majors):
    pins = Pins(read(tmp_path, files))
    assert (pins.target, pins.majors()) == (target, majors)


@pytest.mark.parametrize(
    ("pin", "named"),
    [("==3.19.1", "3.19"), (">=4.0.2", "4.0"), (">=3.1", None), (f"=={TARGETS[-1]}.9", None)],
)
def test_says_when_the_pin_is_newer_than_any_target(tmp_path, pin, named):
    write_files(tmp_path, {"requirements.txt": f"apache-airflow{pin}\n", "dag.py": "x = 1\n"})
    said = invoke(tmp_path, "check", ".").output

    assert re.findall(r"pins Airflow ([\d.]+), and the newest", said) == ([named] if named else [])

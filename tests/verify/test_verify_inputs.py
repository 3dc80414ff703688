"""The parts of `verify` that need no Airflow: what it copies, installs and reads."""

import base64
import codecs
import re
import string
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from codemods.cli.verify import verify
from codemods.verify import declarations
from codemods.verify.copies import copy_earlier_state, copy_project
from codemods.verify.dependencies import airflow_pins, for_airflow_3, old_release, recipe_on_2, recipe_on_3
from codemods.verify.differences import Difference
from codemods.verify.import_errors import missing_package
from codemods.verify.layout import Tree
from codemods.verify.masking import Mask
from codemods.verify.providers import imported_providers
from codemods.verify.secrets_files import read_variables
from codemods.verify.unsteady import explains

PROVIDER = "apache-airflow-providers-"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_help_warns_that_the_code_is_run():
    assert "runs your code" in CliRunner().invoke(verify, ["--help"]).output


def test_the_command_loads_without_its_machinery():
    script = "import sys, codemods.cli.verify; print([m for m in sys.modules if 'verify.' in m or m == 'uv'])"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout

    assert loaded.strip() == "[]"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--conf", "{oops"], "not JSON"),
        (["--conf", "[1]"], "JSON object"),
        (["--variables", "list.json"], "one JSON object"),
        (["--connections", "dags/job.py"], "as JSON"),
        (["--before", "no-such-thing"], "neither a folder nor a git ref"),
        (["--stand-in", "no name"], "not the dotted name"),
        (["--stand-in", "db.tables=[oops"], "not JSON"),
        (["--target", "2.11"], "Airflow 3"),
    ],
)
def test_bad_input_is_named(tmp_path, monkeypatch, arguments, complaint):
    write(tmp_path, {"dags/job.py": "import airflow\n", "list.json": "[]"})
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(verify, ["dags", *arguments], catch_exceptions=False)

    assert result.exit_code == 2
    assert complaint in result.stderr


def test_providers_are_found_in_imports_and_decorators_only(tmp_path):
    job = """
'''See airflow.providers.amazon.'''
from airflow.providers.apache import hive
def load():
    import airflow.providers.postgres.hooks.postgres
@task.docker(image="x")
def pack(): ...
"""
    write(tmp_path, {"job.py": job, "broken.py": "airflow (", "tests/a.py": "import airflow.providers.ssh"})

    assert imported_providers(Tree(tmp_path)) == {
        PROVIDER + name for name in ("apache-hive", "postgres", "docker")
    }
    assert PROVIDER + "ssh" in imported_providers(Tree(tmp_path, (Path("tests/a.py"),)))


def declared_in(folder, files):
    write(folder, {"dags/job.py": "", **files})
    return declarations.find(Tree(folder))


def test_a_requirements_file_pins_providers_on_airflow_2_only(tmp_path):
    shared = f"""
-c https://example.invalid/constraints-2.7.3.txt
-e .
apache-airflow[statsd,gcp]==2.7.3  # the old site
{PROVIDER}google==10.1.0 \\
    --hash=sha256:00
-r more/extra.txt
"""
    declared = declared_in(
        tmp_path, {"requirements.txt": shared, "more/extra.txt": "arrow==1.3\n-r ../requirements.txt"}
    )
    imported = [PROVIDER + name for name in ("postgres", "smtp")]

    old = recipe_on_2(old_release(airflow_pins(declared)), declared, imported)
    new = recipe_on_3("3.4", for_airflow_3(declared), imported, None)

    assert (old.release, old.extras, old.wanted) == (
        "2.7.3",
        ("statsd",),
        (f"{PROVIDER}google==10.1.0", "arrow==1.3"),
    )
    assert new.wanted == (f"{PROVIDER}google", "arrow==1.3")
    assert new.providers == (f"{PROVIDER}google", f"{PROVIDER}postgres")
    assert f"{PROVIDER}postgres<6" in recipe_on_2("2.11.2", declared, imported).wanted


LOCK = (
    '[[package]]\nname = "apache-airflow"\nversion = "2.8.1"\n[[package]]\nname = "Six"\nversion = "1.15.0"\n'
)


@pytest.mark.parametrize(
    ("files", "release", "python"),
    [
        (
            {"requirements.txt": "\ufeffapache-airflow~=2.9.0\r\nsix\r\n", ".python-version": "3.10.4\n"},
            "2.9.3",
            "3.10",
        ),
        (
            {"requirements.in": "apache-airflow\nsix", "requirements.txt": "apache-airflow==2.6.3\nidna==3"},
            "2.6.3",
            None,
        ),
        (
            {"requirements/prod.txt": "six\napache-airflow<2.10", "requirements/dev.txt": "pytest"},
            "2.9.3",
            None,
        ),
        (
            {"requirements.txt": "six\napache-airflow", "Dockerfile": "FROM apache/airflow:2.9.1-python3.12"},
            "2.11.2",
            "3.12",
        ),
        ({".github/requirements.txt": "apache-airflow==2.10.2\nsix"}, "2.10.2", None),
        (
            {
                "pyproject.toml": '[project]\nrequires-python = "==3.9.*"\n'
                'dependencies = ["apache-airflow", "six"]',
                "uv.lock": LOCK,
            },
            "2.8.1",
            "3.9",
        ),
        (
            {
                "pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.10"\nsix = "^1.15"\n'
                'apache-airflow = {version = "^2.5"}',
                "poetry.lock": LOCK,
            },
            "2.8.1",
            "3.10",
        ),
        (
            {
                "Pipfile": '[dev-packages]\napache-airflow = "==2.5.3"\nsix = "*"\n'
                '[requires]\npython_version = "3.9"'
            },
            "2.5.3",
            "3.9",
        ),
        ({"setup.py": 'setup(install_requires=["six", "apache-airflow==2.2.5"])'}, None, None),
    ],
)
def test_finds_what_the_project_declares(tmp_path, files, release, python):
    declared = declared_in(tmp_path, files)

    assert {each.name for each in declared.direct} == {"apache-airflow", "six"}
    assert old_release(airflow_pins(declared)) == release
    assert not python or recipe_on_2(release, declared, []).pythons[0] == python


@pytest.mark.parametrize(
    ("before", "after", "again", "is_explained"),
    [
        ("load 10:00:01.5", "load 10:00:03.25", "load 10:00:07.1", True),
        ("load 2024-03-04 10:00:01", "load 2024-03-05 10:00:03", "load 2024-03-04 10:00:07", False),
        ("a/x1f3", "a/9bc2 --force", "a/77de", False),
    ],
)
def test_a_changing_part_excuses_only_itself(before, after, again, is_explained):
    between_sides, between_loads = (
        Difference("rendered", before, after),
        Difference("rendered", before, again),
    )

    assert explains(between_sides, between_loads, None) == is_explained


ALPHABET = string.ascii_lowercase + string.digits
SECRET = "Zq-9f8e7d/kx"


@pytest.mark.parametrize(
    "form",
    [
        SECRET[::-1],
        SECRET.encode().hex(" "),
        codecs.encode(SECRET, "rot13"),
        base64.b32encode(SECRET.encode()).decode(),
        list(SECRET),
        list(SECRET.encode()),
    ],
)
def test_nothing_of_a_value_shows_whatever_its_form(form):
    short_words = {*map(str, range(256)), *(a + b for a in ALPHABET for b in ["", *ALPHABET])}
    mask = Mask({"AIRFLOW_VAR_KEY": SECRET}, {}, {}, lambda: {"load", *short_words})

    shown = mask.value({"load": form}, ["AIRFLOW_VAR_KEY"])

    assert re.sub(r"<[^>]*variable key[^>]*>|=", "", shown["load"]) == ""


def test_variables_are_read_as_airflow_exports_them(tmp_path):
    write(tmp_path, {"v.json": '{"a": "text", "b": {"k": 1}, "c": {"value": 5, "description": "five"}}'})

    assert read_variables(tmp_path / "v.json") == {
        "AIRFLOW_VAR_A": "text",
        "AIRFLOW_VAR_B": '{"k": 1}',
        "AIRFLOW_VAR_C": "5",
    }


def test_nothing_written_in_a_copy_reaches_the_original(tmp_path):
    original = {"project/dags/job.py": "job", "library/util.py": "util", "project/env/pyvenv.cfg": ""}
    write(tmp_path / "source", original)
    project, copy = tmp_path / "source/project", tmp_path / "scratch/after/project"
    (project / "inside.py").symlink_to(project / "dags/job.py")
    (project / "outside").symlink_to(tmp_path / "source/library")
    (project / "dangling").symlink_to("nowhere")
    (project / "loop").symlink_to(".")
    copy_project(project, copy)
    for name in ("inside.py", "outside/util.py"):
        (copy / name).write_text("rewritten")

    assert (copy / "dags/job.py").read_text() == "rewritten"
    assert not (copy / "env").exists()
    assert {name: (tmp_path / "source" / name).read_text() for name in original} == original


@pytest.mark.parametrize(
    ("before", "plugin"), [("backup/dags", "old plugin"), ("dags_as_they_were", "current plugin")]
)
def test_an_earlier_folder_takes_the_place_of_the_named_one(tmp_path, before, plugin):
    write(tmp_path / "project", {"dags/new.py": "new", "plugins/p.py": "current plugin"})
    write(tmp_path, {f"{before}/old.py": "old", "backup/plugins/p.py": "old plugin"})
    copy = tmp_path / "scratch/before/project"
    copy_earlier_state(str(tmp_path / before), tmp_path / "project", Path("dags"), copy, tmp_path / "project")

    assert contents(copy) == {"dags/old.py": "old", "plugins/p.py": plugin}


@pytest.mark.parametrize(
    ("selected", "folders"),
    [(".", ["a/dags", "b/dags"]), ("a/dags/team/job.py", ["a/dags"]), ("flows/job.py", ["flows"])],
)
def test_dags_folders_are_found_around_and_within_the_path(tmp_path, selected, folders):
    write(
        tmp_path,
        dict.fromkeys(["a/dags/team/job.py", "b/dags/dags/x.py", "tests/dags/x.py", "flows/job.py"], ""),
    )

    assert Tree(tmp_path, (Path(selected),)).dags_folders() == list(map(Path, folders))


@pytest.mark.parametrize(
    ("module", "is_missing_package"),
    [
        ("pandas", True),
        ("google.cloud", True),
        ("airflow.providers.google", True),
        ("airflow.providers.apache", True),
        ("airflow.providers.postgres.operators", False),
        ("airflow.operators.dummy", False),
        ("helpers", False),
    ],
)
def test_a_removed_module_is_not_excused_as_a_missing_package(tmp_path, module, is_missing_package):
    write(tmp_path, {"dags/helpers.py": ""})
    error = f"Traceback (most recent call last):\n  File ...\nModuleNotFoundError: No module named '{module}'"

    assert bool(missing_package(error, Tree(tmp_path), "3")) == is_missing_package

"""The parts of `verify` that need no Airflow: what it copies, installs and reads."""

import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from codemods.cli.verify import verify
from codemods.verify.copies import copy_earlier_state, copy_project
from codemods.verify.dependencies import requirements_for
from codemods.verify.import_errors import missing_package
from codemods.verify.layout import Tree
from codemods.verify.providers import imported_providers
from codemods.verify.secrets_files import read_variables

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


def test_a_requirements_file_pins_providers_on_airflow_2_only(tmp_path):
    shared = f"""
-c constraints-2.7.3.txt
-e .
apache-airflow[statsd]==2.7.3  # the old site
{PROVIDER}google==10.1.0 \\
    --hash=sha256:00
-r more/extra.txt
"""
    write(
        tmp_path,
        {"shared.txt": shared, "more/extra.txt": "arrow==1.3\n-r ../shared.txt", "new.txt": "attrs>22"},
    )
    imported = [PROVIDER + name for name in ("google", "postgres", "smtp")]
    files = [tmp_path / "shared.txt"]

    assert set(requirements_for("2.11", imported, files, [])) == {
        "apache-airflow[statsd]",
        "arrow==1.3",
        f"{PROVIDER}google==10.1.0",
        f"{PROVIDER}postgres<6",
        "pyarrow<18",
        "setuptools<81",
    }
    assert set(requirements_for("3.3", imported, files, [tmp_path / "new.txt"])) == {
        "apache-airflow[statsd]",
        "arrow==1.3",
        "attrs>22",
        f"{PROVIDER}google",
        f"{PROVIDER}postgres",
    }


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
    copy_earlier_state(str(tmp_path / before), tmp_path / "project", Path("dags"), copy)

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

    assert missing_package(error, Tree(tmp_path)) == (module if is_missing_package else None)

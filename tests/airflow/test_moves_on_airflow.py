"""Check the move tables against real Airflow, by other means than the script that generates them."""

import json
import os
import subprocess

import pytest

from codemods.airflow import TARGETS, table
from codemods.airflow.moves import NOTHING, is_operator, lookup, removed_arguments
from codemods.verify.environments import airflow_python

pytestmark = pytest.mark.airflow

# Each path is imported as a user would import it. A module warns only once, so a path that is expected
# to warn gets a process of its own.
IMPORTER = """
import json, os, sys, warnings
import airflow

def attempt(path):
    parent, _, last = path.rpartition(".")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            exec(compile(f"from {parent} import {last}", "<user>", "exec"), {})
        except Exception as error:
            while error is not None:
                name = error.name if isinstance(error, ModuleNotFoundError) else None
                if name and (name.startswith("airflow.providers.") or not name.startswith("airflow.")):
                    return "needs a package"
                error = error.__cause__ or error.__context__
            return "fails"
    shown = [warning.category for warning in caught if warning.filename == "<user>"]
    return "warns" if any(category is not UserWarning for category in shown) else "works"

def attempt_alone(path):
    reader, writer = os.pipe()
    if os.fork() == 0:
        os.write(writer, attempt(path).encode())
        os._exit(0)
    os.close(writer)
    os.wait()
    with open(reader) as pipe:
        return pipe.read()

request = json.load(sys.stdin)
answer = {path: (attempt_alone if request["alone"] else attempt)(path) for path in request["paths"]}
"""

INSPECTOR = """
import importlib, inspect, json, sys
from airflow.sdk import BaseOperator

answer = {}
for path in json.load(sys.stdin):
    parent, _, last = path.rpartition(".")
    cls = getattr(importlib.import_module(parent), last)
    constructors = [vars(base)["__init__"] for base in cls.__mro__ if issubclass(base, BaseOperator)
                    and "__init__" in vars(base)]
    keywords = [name for constructor in constructors for name in inspect.signature(constructor).parameters]
    answer[path] = [issubclass(cls, BaseOperator), keywords]
"""

SAVE_ANSWER = "\njson.dump(answer, open('answer.json', 'w'))"
RUNS_ON_IMPORT = ("airflow.example_dags", "airflow.migrations", "airflow.www.gunicorn_config")


@pytest.fixture
def run_on(tmp_path):
    def run(target, script, request):
        environment = {key: value for key, value in os.environ.items() if not key.startswith("AIRFLOW")}
        result = subprocess.run(
            [airflow_python(target), "-I", "-c", script + SAVE_ANSWER],
            input=json.dumps(request),
            env=environment | {"AIRFLOW_HOME": str(tmp_path)},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stderr
        return json.loads((tmp_path / "answer.json").read_text())

    return run


@pytest.fixture
def statuses_on(run_on):
    def statuses(target, paths, alone=False):
        """What importing each path does, less those that need a package that is not installed."""
        answer = run_on(target, IMPORTER, {"paths": sorted(paths), "alone": alone})
        return {path: status for path, status in answer.items() if status != "needs a package"}

    return statuses


def is_installed(path):
    is_other_provider = path.startswith("airflow.providers.") and ".standard" not in path
    return not is_other_provider and not path.startswith(RUNS_ON_IMPORT)


def moves_on(target):
    moves = (lookup(row[0], target) for row in table.rows("names") if is_installed(row[0]))
    return [move for move in moves if move]


@pytest.mark.parametrize("target", TARGETS)
def test_every_new_path_and_home_imports_without_a_warning(target, statuses_on):
    homes = {row[1 + TARGETS.index(target)] for row in table.rows("homes")} - {NOTHING}
    news = {move.new for move in moves_on(target) if move.new}
    statuses = statuses_on(target, filter(is_installed, homes | news))
    assert len(statuses) > 300
    assert {path: status for path, status in statuses.items() if status != "works"} == {}


@pytest.mark.parametrize("target", TARGETS[1:])
def test_every_new_path_for_2_11_imports_on_3(target, statuses_on):
    statuses = statuses_on(
        target, {move.new for move in moves_on("2.11") if move.new and is_installed(move.new)}
    )
    assert len(statuses) > 100
    assert [path for path, status in statuses.items() if status == "fails"] == []


@pytest.mark.parametrize("target", TARGETS)
def test_every_status_is_true(target, statuses_on):
    # On 2.11, "fails" with no replacement says that a name is gone for good, which 3.3's rows also say.
    moves = {m.old: m for m in moves_on(target) if target != "2.11" or m.new or m.status != "fails"}
    seen = statuses_on(target, moves)
    # A module that only forwards is said to warn, though it is its names that do.
    unwarned = [path for path, status in seen.items() if (moves[path].status, status) == ("warns", "works")]
    forwarders = {path for path in unwarned if moves[path].is_module}
    seen |= statuses_on(target, set(unwarned) - forwarders, alone=True)
    assert len(seen) > 500
    assert {
        path: (moves[path].status, status)
        for path, status in seen.items()
        if moves[path].status != status and path not in forwarders
    } == {}


@pytest.mark.parametrize("target", TARGETS[1:])
def test_a_known_path_with_no_move_imports_without_a_warning(target, statuses_on):
    paths = [row[0] for row in table.rows("names") if is_installed(row[0]) and not lookup(row[0], target)]
    statuses = statuses_on(target, paths)
    assert len(statuses) > 500
    assert {path: status for path, status in statuses.items() if status != "works"} == {}


def test_operators_and_their_removed_arguments(run_on):
    surviving = ("airflow.sdk.Base", "airflow.providers.standard.")
    names = [row[0] for row in table.rows("classes") if row[0].startswith(surviving)]
    inspected = run_on(TARGETS[-1], INSPECTOR, [name for name in names if not lookup(name, TARGETS[-1])])
    assert sum(bool(removed_arguments(name)) for name in inspected) > 10
    for name, (derives_from_base_operator, keywords) in inspected.items():
        assert is_operator(name) is derives_from_base_operator, name
        assert set(removed_arguments(name)).isdisjoint(keywords), name

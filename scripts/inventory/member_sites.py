"""Ask a real site of each version what its objects have."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from codemods.airflow import TARGETS, table
from codemods.airflow.moves import canonical, home, lookup
from inventory import member_probe, member_source
from inventory.live_site import live_site, wait_for
from inventory.member_source import Members
from inventory.paths import STANDARD, is_within, leaf, parent

# The classes that DAGs, plugins and tests hold or extend.
_PACKAGES = (
    *(STANDARD, "airflow.secrets", "airflow.timetables", "airflow.triggers.base"),
    *("airflow.task.priority_strategy", "airflow.sdk.bases.decorator.DecoratedOperator"),
)
_MODULES = ("airflow.sdk", "airflow.models")
# `fix` leaves these two in airflow.models wherever they are used as rows.
_MODELS = {"airflow.sdk.Connection": "airflow.models.Connection"}
_MODELS |= {"airflow.sdk.Variable": "airflow.models.Variable"}
# The old path of each leads to the scheduler's own class, or to an empty one.
_ON_AIRFLOW_3 = {
    "airflow.models.MappedOperator": "airflow.sdk.definitions.mappedoperator.MappedOperator",
    "airflow.sdk.AssetOrTimeSchedule": "airflow.timetables.assets.AssetOrTimeSchedule",
}
_LIBRARIES = ("sqlalchemy.engine.Engine", "sqlalchemy.engine.Connection", "sqlalchemy.orm.Session")
# A connection from the environment would arrive as another class than one from the database.
_ADD_CONNECTION = "connections add probe --conn-type http"
# What alerts read off `ti`.
_FIELDS = """dag_id end_date hostname log_url map_index mark_success_url max_tries run_id start_date state
    task task_id try_number"""


class Described(NamedTuple):
    members: dict[str, Members]
    bases: dict[str, list[str]]  # of each class, nearest first
    in_dag_callback: dict[str, str]  # each field of `ti`: "set", "empty" or "gone"


def _paths(version: str) -> dict[str, str]:
    """For each class, the path that it is imported by once `fix` has run."""
    names = (row[0] for row in table.rows("classes") if not leaf(row[0]).startswith("_"))
    kinds = [name for name in names if parent(name) in _MODULES or is_within(name, *_PACKAGES)]
    kinds.remove("airflow.sdk.Context")  # a dict, whose keys `context_keys.py` has
    on_2 = {canonical(path): path for path, *_ in table.rows("names") if _is_core_on_2(path)}
    paths = {}
    for kind in kinds:
        old = on_2.get(kind) or home(kind, TARGETS[0])
        move = lookup(old, version) if version != TARGETS[0] else None
        paths[kind] = move.new + old[len(move.old) :] if move and move.new else old
    if version != TARGETS[0]:
        paths |= _ON_AIRFLOW_3
    return {**paths, **_MODELS, **{name: name for name in _LIBRARIES}}


def _is_core_on_2(path: str) -> bool:
    """Whether it is an operator's path in Airflow 2's own package, which needs no standard provider."""
    move = lookup(path, TARGETS[0])
    is_moved = bool(move and move.status == "works" and move.new and is_within(move.new, STANDARD))
    return is_moved and not is_within(path, "airflow.providers")


def describe(version: str) -> Described:
    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder)
        (site / "dags").mkdir()
        for module in (member_probe, member_source):
            shutil.copy(str(module.__file__), site / "dags")
        (site / "wanted.json").write_text(json.dumps(_paths(version)))
        (site / "fields.json").write_text(json.dumps(_FIELDS.split()))
        files = {name: site / f"{name}.json" for name in member_probe.ANSWERS}
        with live_site(version, site, {"PROBE_FOLDER": folder}, setup=[_ADD_CONNECTION]):
            wait_for(lambda: all(map(Path.exists, files.values())), f"the probe on Airflow {version}")
        answers = {name: json.loads(file.read_text()) for name, file in files.items()}
    in_dag_callback = answers.pop("callback")
    members = {kind: each for answer in answers.values() for kind, each in answer["members"].items()}
    return Described(members, answers["classes"]["bases"], in_dag_callback)

# mypy: disable-error-code="import-not-found"
"""Find and import DAG files the way Airflow does."""

from __future__ import annotations

import os
import sys
import warnings
from typing import Any, TypedDict

from airflow import settings
from airflow.utils.file import list_py_file_paths

from . import compat, supervisor, values


class Location(TypedDict):
    root: str
    dags: str
    plugins: str
    import_paths: list[str]


def find_dag_files(folder: str) -> list[str]:
    return sorted(list_py_file_paths(folder))


def load_files(location: Location, files: list[str]) -> Any:
    """A DagBag with the DAGs of these files."""
    _enter(location)
    bag = compat.dagbag.DagBag(dag_folder=location["dags"], collect_dags=False)
    with warnings.catch_warnings(), supervisor.supervised():
        warnings.simplefilter("always")
        for file in files:
            bag.process_file(file, safe_mode=False)
    for dag in bag.dags.values():
        if compat.AIRFLOW_3:
            dag.relative_fileloc = os.path.relpath(dag.fileloc, location["dags"])
        for owner in (dag, *dag.tasks):
            _steady_start_date(owner)
    return bag


def _enter(location: Location) -> None:
    settings.DAGS_FOLDER = location["dags"]
    settings.PLUGINS_FOLDER = os.environ["AIRFLOW__CORE__PLUGINS_FOLDER"] = location["plugins"]
    os.environ["AIRFLOW__CORE__DAGS_FOLDER"] = location["dags"]
    sys.path += [location["dags"], location["plugins"], *location["import_paths"]]
    os.chdir(location["root"])
    values.folder_labels[location["root"]] = "<project>"


def _steady_start_date(owner: Any) -> None:
    """A start date with microseconds was read from the clock. Its midnight is the same on both sides."""
    start = owner.start_date
    if start and start.microsecond:
        owner.start_date = start.replace(hour=0, minute=0, second=0, microsecond=0)

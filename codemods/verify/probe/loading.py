# mypy: disable-error-code="import-not-found"
"""Find and import DAG files the way Airflow does."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from airflow import settings
from sqlalchemy import event

from . import compat, project, supervisor
from .project import Location


def find_dag_files(folder: str) -> list[str]:
    if compat.RELEASE < (3, 4):
        return sorted(importlib.import_module("airflow.utils.file").list_py_file_paths(folder))
    bag = compat.dagbag.DagBag(dag_folder=folder, collect_dags=False)
    found = (Path(repr(each)) for _, each in bag._find_definitions(Path(folder), safe_mode=True))
    # A definition may lie within a zip file.
    return sorted({str(next(filter(Path.is_file, (each, *each.parents)))) for each in found})


def load_files(location: Location, files: list[str]) -> Any:
    """A DagBag with the DAGs of these files."""
    bag = compat.dagbag.DagBag(dag_folder=location["dags"], collect_dags=False)
    with warnings.catch_warnings(), supervisor.supervised(), _without_database():
        warnings.simplefilter("always")
        for file in files:
            bag.process_file(file, safe_mode=False)
    for dag in bag.dags.values():
        if compat.AIRFLOW_3:
            dag.relative_fileloc = os.path.relpath(dag.fileloc, location["dags"])
        project.steady_start_dates(dag)
    return bag


def enter(location: Location) -> None:
    settings.DAGS_FOLDER = os.environ["AIRFLOW__CORE__DAGS_FOLDER"] = location["dags"]
    settings.PLUGINS_FOLDER = os.environ["AIRFLOW__CORE__PLUGINS_FOLDER"] = location["plugins"]
    sys.path += [location["dags"], location["plugins"]]
    project.enter(location)
    os.chdir(location["root"])


@contextlib.contextmanager
def _without_database() -> Iterator[None]:
    """Airflow 3's DAG processor gives a file no database. The API that stands in has a thread of its own."""

    def refuse(*_: Any) -> None:
        if compat.AIRFLOW_3 and any(project.runs_in(frame) for frame, _ in traceback.walk_stack(None)):
            raise RuntimeError("Direct database access via the ORM is not allowed in Airflow 3")

    event.listen(settings.engine, "before_cursor_execute", refuse)
    try:
        yield
    finally:
        event.remove(settings.engine, "before_cursor_execute", refuse)

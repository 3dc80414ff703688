# mypy: disable-error-code="import-not-found"
"""Things that each Airflow release keeps in another place."""

from __future__ import annotations

import importlib
from typing import Any

import airflow

from .values import class_names

VERSION: str = airflow.__version__
RELEASE = tuple(int(part) for part in VERSION.split(".")[:2])
AIRFLOW_3 = RELEASE >= (3, 0)

dagbag: Any = importlib.import_module(
    "airflow.dag_processing.dagbag" if RELEASE >= (3, 2) else "airflow.models.dagbag"
)
_serialization: Any = importlib.import_module("airflow.serialization.serialized_objects")
serializer = _serialization.DagSerialization if RELEASE >= (3, 2) else _serialization.SerializedDAG


def as_the_scheduler_sees(dag: Any) -> Any:
    return serializer.from_dict(serializer.to_dict(dag))


def is_mapped(task: Any) -> bool:
    return "MappedOperator" in class_names(task)

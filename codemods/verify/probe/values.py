"""Turn any value into JSON that is equal on both sides when the values mean the same."""

from __future__ import annotations

import dataclasses
import enum
import math
import os
import re
import sys
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta, timezone
from typing import Any

from .compat import class_names

MAX_DEPTH = 25
ADDRESS = re.compile(r" at 0x[0-9a-f]+")
DAG_MODULE = re.compile(r"unusual_prefix_[0-9a-f]+_")

# Paths whose names differ between the sides, and what to call them.
folder_labels = {os.environ["AIRFLOW_HOME"]: "<airflow home>", sys.executable: "<python>"}


def plain(value: Any, depth: int = 0) -> Any:
    kinds = class_names(value)
    if isinstance(value, enum.Enum):
        return plain(value.value, depth)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, (bool, int, float)):
        return value
    if isinstance(value, datetime):
        return moment(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return str(timedelta(seconds=value.total_seconds()))
    if "ArgNotSet" in kinds:
        return None
    if "XComArg" in kinds:
        return output_label(value)
    if "Dataset" in kinds or "Asset" in kinds:
        return value.uri
    if "DatasetAlias" in kinds or "AssetAlias" in kinds:
        return f"alias {value.name}"
    if isinstance(value, (str, os.PathLike, bytes)) or "Undefined" in kinds:
        return portable_text(str(value))
    if depth < MAX_DEPTH:
        return _plain_container(value, depth + 1)
    return "<nested too deeply>"


def _plain_container(value: Any, depth: int) -> Any:
    if isinstance(value, Mapping):
        items = ((key, item) for key, item in value.items() if not _is_own_setting(key, item))
        return {str(plain(key)): plain(item, depth) for key, item in items}
    if isinstance(value, (set, frozenset)):
        return sorted((plain(item, depth) for item in value), key=repr)
    if isinstance(value, Sequence):
        return [plain(item, depth) for item in value]
    if callable(value):
        return f"<{getattr(value, '__name__', type(value).__name__)}>"
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name), depth) for field in dataclasses.fields(value)}
    if hasattr(type(value), "openapi_types"):  # A Kubernetes model, which gains fields with each release.
        fields = {name: getattr(value, name) for name in value.openapi_types}
        for name in ("requests", "limits"):
            if quantities := fields.get(name):
                fields[name] = {key: str(quantity) for key, quantity in quantities.items()}  # 1 is "1".
        return plain({name: item for name, item in fields.items() if item is not None}, depth)
    if hasattr(type(value), "template_fields"):
        return plain({name: getattr(value, name, None) for name in value.template_fields}, depth)
    if type(value).__module__ in {"decimal", "uuid", "fractions", "numpy", "datetime"}:
        return str(value)
    return f"<{type(value).__name__}>"


def _is_own_setting(name: Any, value: Any) -> bool:
    """Whether an item of a copy of `os.environ` is one that each side is started with."""
    is_ours = isinstance(name, str) and (name.startswith("AIRFLOW__") or name in ("PATH", "PYTHONPATH"))
    return is_ours and isinstance(value, str) and os.environ.get(name) == value


def output_label(xcom_arg: Any) -> str:
    sources = (f"{task.task_id}.{key}" for task, key in xcom_arg.iter_references())
    return f"<xcom {', '.join(sources)}>"


def moment(value: datetime) -> str:
    if value.tzinfo is None:
        return value.isoformat()
    return datetime.fromtimestamp(value.timestamp(), timezone.utc).isoformat()


def portable_text(text: str) -> str:
    for folder, label in folder_labels.items():
        text = text.replace(folder, label)
    text = text.encode(errors="backslashreplace").decode()
    return DAG_MODULE.sub("", ADDRESS.sub("", text))


def describe_error(error: BaseException) -> str:
    return portable_text(f"{type(error).__name__}: {error}")

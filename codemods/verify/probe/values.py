"""Turn any value into JSON that is equal on both sides when the values mean the same."""

from __future__ import annotations

import dataclasses
import enum
import functools
import inspect
import logging
import math
import os
import re
import sys
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta, timezone, tzinfo
from types import FunctionType, MethodType, ModuleType
from typing import Any

from . import project

HOME = os.environ["AIRFLOW_HOME"]
MAX_DEPTH = 25
MAX_OBJECT_DEPTH = 3
ADDRESS = re.compile(r" at 0x[0-9a-f]+")
DAG_MODULE = re.compile(r"unusual_prefix_[0-9a-f]+_")
JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
CLASS = "<class>"  # The key that marks a mapping as an object's attributes.
OWN_SETTINGS = ("AIRFLOW_", "_AIRFLOW", "PYTHON", "OBJC_")
# What they hold is compared elsewhere, or is Airflow's own state.
NAMED_ONLY = ("DAG", "TaskGroup", "BaseOperator", "MappedOperator", "BaseHook", "DagRun", "TaskInstance")


@functools.lru_cache(maxsize=None)  # noqa: UP033
def _names_in_mro(kind: type) -> list[str]:
    return [base.__name__ for base in kind.__mro__]


def class_names(value: object) -> list[str]:
    """The names of a class, or of an object's class, and of its bases. Names outlast module moves."""
    return _names_in_mro(value if issubclass(type(value), type) else type(value))


def plain(value: Any, depth: int = 0, objects: int = 0) -> Any:
    if value is None or type(value) in (bool, int):
        return value
    if type(value) is str:
        return portable_text(value)
    if isinstance(value, (type, FunctionType, MethodType, ModuleType)):
        return f"<{value.__name__.strip('<>')}>"
    kinds = class_names(value)
    if isinstance(value, enum.Enum):
        return plain(value.value, depth)
    if isinstance(value, (int, float)):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, datetime):
        return moment(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return str(timedelta(seconds=value.total_seconds()))
    if isinstance(value, tzinfo):
        return str(getattr(value, "name", None) or value)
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
    if isinstance(value, re.Pattern):
        return plain(value.pattern)
    if depth < MAX_DEPTH:
        return _plain_container(value, depth + 1, objects)
    return "<nested too deeply>"


def plain_field(name: str, value: Any) -> Any:
    """Releases of the Kubernetes provider differ in when they turn `env_vars` into a list of V1EnvVar."""
    value = plain(value)
    if name == "env_vars" and isinstance(value, list) and all("name" in each for each in value):
        return {each["name"]: each.get("value", each.get("value_from")) for each in value}
    return value


def _plain_container(value: Any, depth: int, objects: int) -> Any:
    if isinstance(value, Mapping):
        items = ((key, item) for key, item in value.items() if not _is_own_setting(key, item))
        return {str(plain(key)): plain(item, depth, objects) for key, item in items}
    if isinstance(value, (set, frozenset)):
        return sorted((plain(item, depth, objects) for item in value), key=repr)
    if isinstance(value, Sequence):
        return [plain(item, depth, objects) for item in value]
    if hasattr(type(value), "openapi_types"):  # A Kubernetes model, which gains fields with each release.
        fields = {name: getattr(value, name) for name in value.openapi_types}
        for name in ("requests", "limits"):
            if quantities := fields.get(name):
                fields[name] = {key: str(quantity) for key, quantity in quantities.items()}  # 1 is "1".
        return plain({name: item for name, item in fields.items() if item is not None}, depth, objects)
    if type(value).__module__ in {"decimal", "uuid", "fractions", "numpy", "datetime"}:
        return str(value)
    if hasattr(value, "__wrapped__") and callable(value):
        return plain(value.__wrapped__, depth, objects)
    attributes = attributes_of(value) if objects < MAX_OBJECT_DEPTH else None
    name = type(value).__name__
    return {CLASS: name, **plain(attributes, depth, objects + 1)} if attributes else f"<{name}>"


def attributes_of(value: Any) -> dict[str, Any] | None:
    """What tells an object from another of its class."""
    if isinstance(value, functools.partial):
        return {"func": value.func, "args": value.args, "keywords": value.keywords}
    if isinstance(value, logging.Logger) or not set(NAMED_ONLY).isdisjoint(class_names(value)):
        return None
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    kind: type = type(value)
    if is_own_class(kind):
        slots = [each.name for each in getattr(type(value), "__attrs_attrs__", ())]
        return {**{name: getattr(value, name, None) for name in slots}, **getattr(value, "__dict__", {})}
    # A library's object is known by its arguments. Its defaults and workings change with its release.
    held = getattr(value, "__dict__", {})
    return {
        name: "<default>" if _is_default(held[name], default) else held[name]
        for name, default in parameters(kind).items()
        if name in held
    }


def _is_default(value: Any, default: Any) -> bool:
    is_the_librarys = isinstance(value, (FunctionType, MethodType)) and not project.holds(
        getattr(getattr(value, "__code__", None), "co_filename", None)
    )
    return is_the_librarys or value is default or (isinstance(value, (str, int, float)) and value == default)


@functools.lru_cache(maxsize=None)  # noqa: UP033
def parameters(kind: type) -> dict[str, Any]:
    """Those of the constructors of a class and its bases, with their defaults."""
    constructors = (vars(base).get("__init__") for base in reversed(kind.__mro__))
    signatures = (inspect.signature(each) for each in constructors if isinstance(each, FunctionType))
    return {name: each.default for signature in signatures for name, each in signature.parameters.items()}


@functools.lru_cache(maxsize=None)  # noqa: UP033
def is_own_class(kind: type) -> bool:
    methods = (each for each in vars(kind).values() if isinstance(each, FunctionType))
    module = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    return any(map(project.holds, [module.get("__file__"), *(each.__code__.co_filename for each in methods)]))


def _is_own_setting(name: Any, value: Any) -> bool:
    """Whether an item of a copy of `os.environ` is one that each side is started with."""
    is_ours = isinstance(name, str) and (name.startswith(OWN_SETTINGS) or name == "PATH")
    return is_ours and isinstance(value, str) and os.environ.get(name) == value


def output_label(xcom_arg: Any) -> str:
    sources = (f"{task.task_id}.{key}" for task, key in xcom_arg.iter_references())
    steps = "".join(f" through {plain(each)}" for each in getattr(xcom_arg, "callables", ()))
    return f"<xcom {', '.join(sources)}{steps}>"


def moment(value: datetime) -> str:
    if value.tzinfo is None or value.year < 2:
        return value.isoformat()
    return datetime.fromtimestamp(value.timestamp(), timezone.utc).isoformat()


def portable_text(text: str) -> str:
    """With a name for each path that differs between the sides."""
    if "/" in text:
        text = text.replace(project.root, "<project>") if project.root != os.devnull else text
        text = text.replace(HOME, "<airflow home>").replace(sys.executable, "<python>")
    text = text.encode(errors="backslashreplace").decode()
    return DAG_MODULE.sub("", ADDRESS.sub("", text))


def describe_error(error: BaseException) -> str:
    return portable_text(f"{type(error).__name__}: {error}")

# mypy: disable-error-code="import-not-found"
"""Do once, before forking, the work that every job would repeat."""

from __future__ import annotations

import contextlib
import importlib
import site
import sys
import warnings
from collections.abc import Iterable, Mapping
from types import FunctionType, ModuleType
from typing import Any

from airflow.models import import_all_models
from airflow.providers_manager import ProvidersManager
from sqlalchemy.orm import configure_mappers

from . import compat, supervisor


def warm_up() -> None:
    import_all_models()
    configure_mappers()
    decorators = importlib.import_module("airflow.sdk" if compat.AIRFLOW_3 else "airflow.decorators")
    decorators.task.python  # noqa: B018  Discovers the providers' decorators.
    ProvidersManager().extra_links_class_names  # noqa: B018


def installed_modules_since(known: set[str]) -> list[str]:
    """The modules that a job imported and that are safe to share with later jobs.

    That leaves out the project, and installed packages that build on Airflow: a team's own
    library may define DAGs or read variables as it is imported.
    """
    installed = tuple(site.getsitepackages())
    namespaces = {
        name: getattr(sys.modules[name], "__dict__", {}) for name in list(sys.modules) if name not in known
    }
    built_on_airflow = {_package(name) for name, namespace in namespaces.items() if _uses_airflow(namespace)}
    unsafe = built_on_airflow - {"airflow"}
    loaded = (name for name, each in namespaces.items() if str(each.get("__file__")).startswith(installed))
    return [name for name in loaded if _package(name) not in unsafe and "example_dags" not in name]


def _uses_airflow(namespace: Mapping[str, Any]) -> bool:
    for value in list(namespace.values()):
        # `type(value)` and not `isinstance`, which would wake lazy proxies.
        if issubclass(type(value), ModuleType):
            origin = object.__getattribute__(value, "__dict__").get("__name__")
        else:
            owner = value if issubclass(type(value), (type, FunctionType)) else type(value)
            origin = getattr(owner, "__module__", None)
        if _package(str(origin)) == "airflow":
            return True
    return False


def _package(module: str) -> str:
    return module.partition(".")[0]


def preload(modules: Iterable[str]) -> None:
    for name in modules:
        with warnings.catch_warnings(record=True) as caught, contextlib.suppress(Exception):
            warnings.simplefilter("always")
            importlib.import_module(name)
        if compat.AIRFLOW_3 and name.startswith("airflow.") and any(w.filename == __file__ for w in caught):
            sys.modules.pop(name, None)  # It warns whoever imports it, and each file should hear that.
        if name == supervisor.API_MODULE:
            supervisor.prepare_api()

# mypy: disable-error-code="import-not-found"
"""Do once, before forking, the work that every job would repeat."""

from __future__ import annotations

import contextlib
import importlib
import site
import sys
import warnings
from collections.abc import Iterable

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
    """The modules that a job imported from the environment, as opposed to the user's project."""
    installed = tuple(site.getsitepackages())
    return [
        name
        for name, module in list(sys.modules.items())
        if name not in known
        and "example_dags" not in name
        and str(getattr(module, "__dict__", {}).get("__file__")).startswith(installed)
    ]


def preload(modules: Iterable[str]) -> None:
    for name in modules:
        with warnings.catch_warnings(record=True) as caught, contextlib.suppress(Exception):
            warnings.simplefilter("always")
            importlib.import_module(name)
        if compat.AIRFLOW_3 and name.startswith("airflow.") and any(w.filename == __file__ for w in caught):
            sys.modules.pop(name, None)  # It warns whoever imports it, and each file should hear that.
        if name == supervisor.API_MODULE:
            supervisor.prepare_api()

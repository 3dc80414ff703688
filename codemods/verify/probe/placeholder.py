"""The value that takes the place of a missing module's objects, of a variable, or of a call's result."""

from __future__ import annotations

import importlib
import inspect
import json
import re
import sys
import zlib
from collections.abc import Iterator
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any

from . import project
from .values import plain

USUAL_VALUES = {"schedule|cron": "0 0 * * *", "(^|_)date$": "2024-03-04"}


def placeholder(*parts: object) -> Placeholder:
    """Its text says how it was reached, and may be part of a task's or a DAG's id."""
    text = re.sub(r"\W+", "_", "_".join(map(str, parts)), flags=re.ASCII)
    return Placeholder(text if len(text) < 80 else f"{text[:70]}_{zlib.crc32(text.encode()):x}")


def value_of(name: str) -> Placeholder:
    """For a variable. Airflow would refuse any other text as a schedule or a date."""
    usual = (value for pattern, value in USUAL_VALUES.items() if re.search(pattern, name, re.IGNORECASE))
    return Placeholder(next(usual, placeholder("stand_in", name)))


class Placeholder(str):
    """A string to Airflow and to libraries. To the project, it also has every attribute and one item."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not project.runs_in(sys._getframe(1)):
            raise AttributeError(name)
        return _operator(name) if name.endswith(("Operator", "Sensor")) else placeholder(self, name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if len(arguments) == 1 and not keywords and isinstance(arguments[0], (FunctionType, type)):
            return arguments[0]  # As a decorator.
        given = json.dumps(plain([arguments, keywords]), sort_keys=True).encode()
        return placeholder(self, f"{zlib.crc32(given):x}") if arguments or keywords else self

    def __getitem__(self, key: Any) -> Any:
        is_an_item = not isinstance(key, slice) and project.runs_in(sys._getframe(1))
        return placeholder(self, key) if is_an_item or isinstance(key, str) else str(self)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter([placeholder(self, "item")] if project.runs_in(sys._getframe(1)) else str(self))

    def __int__(self) -> int:
        return 1

    def __float__(self) -> float:
        return 1.0

    def __or__(self, other: Any) -> Any:
        return self

    __ror__ = __or__

    def __enter__(self) -> Placeholder:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def __mro_entries__(self, _bases: Any) -> tuple[type]:
        return (type(str(self), (_AnyBase,), {}),)

    def get(self, key: Any = "", *default: Any, **_: Any) -> Any:
        return default[0] if default and default[0] is not None else placeholder(self, key)

    def keys(self) -> list[str]:
        return []  # So that `**` passes nothing.

    def items(self) -> list[tuple[Placeholder, Placeholder]]:
        return [(placeholder(self, "key"), placeholder(self, "item"))]


class _AnyBase:
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def __init_subclass__(cls, **keywords: Any) -> None:
        pass


class PlaceholderModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        is_operator = name.endswith(("Operator", "Sensor"))
        return _operator(name) if is_operator else placeholder("stand_in", self.__name__, name)


@lru_cache(maxsize=None)  # noqa: UP033
def _operator(name: str) -> type:
    """A task that keeps its place in the graph and its arguments, and fails if it is run."""
    from . import compat

    base = importlib.import_module("airflow.sdk" if compat.AIRFLOW_3 else "airflow.models").BaseOperator
    known = inspect.signature(base.__init__).parameters

    def __init__(self: Any, **keywords: Any) -> None:
        base.__init__(self, **{key: value for key, value in keywords.items() if key in known})
        self.arguments = {key: value for key, value in keywords.items() if key not in known}

    def execute(self: Any, context: Any) -> None:
        raise NotImplementedError(f"{name} is a stand-in")

    members = {"__init__": __init__, "execute": execute, "template_fields": ("arguments",)}
    return type(base)(name, (base,), {**members, "__module__": __name__})  # type: ignore[no-any-return]

"""Find the project's own code that a task or a callback can reach, and the values that it closes over."""

from __future__ import annotations

import contextlib
import dis
import hashlib
import json
import os
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from . import project
from .values import attributes_of, is_own_class, plain

LONGEST_VALUE = 4000
MAX_DEPTH = 6


class Code:
    """The pieces that one DAG reaches, each described once."""

    def __init__(self) -> None:
        self.pieces: dict[str, dict[str, Any]] = {}
        self._described: dict[int, tuple[Any, str | None, dict[str, Any], list[Any]]] = {}

    def reached_from(self, *roots: Any) -> dict[str, Any]:
        keys: dict[str, None] = {}
        constants: dict[str, Any] = {}
        seen: set[int] = set()
        pending = [each for root in roots for each in _code_in(root)]
        for owner in pending:
            if id(owner) not in seen:
                seen.add(id(owner))
                _, key, values, further = self._describe(owner)
                keys.update({key: None} if key else {})
                constants = {**values, **constants}
                pending += further
        return {"pieces": list(keys), "constants": constants}

    def _describe(self, owner: Any) -> tuple[Any, str | None, dict[str, Any], list[Any]]:
        if id(owner) not in self._described:
            name = getattr(owner, "__qualname__", "")
            if isinstance(owner, str):  # A module that a function imports as it runs.
                key, used = self._add(owner, 0, project.relative(owner)), {}
            elif isinstance(owner, type):
                members = (vars(base) for base in reversed(owner.__mro__) if is_own_class(base))
                used = {name: each for member in members for name, each in member.items()}
                key, used = None, {name: each for name, each in used.items() if _is_behaviour(name)}
            else:
                code = owner.__code__
                key, used = self._add(code.co_filename, code.co_firstlineno, name), dict(_used_by(owner))
            values = {f"{each} in {name}": _brief(item) for each, item in used.items() if _is_data(item)}
            further = [each for item in used.values() for each in _code_in(item)]
            if isinstance(owner, FunctionType):
                further += map(sys.intern, _imported_files(owner.__code__))
            self._described[id(owner)] = owner, key, values, further
        return self._described[id(owner)]

    def _add(self, file: str, line: int, name: str) -> str:
        key = f"{project.relative(file)}:{line}:{name}"
        self.pieces[key] = {"path": project.relative(file), "line": line, "name": name}
        return key


def _is_behaviour(name: str) -> bool:
    """What a constructor did is seen in the object that it made, and what is templated as it renders."""
    return name == "__call__" or not name.startswith(("__", "_abc", "_BaseOperator", "template_"))


def _code_in(value: Any, depth: int = 0) -> Iterator[Any]:
    """The project's functions and classes within a value."""
    if value is None or isinstance(value, (str, bytes, int, float, ModuleType)) or depth > MAX_DEPTH:
        return
    inner: list[Any] = []
    if isinstance(value, type):
        yield from [value] * any(map(is_own_class, value.__mro__))
    elif isinstance(value, FunctionType):
        yield from [value] * project.holds(value.__code__.co_filename)
        inner = [getattr(value, "__wrapped__", None)]
    elif isinstance(value, (list, tuple, set, frozenset, dict)):
        inner = list(value.values() if isinstance(value, dict) else value)
    else:
        with contextlib.suppress(Exception):  # A proxy may fail on any attribute.
            wrapped = ("__func__", "__self__", "__wrapped__", "fget", "func", "function", "callables")
            inner = [type(value), *(getattr(value, name, None) for name in wrapped)]
            inner += (attributes_of(value) or {}).values() if depth < 3 else ()
    for each in inner:
        yield from _code_in(each, depth + 1)


def _all_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _all_code(constant)


def _used_by(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """Its globals, the attributes that it may take of the project's modules, its cells and its defaults."""
    code = function.__code__
    steps = [step for each in _all_code(code) for step in dis.get_instructions(each)]
    attributes = {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}
    names = dict.fromkeys(step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    found = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    for name, cell in zip(code.co_freevars, function.__closure__ or ()):  # noqa: B905
        with contextlib.suppress(ValueError):
            found.append((name, cell.cell_contents))
    found += zip(reversed(code.co_varnames[: code.co_argcount]), reversed(function.__defaults__ or ()))  # noqa: B905
    found += (function.__kwdefaults__ or {}).items()
    for name, value in found:
        yield name, value
        if isinstance(value, ModuleType) and name.count(".") < 3 and _is_own_module(value):
            found += (
                (f"{name}.{each}", vars(value)[each]) for each in sorted(attributes & vars(value).keys())
            )


def _is_own_module(module: ModuleType) -> bool:
    namespace = vars(module)
    return any(map(project.holds, [namespace.get("__file__"), *namespace.get("__path__", ())]))


def _imported_files(code: CodeType) -> Iterator[str]:
    folders = [each for each in sys.path if project.holds(each + os.sep + ".")]
    module = ""
    for step in (step for each in _all_code(code) for step in dis.get_instructions(each)):
        module = step.argval if step.opname == "IMPORT_NAME" else module
        if step.opname in ("IMPORT_NAME", "IMPORT_FROM"):
            dotted = module if step.opname == "IMPORT_NAME" else f"{module}.{step.argval}"
            files = (os.path.join(folder, *dotted.split(".")) + ".py" for folder in folders)
            yield from list(filter(os.path.isfile, files))[:1]


def _is_data(value: Any) -> bool:
    """A library's objects are left out: a client or a logger holds state that no release keeps."""
    if isinstance(value, FunctionType) and project.holds(value.__code__.co_filename):
        return True  # Its name says which function an alias stands for.
    if isinstance(value, (type, FunctionType, ModuleType, property, staticmethod, classmethod)):
        return False
    kind: type = type(value)
    library = kind.__module__.partition(".")[0]
    is_simple = library in ("builtins", "datetime", "pendulum", "pathlib", "decimal", "re", "collections")
    return (is_simple and not callable(value)) or isinstance(value, (str, tuple)) or is_own_class(kind)


def _brief(value: Any) -> Any:
    text = json.dumps(described := plain(value), sort_keys=True)
    return (
        described if len(text) < LONGEST_VALUE else f"<long, {hashlib.sha256(text.encode()).hexdigest()[:8]}>"
    )

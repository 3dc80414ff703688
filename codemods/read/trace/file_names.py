"""`__file__`, after which many a DAG is named. Its last part is known, and its folder is not."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from codemods.read.trace import operations
from codemods.read.trace.code import Invocation, Native
from codemods.read.trace.containers import Made
from codemods.read.trace.run import Run
from codemods.read.trace.values import Opaque, derived, is_constant

_LAST_PART = "last part"  # no attribute can have this name


def path_of(file: str) -> Opaque:
    """The `__file__` of a module, wherever it is deployed."""
    path = Opaque()
    parts: dict[str, Any] = {_LAST_PART: os.path.basename(file)}
    path.parts = parts
    return path


def _last_part(value: Any) -> Any:
    return value.parts.get(_LAST_PART) if type(value) is Opaque and value.parts else None


def _unknown(run: Run, call: Invocation) -> Opaque:
    operations.note_read(run, run.seq([*call.arguments, call.keywords]))
    return derived(call.unknown())


def _path_object(dotted: str, run: Run, call: Invocation) -> Made:
    operations.note_read(run, run.seq(list(call.arguments)))
    made = Made(dotted, call.arguments, call.keywords)
    if len(call.arguments) == 1 and (name := _last_part(call.given(0, ""))):
        path, same = PurePosixPath(name), Native(lambda _: made)
        parts: dict[str, Any] = {"name": path.name, "stem": path.stem, "resolve": same, "absolute": same}
        made.unknown.parts = parts
    return made


def _same_file(run: Run, call: Invocation) -> Any:
    return path if _last_part(path := call.given(0, "")) else _unknown(run, call)


def _base_name(run: Run, call: Invocation) -> Any:
    return _last_part(call.given(0, "")) or _unknown(run, call)


def _split_extension(run: Run, call: Invocation) -> Any:
    path = call.given(0, "")
    if isinstance(path, str) and is_constant(path):
        return run.seq(list(os.path.splitext(path)), kind=tuple)
    return _unknown(run, call)


FUNCTIONS: dict[str, Callable[[Run, Invocation], Any]] = {
    **{name: partial(_path_object, name) for name in ("pathlib.Path", "pathlib.PurePath")},
    **dict.fromkeys(("os.path.abspath", "os.path.realpath", "os.path.normpath"), _same_file),
    "os.path.basename": _base_name,
    "os.path.splitext": _split_extension,
}

"""Reading `[tool.airflow-codemods]`, and laying the command line's options over it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from codemods import rules
from codemods.airflow import TARGETS
from codemods.core.errors import Refusal
from codemods.core.paths import printable, shown
from codemods.core.settings import Settings
from codemods.core.spelling import no_such
from codemods.files.gitignore import below

Table = dict[str, Any]

_NAME = "airflow-codemods"
_KEYS = [*(field.replace("_", "-") for field in Settings.__struct_fields__), "baseline"]
_ADDITIVE = ("extend_select", "ignore", "exclude")


def read_table(path: str) -> Table | None:
    """Our table in a pyproject.toml, if it has one."""
    try:
        content = Path(path).read_bytes()
        if b"airflow-codemods" not in content and b"airflow_codemods" not in content:
            return None
        tools = msgspec.toml.decode(content.removeprefix(b"\xef\xbb\xbf")).get("tool", {})
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise _refusal(path, f"cannot read: {error}") from error
    if "airflow_codemods" in tools:
        raise _refusal(path, f"the table is spelt [tool.{_NAME}].")
    if _NAME not in tools:
        return None
    if not isinstance(tools[_NAME], dict):
        raise _refusal(path, f"tool.{_NAME} must be a table.")
    return dict(tools[_NAME])


def parse(path: str, table: Table, root: str) -> tuple[Settings, str | None]:
    """The settings, with patterns relative to `root`, and the path of the baseline if one is set."""
    for key in table.keys() - _KEYS:
        raise _refusal(path, no_such("setting", key, _KEYS))
    folder = os.path.dirname(path)
    prefix = os.path.relpath(folder, root).replace(os.sep, "/")
    types = {field.name: field.type for field in msgspec.structs.fields(Settings)}
    types |= {"per_file_ignores": dict[str, tuple[str, ...]], "baseline": str}
    values = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        try:
            values[name] = msgspec.convert(value, types[name])
        except msgspec.ValidationError as error:
            choices = [each for each in getattr(types[name], "__args__", ()) if isinstance(each, str)]
            hint = no_such("choice", str(value), choices) if choices else f"{error}."
            raise _refusal(path, f"{key}: {hint}") from error
    baseline = values.pop("baseline", None)
    ignores = values.get("per_file_ignores", {})
    values["per_file_ignores"] = tuple((below(prefix, pattern), names) for pattern, names in ignores.items())
    values["exclude"] = tuple(below(prefix, pattern) for pattern in values.get("exclude", ()))
    settings = Settings(**values)
    _check_names(path, settings)
    return settings, baseline and os.path.join(folder, baseline)


def _check_names(path: str, settings: Settings) -> None:
    ignored = (name for _, names in settings.per_file_ignores for name in names)
    for name in (*settings.select, *settings.extend_select, *settings.ignore, *ignored):
        if name not in rules.names():
            raise _refusal(path, no_such("rule", name, rules.names()))
    if settings.target not in (None, *TARGETS):
        raise _refusal(path, f"target must be one of {', '.join(TARGETS)}.")


def _refusal(path: str, complaint: str) -> Refusal:
    return Refusal(printable(f"{shown(path)}: {complaint}"))


def overridden(settings: Settings, options: Mapping[str, Any]) -> Settings:
    """Options win over the file. Lists add to the file's, except that `select` starts afresh."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if "select" in given:
        settings = msgspec.structs.replace(settings, extend_select=(), ignore=())
    still_ignored = tuple(name for name in settings.ignore if name not in given.get("extend_select", ()))
    settings = msgspec.structs.replace(settings, ignore=still_ignored)
    given |= {name: getattr(settings, name) + given[name] for name in _ADDITIVE if name in given}
    return msgspec.structs.replace(settings, **given)

"""Reading where code gives a value of its own under the name of a context key."""

import ast
import re

from codemods.airflow.context_keys import WATCHED_KEYS
from codemods.facts.runtime import Supply
from codemods.read.python.module import Module, parts_of, string_of


def read_supplies(module: Module, is_test: bool) -> tuple[Supply, ...]:
    """Those of each `render` or `replace` call, and in a test all others too."""
    found = []
    for call in module.calls:
        if getattr(call.func, "attr", "") == "render":
            parts = [part for keyword, value in parts_of(call) for part in _keys(keyword, value)]
            found.append(Supply(module.scope_of(call).key, True, tuple(sorted(set(parts)))))
        elif getattr(call.func, "attr", "") in ("replace", "sub") and call.args:
            # Filling in a template by hand depends on how it is spelled.
            text = string_of(call.args[0]) or ""
            if "{" in text and (words := WATCHED_KEYS.intersection(re.findall(r"\w+", text))):
                found.append(Supply(module.scope_of(call).key, True, tuple(sorted(words))))
    if is_test:
        keys = {string_of(key) or "" for key in module.keys}
        keys.update(keyword.arg or "" for call in module.calls for keyword in call.keywords)
        found.append(Supply("", False, tuple(sorted(keys & WATCHED_KEYS))))
    return tuple(found)


def _keys(keyword: str, value: ast.expr) -> list[str]:
    if keyword.isidentifier():
        return [keyword]
    is_written_out = type(value) is ast.Dict or getattr(getattr(value, "func", None), "id", "") == "dict"
    return [key for part in parts_of(value) for key in _keys(*part)] if is_written_out else ["**"]

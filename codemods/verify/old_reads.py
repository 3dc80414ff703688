"""What the code took for a conf key that a trigger left out. It is read here anew, as a check on `fix`."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from codemods.read.python.parsing import unparse
from codemods.verify.differences import Difference
from codemods.verify.snapshots import Dag, Param
from codemods.verify.statements import nodes_of


class Default(NamedTuple):
    value: Any
    is_known: bool = True
    is_literal: bool = True


def keeps_old_default(root: Path, before: Dag, key: str, param: Param) -> bool:
    """A Param with None for a default leaves each read its own. Templates show theirs as they render."""
    defaults = list(_defaults(root, before, key))
    if param.required or not defaults:
        return not defaults
    if param.default is None:
        first = defaults[0]
        return not (
            first.is_literal
            and isinstance(first.value, str | int | float)
            and defaults.count(first) == len(defaults)
        )
    return any(not each.is_known or repr(each.value) == repr(param.default) for each in defaults)


def lost_defaults(old_root: Path, before: Dag, new_root: Path, after: Dag) -> Iterator[Difference]:
    """For keys that had a default, and that the code now takes from params that do not declare them."""
    nodes = (
        node
        for piece in after.pieces.values()
        for each in nodes_of(new_root, piece)
        for node in ast.walk(each)
    )
    items = (
        node for node in nodes if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
    )
    keys = {
        str(ast.literal_eval(each.slice)) for each in items if re.search(r"params\W*$", unparse(each.value))
    }
    declared = {
        *after.params,
        *(key for task in after.tasks.values() for key in task.settings["params"] or ()),
    }
    for key in sorted(keys - declared - before.params.keys()):
        for default in list(_defaults(old_root, before, key))[:1]:
            yield Difference("setting", default.value, "<not declared>", name=f"default of {key}")


def _defaults(root: Path, dag: Dag, key: str) -> Iterator[Default]:
    reached = [dag.code, *(task.code for task in dag.tasks.values())]
    constants = {name: each for code in reached for name, each in code.constants.items()}
    for piece in dag.pieces.values():
        with_conf = (each for each in nodes_of(root, piece) if "conf" in unparse(each))
        for node in (node for function in with_conf for node in ast.walk(function)):
            match node:
                case ast.Call(ast.Attribute(_, "get"), [ast.Constant(value), *default]) if value == key:
                    yield _value(default[0], constants, piece.name) if default else Default(None)


def _value(node: ast.expr, constants: dict[str, Any], function: str) -> Default:
    try:
        value = ast.literal_eval(node)
    except ValueError:
        name = f"{unparse(node)} in {function}"
        return Default(constants.get(name), is_known=name in constants, is_literal=False)
    return Default(list(value) if isinstance(value, tuple) else value)

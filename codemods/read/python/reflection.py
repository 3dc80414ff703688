"""Reading where code, or a file that describes DAGs, gets at definitions by their names."""

import ast
import os
import re
from collections.abc import Iterable, Iterator

from codemods.facts.syntax import ANYWHERE, Reflection
from codemods.formats.entry import Entry
from codemods.read.python.module import Module, string_of
from codemods.read.python.names import mention

_IMPORTERS = {"import_string", "import_module", "__import__", "module_from_spec", "load_module", "run_path"}
_OF_OWN_FILE = {"globals", "eval", "exec"}
_LOOKERS = {"getattr", "vars", "getmembers"}
_NAMES_CODE = re.compile(r"callable|callback|operator|decorator")


def read_reflections(module: Module) -> tuple[Reflection, ...]:
    return tuple(dict.fromkeys(found for call in module.calls for found in _of_call(module, call)))


def _of_call(module: Module, call: ast.Call) -> Iterator[Reflection]:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    if name not in _IMPORTERS and name not in _OF_OWN_FILE and name not in _LOOKERS:
        return
    scope, use = module.scope_of(call).key, module.parents[call]
    is_only_written = type(getattr(use, "ctx", None)) is ast.Store or getattr(use, "attr", "") == "update"
    if name in _OF_OWN_FILE and name in module.unbound and not is_only_written:
        yield Reflection(scope, "")
    elif name in _IMPORTERS and type(use) is not ast.Expr:
        yield Reflection(scope, _known_start(call.args[0] if call.args else None) or ANYWHERE)
    elif name in _LOOKERS and call.args:
        holder, attribute = call.args[0], string_of(call.args[1] if call.args[1:] else None)
        if type(holder) is ast.Subscript and mention(module, holder.value) == "@sys.modules":
            yield Reflection(scope, "", attribute or "")
        elif (imported := mention(module, holder)).startswith("@"):
            yield Reflection(scope, imported[1:], attribute or "")


def _known_start(path: ast.expr | None) -> str:
    """The whole parts of a dotted path that are written out."""
    while type(path) is ast.BinOp and type(path.op) is ast.Add:
        path = ast.JoinedStr([path.left])
        path = path.values[0] if type(path.values[0]) is ast.BinOp else path
    if type(path) is ast.JoinedStr:
        start = (string_of(path.values[0] if path.values else None) or "").rpartition(".")[0]
    else:
        start = string_of(path) or ""
    return start if all(map(str.isidentifier, start.split("."))) else ""


def named_in_yaml(entries: Iterable[Entry]) -> tuple[tuple[Reflection, ...], tuple[str, ...]]:
    """The definitions and the files that a library such as dag-factory may give to its DAGs."""
    values = [(entry.key, entry.value) for entry in entries if entry.value and len(entry.value) < 300]
    names = {value.rpartition(".")[2] for key, value in values if _NAMES_CODE.search(key)}
    files = {os.path.basename(value) for _, value in values if "." in value and len(value.split()) == 1}
    return tuple(Reflection("", ANYWHERE, name) for name in sorted(names)), tuple(sorted(files))

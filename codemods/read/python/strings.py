"""A file's named strings, and which of its values are surely no strings."""

import ast
import re

from codemods.facts.syntax import Strings
from codemods.read.python.module import COMPREHENSIONS, Module, dotted_name, string_of

_LONGEST_KEY = 100
_FILE_NAME = re.compile(r"""\.(?:sql|hql|sh|bash|j2|jinja2?|tpl|tmpl|html|json|ya?ml)(?=["'])""")
_STEM = re.compile(r"[\w.-]*$")
_NEVER_STRINGS = (ast.List, ast.Tuple, ast.Dict, ast.Set, ast.Compare, *COMPREHENSIONS)
_BUILTINS_OF_NO_STRING = {"len", "int", "float", "bool", "sum", "round", "list", "dict", "set", "sorted"}
_CLOCKS = {"now", "utcnow", "today", "time", "timestamp", "date", "datetime", "timedelta"}
_MOMENT_KEYS = {"execution_date", "logical_date", "data_interval_start", "data_interval_end"}


def read_strings(module: Module) -> Strings:
    text = module.text
    ends = _FILE_NAME.finditer(text)
    stems = ((_STEM.search(text, max(end.start() - _LONGEST_KEY, 0), end.start()), end) for end in ends)
    names = {stem[0] + suffix[0] for stem, suffix in stems if stem}
    return Strings(_constants(module), tuple(sorted(names)))


def is_never_text(module: Module, node: ast.expr, followed: frozenset[str] = frozenset()) -> bool:
    match node:
        case ast.Constant(value):
            return not isinstance(value, str)
        case ast.UnaryOp() | ast.BinOp(op=ast.Sub() | ast.FloorDiv()):
            return True
        case ast.BinOp(left, ast.Add(), right):
            return any(is_never_text(module, each, followed) for each in (left, right))
        case ast.Call(function):
            name = getattr(function, "attr", None) or dotted_name(function)
            return name in _CLOCKS or dotted_name(function) in _BUILTINS_OF_NO_STRING
        case ast.Subscript(ast.Name("context" | "kwargs"), key):
            return string_of(key) in _MOMENT_KEYS
        case ast.Name(name) if name not in followed and (owner := module.scope_of(node).owner(name)):
            assignments = [module.parents[each] for each in owner.bindings[name]]
            return all(
                type(each) is ast.Assign and is_never_text(module, each.value, followed | {name})
                for each in assignments
                if type(each) is not ast.AugAssign
            )
    return isinstance(node, _NEVER_STRINGS)


def _constants(module: Module) -> dict[str, str]:
    """Members of a class with bases are left out, since those of an enum are no strings."""
    found = {}
    for node, scope in module.scopes.items():
        if scope is module.root or (type(node) is ast.ClassDef and not node.bases):
            for name, bindings in scope.bindings.items():
                assignment = module.parents[bindings[0]]
                if len(bindings) == 1 and isinstance(assignment, ast.Assign | ast.AnnAssign):
                    value = string_of(assignment.value)
                    if value and len(value) <= _LONGEST_KEY:
                        found[f"{scope.key}.{name}".lstrip(".")] = value
    return found

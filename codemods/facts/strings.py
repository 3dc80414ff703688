"""The strings of a file that other files care about: named constants, and names of template files."""

import ast
import re

from codemods.facts.module import Module, string_of
from codemods.facts.syntax import Fact

_LONGEST_KEY = 100
_FILE_NAME = re.compile(r"""\.(?:sql|hql|sh|bash|j2|jinja2?|tpl|tmpl|html|json|ya?ml)(?=["'])""")
_STEM = re.compile(r"[\w.-]*$")


class Strings(Fact, frozen=True):
    constants: dict[str, str] = {}  # noqa: RUF012  # by "NAME" or "Class.NAME"
    file_names: tuple[str, ...] = ()  # without their folders


def read_strings(module: Module) -> Strings:
    text = module.text
    names = {
        stem[0] + suffix[0]
        for suffix in _FILE_NAME.finditer(text)
        if (stem := _STEM.search(text, max(suffix.start() - _LONGEST_KEY, 0), suffix.start()))
    }
    return Strings(_constants(module), tuple(sorted(names)))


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

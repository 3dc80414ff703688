"""What a file does to a string between writing it and handing it on."""

import ast
import re

from codemods.read.python.module import Module, dotted_name, string_of

_KEEP_TAGS = {"strip", "lstrip", "rstrip", "dedent", "cleandoc"}
_CHANGE_TAGS = {"upper", "lower", "title", "capitalize", "translate", "sub", "subn"}
_COMPILERS = {"Template", "from_string", "render_template_string"}
# Rewrites write none of this into a template, so replacing it cannot touch them.
_PLACEHOLDER = re.compile(r"[A-Z<>$@#{}\n\t]|__|  ")


class StringUses:
    """Follows a string through method calls, sums and variables."""

    def __init__(self, module: Module, string: ast.expr) -> None:
        self._module = module
        self.formatted = False
        self.percent = False
        self.is_compiled = False  # by the project's own Jinja
        self._is_untouchable = False
        self._replaced: list[str] = []
        # With each node, whether it surely holds this string and no other.
        pending, seen = [(string, True)], {string}
        for node, is_sure in pending:
            following = [(each, sure) for each, sure in self._follow(node, is_sure) if each not in seen]
            seen.update(each for each, _ in following)
            pending += following

    def allows_editing(self, code: str) -> bool:
        """Whether a rewrite of this part of the string would reach Airflow as it was written."""
        is_replaced = any(old in code or not _PLACEHOLDER.search(old) for old in self._replaced)
        return not (self.is_compiled or self._is_untouchable or is_replaced)

    def _follow(self, node: ast.expr, is_sure: bool) -> list[tuple[ast.expr, bool]]:
        parents = self._module.parents
        parent = parents[node]
        if type(parent) is ast.Assign and type(target := parent.targets[0]) is ast.Name:
            scope = self._module.scope_of(parent)
            is_sole = len(scope.bindings.get(target.id, ())) == 1
            return [(use, is_sure and is_sole) for use in scope.uses.get(target.id, ())]
        if type(parent) is ast.BinOp:
            self.percent |= is_sure and type(parent.op) is ast.Mod and parent.left is node
            return [(parent, is_sure)]
        if type(parent) is ast.Attribute and type(call := parents[parent]) is ast.Call:
            return [(call, is_sure)] if self._method(parent.attr, call, is_sure) else []
        if type(parent) is ast.Call:
            name = getattr(parent.func, "attr", None) or dotted_name(parent.func)
            self.is_compiled |= name in _COMPILERS
            self._is_untouchable |= name in _CHANGE_TAGS
            return [(parent, is_sure)] if name in _KEEP_TAGS else []
        # Airflow does not render the values of params.
        self._is_untouchable |= type(parent) is ast.Dict and getattr(parents[parent], "arg", "") == "params"
        return []

    def _method(self, name: str, call: ast.Call, is_sure: bool) -> bool:
        """Note a method's effect. True if its result is still the template."""
        if name == "replace" and call.args:
            old = call.args[0]
            self._replaced.append(string_of(old) or "")
        elif name in ("format", "format_map"):
            self.formatted |= is_sure
        else:
            self._is_untouchable |= name in _CHANGE_TAGS
            return name in _KEEP_TAGS
        return True

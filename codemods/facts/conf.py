"""Classifying each use of a run's `conf`. Templates arrive as Python trees, so one reader serves both."""

import ast
import json
import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from msgspec.structs import replace

from codemods.facts.imports import caught_by, handlers_around
from codemods.facts.module import COMPREHENSIONS, FUNCTIONS, Module, dotted_name, string_of
from codemods.facts.runtime import ConfUse
from codemods.facts.syntax import Span

# Jinja's own constructs, as calls.
OUTPUT, DEFINED, DEFAULT = "{{}}", "is defined", "|default"
HOLE = "__hole__"

_FILLED_IN_LATER = re.compile(rf"{HOLE}|%[(sdrf]|\{{\w*\}}|\$[{{\w]")
_WRITERS = {"update", "pop", "popitem", "setdefault", "clear"}
_LOGGERS = {"print", "pprint", "debug", "info", "warn", "warning", "error", "exception", "critical"}
_FORMATTERS = {"str", "repr", "dumps", "format", "pformat"}
_CATCHES_KEY_ERROR = {"KeyError", "LookupError", "Exception", "BaseException"}
_MAY_NOT_RUN = (ast.If, ast.IfExp, ast.While, ast.For, ast.AsyncFor, ast.BoolOp, ast.Try, ast.Match)


class _Test(NamedTuple):
    """One condition of a guard: that the conf exists, is not empty, or has a key, set or true."""

    kind: Literal["exists", "filled", "has", "set", "true"]
    key: str = ""
    conf: ast.AST | None = None


class ConfReader:
    def __init__(
        self, module: Module, confs: Collection[ast.expr], runs: Collection[ast.AST], in_template: bool
    ) -> None:
        self._module = module
        self._confs = confs
        self._runs = runs
        self._in_template = in_template
        self._guards: set[ast.AST | None] = set()

    def read(self) -> dict[ast.expr, ConfUse]:
        uses = {conf: self._classify(conf) for conf in self._confs}
        guarded = {conf: ConfUse("guard", self._module.span(conf)) for conf in uses if conf in self._guards}
        return uses | guarded

    def _lookup(self, conf: ast.AST) -> tuple[ast.expr, str, ast.expr | None] | None:
        """The expression that looks a key up in `conf`, the key ("" if computed) and its literal."""
        parent = self._module.parents[conf]
        if type(parent) is ast.Subscript and parent.value is conf:
            return parent, self._key(parent.slice), parent.slice
        if type(parent) is ast.Attribute:
            call = self._module.parents[parent]
            if parent.attr == "get" and type(call) is ast.Call and call.args and not call.keywords:
                return call, self._key(call.args[0]), call.args[0]
            if self._in_template and not hasattr(dict, parent.attr):
                return parent, "" if HOLE in parent.attr else parent.attr, None
        return None

    def _key(self, node: ast.expr) -> str:
        key = string_of(node) or ""
        return "" if self._in_template and _FILLED_IN_LATER.search(key) else key

    def _classify(self, conf: ast.expr) -> ConfUse:
        module = self._module
        parent, span = module.parents[conf], module.span(conf)
        if not isinstance(getattr(conf, "ctx", ast.Load()), ast.Load):
            return ConfUse("write", span)
        if lookup := self._lookup(conf):
            read, key, literal = lookup
            if not isinstance(getattr(read, "ctx", ast.Load()), ast.Load):
                return ConfUse("write", span, key)
            return self._read(read, key, literal) if key else ConfUse("computed", span)
        if type(parent) is ast.Attribute:
            return ConfUse("write" if parent.attr in _WRITERS else "whole", span)
        test = (
            self._test(parent, True) or self._test(parent, False) if type(parent) is not ast.UnaryOp else None
        )
        if test and test.conf is conf and test.kind in ("exists", "has"):
            return ConfUse("guard", span) if test.kind == "exists" else ConfUse("presence", span, test.key)
        if self._is_condition(conf):
            return ConfUse("guard" if self._is_idle(conf) else "truth", span)
        return ConfUse("logged" if self._is_logged(conf) else "whole", span)

    def _read(self, read: ast.expr, key: str, literal: ast.expr | None) -> ConfUse:
        module = self._module
        parent = module.parents[read]
        end = module.span(read).end
        key_span = module.span(literal) if literal else replace(end, column=end.column - len(key))
        required = not isinstance(read, ast.Call)
        default = read.args[1] if isinstance(read, ast.Call) and len(read.args) > 1 else None
        whole, null_takes_default = read, False
        if required and type(parent) is ast.Call and parent.args[:1] == [read]:
            if dotted_name(parent.func) == DEFINED:
                return ConfUse("presence", module.span(read), key)
            if dotted_name(parent.func) == DEFAULT:
                required = False
                if len(parent.args) + len(parent.keywords) <= 2:
                    whole, default = parent, [*parent.args, None][1]
                    if default is None:
                        return ConfUse("presence", module.span(read), key)
                elif getattr(parent.args[-1], "value", None) is not True:
                    return ConfUse("presence", module.span(read), key)
        tests, choice, otherwise = self._choice_around(whole)
        kinds = {test.kind for test in tests}
        if choice and all(test.key in ("", key) for test in tests) and "true" not in kinds:
            same = not required and _same(default, otherwise)
            if kinds & {"has", "set"} or same:
                whole, default, required = choice, otherwise, False
                null_takes_default = "set" in kinds
                self._guards.update(test.conf for test in tests)
        elif type(parent) is ast.BoolOp and parent.values[-1] is read and default is None and not required:
            # In `conf and conf.get("k")`, an empty conf is as false as a missing key.
            before = [self._test(value, True) for value in parent.values[:-1]]
            above = module.parents[parent]
            in_or = type(above) is ast.BoolOp and type(above.op) is ast.Or and above.values[-1] is not parent
            keyless = all(test and not test.key for test in before)
            if type(parent.op) is ast.And and keyless and (in_or or self._is_condition(parent)):
                whole = parent
                self._guards.update(test.conf for test in before if test)
        if required:
            if any(test.key == key and test.kind in ("set", "true") for test in self._tests_above(read)):
                required = False
            elif any(
                not (caught := caught_by(handler)) or caught.keys() & _CATCHES_KEY_ERROR
                for handler in handlers_around(module, read)
            ):
                return ConfUse("presence", module.span(read), key)
        above = module.parents[whole]
        printed = type(above) is ast.Call and dotted_name(above.func) == OUTPUT
        return ConfUse(
            *("require" if required else "get", module.span(whole), key, key_span, literal is not None),
            default=module.expr(default) if default else None,
            default_json=None if required else self._json(default),
            null_takes_default=null_takes_default,
            tight=is_operand(module, whole),
            always=required and self._is_always_reached(read),
            blank_if_missing=required and printed,
        )

    def _json(self, default: ast.expr | None) -> str | None:
        try:
            value = None if default is None else ast.literal_eval(default)
            text = json.dumps(value, allow_nan=False)
        except (ValueError, TypeError):
            return None
        if repr(json.loads(text)) != repr(value) or (self._in_template and _FILLED_IN_LATER.search(text[1:])):
            return None
        return text

    def _test(self, node: ast.AST, holds: bool) -> _Test | None:
        """What it says about the conf that `node` is true, or false if not `holds`."""
        while type(node) is ast.UnaryOp and type(node.op) is ast.Not:
            node, holds = node.operand, not holds
        kind: Literal["has", "set", "true"] = "true"
        if type(node) is ast.Compare and len(node.ops) == 1:
            operator, right = type(node.ops[0]), node.comparators[0]
            if operator is (ast.In if holds else ast.NotIn) and right in self._confs:
                return _Test("has", key, right) if (key := self._key(node.left)) else None
            if operator not in ((ast.IsNot, ast.NotEq) if holds else (ast.Is, ast.Eq)) or not _is_none(right):
                return None
            node, kind = node.left, "set"
        elif not holds:
            return None
        elif type(node) is ast.Call and dotted_name(node.func) == DEFINED:
            node, kind = node.args[0], "has"
        if node in self._runs:
            return _Test("exists")
        if node in self._confs:
            return _Test("filled" if kind == "true" else "exists", "", node)
        is_get = type(node) is ast.Call and (len(node.args) == 1 or all(map(_is_none, node.args[1:])))
        if is_get != (kind == "has"):
            conf = getattr(getattr(node, "func", node), "value", None)
            if conf in self._confs and (lookup := self._lookup(conf)) and lookup[0] is node and lookup[1]:
                return _Test(kind, lookup[1], conf)
        return None

    def _conjuncts(self, node: ast.expr, holds: bool) -> list[_Test | None]:
        if type(node) is ast.BoolOp and type(node.op) is (ast.And if holds else ast.Or):
            return [test for value in node.values for test in self._conjuncts(value, holds)]
        return [self._test(node, holds)]

    def _choice_around(self, read: ast.expr) -> tuple[list[_Test], ast.expr | None, ast.expr | None]:
        """For `read if <only guards> else other`: the guards, the whole and the other value."""
        choice = self._module.parents[read]
        if type(choice) is ast.IfExp and choice.test is not read:
            tests = self._conjuncts(choice.test, choice.body is read)
            if all(tests):
                return (
                    list(filter(None, tests)),
                    choice,
                    choice.orelse if choice.body is read else choice.body,
                )
        return [], None, None

    def _tests_above(self, node: ast.AST) -> list[_Test]:
        tests: list[_Test | None] = []
        for child, parent in self._module.ancestors(node):
            if isinstance(parent, ast.If | ast.IfExp) and child is not parent.test:
                body = parent.body if isinstance(parent.body, list) else [parent.body]
                tests += self._conjuncts(parent.test, child in body)
        return list(filter(None, tests))

    def _is_condition(self, node: ast.AST) -> bool:
        parent = self._module.parents[node]
        if type(parent) is ast.BoolOp:
            first = type(parent.op) is ast.And and parent.values[-1] is not node
            return first or self._is_condition(parent)
        return type(parent) is ast.UnaryOp or getattr(parent, "test", None) is node

    def _is_idle(self, conf: ast.expr) -> bool:
        """Whether testing the conf for emptiness makes no difference to what the code does."""
        parents = self._module.parents
        node: ast.AST = conf
        holds = type(parents[conf]) is not ast.UnaryOp
        while isinstance(parents[node], ast.BoolOp | ast.UnaryOp):
            node = parents[node]
        holder = parents[node]
        tests = self._conjuncts(node, holds) if isinstance(node, ast.expr) else []
        if not any(test and test.conf is conf for test in tests):
            return False
        if any(test and test.key for test in tests):
            return getattr(holder, "test", None) is node
        if not holds or not all(tests):
            return False
        if type(holder) is ast.IfExp:
            return holder in self._confs or parents[holder] in self._confs or self._feeds_alias(holder)
        return (
            type(holder) is ast.If and not holder.orelse and all(self._resets(s, holder) for s in holder.body)
        )

    def _feeds_alias(self, choice: ast.IfExp) -> bool:
        """`conf if conf else {}`."""
        same = isinstance(choice.body, ast.Attribute) and choice.body.attr == "conf"
        return same and choice.body not in self._confs

    def _resets(self, statement: ast.stmt, guard: ast.If) -> bool:
        """For `x = conf.get("k", d)` under `if conf:`, whether x holds d just before."""
        if type(statement) is not ast.Assign or type(read := statement.value) is not ast.Call:
            return False
        conf = getattr(read.func, "value", None)
        if conf not in self._confs or not self._lookup(conf):
            return False
        block: list[ast.stmt] = getattr(self._module.parents[guard], "body", [])
        for earlier in reversed(block[: block.index(guard)] if guard in block else []):
            if type(earlier) is not ast.Assign:
                break
            if _same(earlier.targets[0], statement.targets[0]):
                return _same([*read.args, None][1], earlier.value)
        return False

    def _is_logged(self, node: ast.AST) -> bool:
        for _, parent in self._module.ancestors(node) if not self._in_template else ():
            if type(parent) is ast.Call:
                name = getattr(parent.func, "attr", None) or dotted_name(parent.func)
                if name not in _FORMATTERS:
                    return name in _LOGGERS
            elif not isinstance(
                parent, ast.JoinedStr | ast.FormattedValue | ast.BinOp | ast.Tuple | ast.keyword
            ):
                break
        return False

    def _is_always_reached(self, read: ast.expr) -> bool:
        module = self._module
        for child, parent in module.ancestors(read):
            if isinstance(parent, FUNCTIONS):
                exits = (n for n in ast.walk(parent) if isinstance(n, ast.Return | ast.Raise | ast.Yield))
                return not any((n.end_lineno or 0) < read.lineno for n in exits)
            if isinstance(parent, (*_MAY_NOT_RUN, *COMPREHENSIONS)) and child is not getattr(
                parent, "test", None
            ):
                return False
        return self._in_template


def is_operand(module: Module, node: ast.expr) -> bool:
    """Whether a conditional in place of `node` would need brackets."""
    parent = module.parents[node]
    if type(parent) is ast.Call:
        name = dotted_name(parent.func) or ""
        return parent.func is node or (name.startswith(("|", "is ")) and parent.args[0] is node)
    if type(parent) is ast.Subscript:
        return parent.value is node
    free = (ast.Assign, ast.AnnAssign, ast.Return, ast.Expr, ast.keyword, ast.List, ast.Tuple, ast.Dict)
    return not isinstance(parent, (*free, ast.FormattedValue)) and not _is_bracketed(
        module, module.span(node)
    )


def _is_bracketed(module: Module, span: Span) -> bool:
    before = module.source(Span(span.line, max(span.column - 1, 0), span.line, span.column))
    return before == "(" and module.source(replace(span.end, end_column=span.end_column + 1)) == ")"


def _is_none(node: ast.AST) -> bool:
    return type(node) is ast.Constant and node.value is None


def _same(first: ast.expr | None, second: ast.expr | None) -> bool:
    return len({ast.dump(each or ast.Constant(None)) for each in (first, second)}) == 1

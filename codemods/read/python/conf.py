"""Classifying each use of a run's `conf`, or of its `params`. Templates arrive as Python trees."""

import ast
import json
from collections.abc import Callable, Collection
from typing import NamedTuple

from msgspec.structs import replace

from codemods.core.spans import Span
from codemods.facts.flows import DictUse
from codemods.read.python.conditions import is_unconditional
from codemods.read.python.effects import is_changed, may_be_changed
from codemods.read.python.enclosures import enclosures_in
from codemods.read.python.guards import (
    DEFAULT,
    DEFINED,
    FILLED_IN_LATER,
    OUTPUT,
    Guards,
    Lookup,
    callee_of,
    is_same,
)
from codemods.read.python.module import COMPREHENSIONS, Module

_WRITERS = {"update", "pop", "popitem", "setdefault", "clear"}
_LOGGERS = {"print", "pprint", "debug", "info", "warn", "warning", "error", "exception", "critical"}
_FORMATTERS = {"str", "repr", "dumps", "format", "pformat"}
_PARTS_OF_A_MESSAGE = (ast.JoinedStr, ast.FormattedValue, ast.BinOp, ast.Tuple, ast.keyword)
_CATCHES_KEY_ERROR = {"KeyError", "LookupError", "Exception", "BaseException"}
_LOOPS = (ast.For, ast.While, *COMPREHENSIONS)


class _Read(NamedTuple):
    """A lookup, widened to the filter or guard that gives its default."""

    node: ast.expr
    default: ast.expr | None
    required: bool
    null_takes_default: bool = False


class ConfReader:
    def __init__(
        self,
        module: Module,
        confs: Collection[ast.expr],
        is_run: Callable[[ast.expr], bool],
        in_template: bool,
    ) -> None:
        self._module = module
        self._confs = confs
        self._in_template = in_template
        self._guards = Guards(module, confs, is_run, in_template)
        self._absorbed: set[ast.AST | None] = set()  # confs in guards that go away with their read
        self._wholes: dict[ast.expr, ast.expr] = {}

    def read(self) -> dict[ast.expr, tuple[DictUse, ast.expr]]:
        """Each use, with the whole expression that a rewrite replaces."""
        uses = {conf: self._classify(conf) for conf in self._confs}
        guards = {conf: DictUse("guard", self._module.span(conf)) for conf in uses if conf in self._absorbed}
        return {conf: (use, self._wholes.get(conf, conf)) for conf, use in (uses | guards).items()}

    def _classify(self, conf: ast.expr) -> DictUse:
        guards = self._guards
        parent, span = self._module.parents[conf], self._module.span(conf)
        if is_written(conf):
            return DictUse("write", span)
        if lookup := guards.lookup(conf):
            if is_written(lookup.node):
                return DictUse("write", span, lookup.key)
            return self._keyed(conf, lookup) if lookup.key else DictUse("computed", span)
        if type(parent) is ast.Attribute:
            return DictUse("write" if parent.attr in _WRITERS else "whole", span)
        test = type(parent) is not ast.UnaryOp and (guards.test(parent, True) or guards.test(parent, False))
        if test and test.conf is conf and test.kind in ("exists", "has"):
            return DictUse("guard", span) if test.kind == "exists" else DictUse("presence", span, test.key)
        if guards.is_condition(conf):
            return DictUse("guard" if guards.is_idle(conf) else "truth", span)
        return DictUse("logged" if self._is_logged(conf) else "whole", span)

    def _keyed(self, conf: ast.expr, lookup: Lookup) -> DictUse:
        module, key = self._module, lookup.key
        read = self._with_filter(lookup)
        read = read and self._with_guard(read, key)
        if read and read.required:
            if any(test.key == key and test.kind != "has" for test in self._guards.above(lookup.node)):
                read = read._replace(required=False)
            elif self._is_caught(lookup.node):
                read = None
        if read is None:
            return DictUse("presence", module.span(lookup.node), key)
        self._wholes[conf] = read.node
        end = module.span(lookup.node).end
        key_span = (
            module.span(lookup.written) if lookup.written else replace(end, column=end.column - len(key))
        )
        default_json = None if read.required else self._json(read.default)
        is_plain = read.node is lookup.node and (read.required or default_json)
        keeps_layout = is_plain and not self._in_template and module.holds_comment(module.span(read.node))
        return DictUse(
            kind="require" if read.required else "get",
            span=module.span(read.node),
            key=key,
            key_span=key_span,
            quoted=lookup.written is not None,
            default=module.expr(read.default) if read.default else None,
            default_json=default_json,
            null_takes_default=read.null_takes_default,
            alternative=self._alternative(read.node),
            always=read.required and self._always_fails_if_missing(read.node),
            blank_if_missing=read.required and callee_of(module.parents[read.node]) == OUTPUT,
            holder=module.span(conf) if keeps_layout else None,
            brackets=self._brackets(read.node) if read.node is not lookup.node else None,
            idle_guard=self._idle_guard(conf, read.node),
            is_changed=is_changed(module, read.node),
            may_be_changed=not self._in_template and may_be_changed(module, read.node),
            is_repeated=any(isinstance(parent, _LOOPS) for _, parent in module.ancestors(read.node)),
        )

    def _with_filter(self, lookup: Lookup) -> _Read | None:
        """None if Jinja is asked whether the key is there."""
        node, parent = lookup.node, self._module.parents[lookup.node]
        if type(node) is ast.Call:
            return _Read(node, lookup.default, required=False)
        if self._in_template and hasattr(dict, lookup.key):  # Jinja falls back on the method of that name
            return None
        if type(parent) is not ast.Call or callee_of(parent) not in (DEFINED, DEFAULT):
            return _Read(node, None, required=True)
        arguments = [*parent.args[1:], *(keyword.value for keyword in parent.keywords)]
        if callee_of(parent) == DEFINED or parent.args[0] is not node or len(parent.args) < 2:
            return None
        if len(arguments) == 1:
            return _Read(parent, arguments[0], required=False)
        # With its second argument, the filter treats None like a missing key, so it can stay.
        return _Read(node, None, required=False) if getattr(arguments[1], "value", None) is True else None

    def _with_guard(self, read: _Read, key: str) -> _Read:
        parent = self._module.parents[read.node]
        if type(parent) is ast.IfExp and parent.test is not read.node:
            return self._with_choice(read, key, parent)
        if type(parent) is ast.BoolOp and not read.required and read.default is None:
            return self._with_conjunction(read, parent)
        return read

    def _with_choice(self, read: _Read, key: str, choice: ast.IfExp) -> _Read:
        """`read if <only guards> else other`."""
        is_body = choice.body is read.node
        otherwise = choice.orelse if is_body else choice.body
        conjuncts = self._guards.conjuncts(choice.test, is_body)
        tests = [test for test in conjuncts if test and test.key in ("", key) and test.kind != "true"]
        kinds = {test.kind for test in tests}
        is_redundant = not read.required and is_same(read.default, otherwise)
        if len(tests) < len(conjuncts) or not (kinds & {"has", "set"} or is_redundant):
            return read
        self._absorbed.update(test.conf for test in tests)
        return _Read(choice, otherwise, required=False, null_takes_default="set" in kinds)

    def _with_conjunction(self, read: _Read, both: ast.BoolOp) -> _Read:
        """In `conf and conf.get("k")`, an empty conf is as false as a missing key."""
        if type(both.op) is not ast.And or both.values[-1] is not read.node:
            return read
        before = [self._guards.test(value, True) for value in both.values[:-1]]
        holder = self._module.parents[both]
        in_or = type(holder) is ast.BoolOp and type(holder.op) is ast.Or and holder.values[-1] is not both
        if not all(test and not test.key for test in before) or not (
            in_or or self._guards.is_condition(both)
        ):
            return read
        self._absorbed.update(test.conf for test in before if test)
        return read._replace(node=both)

    def _brackets(self, node: ast.expr) -> Span | None:
        module = self._module
        start, end = module.offsets(span := module.span(node))
        is_inside = module.text[start - 1 : start] + module.text[end : end + 1] == "()"
        is_needless = is_inside and type(module.parents[node]) is ast.BoolOp
        return replace(span, column=span.column - 1, end_column=span.end_column + 1) if is_needless else None

    def _idle_guard(self, conf: ast.expr, read: ast.expr) -> Span | None:
        """In `conf and conf.get("k") is not None`, a missing conf fails the second test too."""
        module, guards = self._module, self._guards
        operand = module.parents[read]
        both = module.parents.get(operand)
        if type(both) is not ast.BoolOp or type(both.op) is not ast.And or operand not in both.values[1:]:
            return None
        before, own = both.values[: both.values.index(operand)], guards.test(operand, True)
        tests = [test for value in before for test in guards.conjuncts(value, True)]
        if not (own and own.conf is conf and own.kind in ("set", "true") and guards.is_condition(both)):
            return None
        span = module.span(before[0]).start.through(module.span(operand).start)
        text = module.source(span)
        is_whole = text.count("(") == text.count(")") and text.rstrip().endswith("and") and "#" not in text
        return span if is_whole and all(test and not test.key for test in tests) else None

    def _alternative(self, node: ast.expr) -> Span | None:
        module, either = self._module, self._module.parents[node]
        if type(either) is not ast.BoolOp or type(either.op) is not ast.Or or either.values[-1] is node:
            return None
        following = module.span(either.values[either.values.index(node) + 1])
        between = module.source(module.span(node).end.through(following.start))
        return following if between.strip() == "or" else None

    def _json(self, default: ast.expr | None) -> str | None:
        try:
            value = None if default is None else ast.literal_eval(default)
            text = json.dumps(value, allow_nan=False)
        except (ValueError, TypeError):
            return None
        survives = repr(json.loads(text)) == repr(value)
        is_placeholder = self._in_template and FILLED_IN_LATER.search(text[1:])
        return text if survives and not is_placeholder else None

    def _is_caught(self, read: ast.expr) -> bool:
        around = enclosures_in(self._module)(read)
        return any(each.catches(_CATCHES_KEY_ERROR) or each.manager.endswith("suppress") for each in around)

    def _is_logged(self, node: ast.AST) -> bool:
        for _, parent in () if self._in_template else self._module.ancestors(node):
            if type(parent) is ast.Call:
                if callee_of(parent) not in _FORMATTERS:
                    return callee_of(parent) in _LOGGERS
            elif not isinstance(parent, _PARTS_OF_A_MESSAGE):
                break
        return False

    def _always_fails_if_missing(self, read: ast.expr) -> bool:
        module, choice = self._module, self._module.parents[read]
        if type(choice) is ast.IfExp and choice.body is read:
            # `... if dag_run else ...` never takes its else.
            tests = self._guards.conjuncts(choice.test, True)
            read = choice if all(test and test.kind == "exists" for test in tests) else read
        if self._in_template and not _forces_value(read, module.parents[read]):
            return False
        return is_unconditional(module, read, outside_functions=self._in_template)


def _forces_value(read: ast.expr, parent: ast.AST) -> bool:
    """Jinja fails on a missing key only once it is printed or used, not where it is stored or tested."""
    if type(parent) is ast.Call:
        return callee_of(parent) == OUTPUT or (callee_of(parent).startswith("|") and parent.args[0] is read)
    return isinstance(parent, ast.Attribute | ast.Subscript | ast.If)


def is_written(node: ast.expr) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)

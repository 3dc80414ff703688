"""What the conditions around a read say about a run's `conf`."""

import ast
import re
from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

from codemods.facts.runtime import HOLE, hole_for, variable_behind
from codemods.read.python.conditions import conditions, conjuncts
from codemods.read.python.module import Module, dotted_name, string_of

# Jinja's own constructs, which a template's tree holds as calls.
OUTPUT, DEFINED, DEFAULT = "{{}}", "is defined", "|default"

# Placeholders that code elsewhere may fill in before the template is rendered.
FILLED_IN_LATER = re.compile(rf"{HOLE}|%[(sdrf]|\{{\w*\}}|\$[{{\w]|<\w+>|__\w+__|@\w+@")


class Test(NamedTuple):
    """One condition: that the conf exists or is not empty, or that a key is in it, is not None or is true."""

    kind: Literal["exists", "filled", "has", "set", "true"]
    key: str = ""
    conf: ast.AST | None = None


class Lookup(NamedTuple):
    """`conf[key]`, `conf.get(key)` or, in a template, `conf.key`."""

    node: ast.expr
    key: str  # "" if computed
    written: ast.expr | None  # the key's expression

    @property
    def default(self) -> ast.expr | None:
        return self.node.args[1] if type(self.node) is ast.Call and len(self.node.args) > 1 else None


class Guards:
    def __init__(
        self,
        module: Module,
        confs: Collection[ast.expr],
        is_run: Callable[[ast.expr], bool],
        in_template: bool,
    ) -> None:
        self._module = module
        self._confs = confs
        self._is_run = is_run
        self._in_template = in_template

    def lookup(self, conf: ast.AST) -> Lookup | None:
        parent = self._module.parents[conf]
        if type(parent) is ast.Subscript and parent.value is conf:
            return Lookup(parent, self._key(parent.slice), parent.slice)
        if type(parent) is ast.Attribute:
            call = self._module.parents[parent]
            if parent.attr == "get" and type(call) is ast.Call and call.args and not call.keywords:
                return Lookup(call, self._key(call.args[0]), call.args[0])
            if self._in_template and not hasattr(dict, parent.attr):
                return Lookup(parent, "" if HOLE in parent.attr else parent.attr, None)
        return None

    def _lookup_that_is(self, node: ast.AST) -> tuple[ast.expr, Lookup] | None:
        conf = getattr(getattr(node, "func", node), "value", None)
        if isinstance(conf, ast.expr) and conf in self._confs:
            lookup = self.lookup(conf)
            if lookup and lookup.node is node and lookup.key:
                return conf, lookup
        return None

    def _key(self, node: ast.expr) -> str:
        key = string_of(node) or ""
        if self._in_template:
            return "" if FILLED_IN_LATER.search(key) and not variable_behind(key) else key
        return hole_for(name) if (name := dotted_name(node)) else key

    def test(self, node: ast.AST, holds: bool) -> Test | None:
        """What it says about the conf that `node` is true, or false if not `holds`."""
        while type(node) is ast.UnaryOp and type(node.op) is ast.Not:
            node, holds = node.operand, not holds
        if type(node) is ast.Compare and len(node.ops) == 1:
            return self._comparison(node, holds)
        if not holds:
            return None
        if type(node) is ast.Call and dotted_name(node.func) == DEFINED:
            return self._test_of(node.args[0], "has")
        return self._test_of(node, "true")

    def _comparison(self, node: ast.Compare, holds: bool) -> Test | None:
        operator, right = type(node.ops[0]), node.comparators[0]
        if operator is (ast.In if holds else ast.NotIn) and right in self._confs:
            return Test("has", key, right) if (key := self._key(node.left)) else None
        if is_none(right):
            differs = operator in ((ast.IsNot, ast.NotEq) if holds else (ast.Is, ast.Eq))
            return self._test_of(node.left, "set") if differs else None
        is_equal = operator in ((ast.Is, ast.Eq) if holds else (ast.IsNot, ast.NotEq))
        if is_equal and type(right) is ast.Constant and self._lookup_that_is(node.left):
            return self._test_of(node.left, "true")
        return None

    def _test_of(self, node: ast.AST, kind: Literal["has", "set", "true"]) -> Test | None:
        if isinstance(node, ast.expr) and self._is_run(node):
            return Test("exists")
        if node in self._confs:
            return Test("filled" if kind == "true" else "exists", "", node)
        if found := self._lookup_that_is(node):
            conf, lookup = found
            gives_none = type(node) is ast.Call and (lookup.default is None or is_none(lookup.default))
            if gives_none != (kind == "has"):
                return Test(kind, lookup.key, conf)
        return None

    def conjuncts(self, node: ast.expr, holds: bool) -> list[Test | None]:
        """Everything that follows from a condition, with None for each part that is about something else."""
        return [self.test(*each) for each in conjuncts(node, holds)]

    def above(self, node: ast.AST) -> list[Test]:
        """What holds whenever `node` is evaluated."""
        return list(filter(None, (self.test(*each) for each in conditions(self._module, node))))

    def is_condition(self, node: ast.AST) -> bool:
        """Whether the truth of `node` is tested."""
        parent = self._module.parents[node]
        if type(parent) is ast.BoolOp:
            leads = type(parent.op) is ast.And and parent.values[-1] is not node
            return leads or self.is_condition(parent)
        return type(parent) is ast.UnaryOp or getattr(parent, "test", None) is node

    def is_idle(self, conf: ast.expr) -> bool:
        """Whether testing the conf for emptiness makes no difference to what the code does."""
        parents = self._module.parents
        holds = type(parents[conf]) is not ast.UnaryOp
        condition = conf
        while isinstance(holder := parents[condition], ast.BoolOp | ast.UnaryOp):
            condition = holder
        tests = self.conjuncts(condition, holds)
        if not any(test and test.conf is conf for test in tests):
            return False
        if any(test and test.key for test in tests):
            return getattr(holder, "test", None) is condition
        if not holds or not all(tests):
            return False
        if type(holder) is ast.IfExp:
            # `conf if conf else {}`, which is followed like the conf itself.
            is_followed = getattr(holder.body, "attr", "") == "conf" and holder.body not in self._confs
            return is_followed or holder in self._confs or parents[holder] in self._confs
        return type(holder) is ast.If and self._only_gives_defaults(holder)

    def _only_gives_defaults(self, guard: ast.If) -> bool:
        """For lines like `x = conf.get("k", d)` under `if conf:`, whether each x is d otherwise."""
        block: list[ast.stmt] = getattr(self._module.parents[guard], "body", [])
        otherwise: dict[str | None, ast.expr] = {}
        for earlier in [*(block[: block.index(guard)] if guard in block else []), *guard.orelse]:
            if type(earlier) is ast.Assign:
                otherwise[dotted_name(earlier.targets[0])] = earlier.value
            else:
                otherwise.clear()
        assigned = set()
        for statement in guard.body:
            if type(statement) is not ast.Assign or type(statement.value) is not ast.Call:
                return False
            name, found = dotted_name(statement.targets[0]), self._lookup_that_is(statement.value)
            if not (name and found and name in otherwise and is_same(found[1].default, otherwise[name])):
                return False
            assigned.add(name)
        return all(
            type(each) is ast.Assign and dotted_name(each.targets[0]) in assigned for each in guard.orelse
        )


def callee_of(node: ast.AST) -> str:
    """The last name of what `node` calls."""
    if type(node) is not ast.Call:
        return ""
    return node.func.attr if type(node.func) is ast.Attribute else dotted_name(node.func) or ""


def is_none(node: ast.AST) -> bool:
    return type(node) is ast.Constant and node.value is None


def is_same(first: ast.expr | None, second: ast.expr | None) -> bool:
    """Whether two defaults are the same code. A missing one is None."""
    return len({ast.dump(each or ast.Constant(None)) for each in (first, second)}) == 1

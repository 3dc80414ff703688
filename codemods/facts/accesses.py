"""Following the context, and the objects in it, through a function or a template."""

import ast
import re
from typing import Literal, NamedTuple

from codemods.facts.conf import OUTPUT, ConfReader
from codemods.facts.module import FUNCTIONS, Module, dotted_name, parameters_of, string_of
from codemods.facts.names import mention, outside_name
from codemods.facts.runtime import DATE_KEYS, OBJECT_KEYS, REMOVED_KEYS, Access, Passing, Step
from codemods.facts.syntax import Span

Origin = Literal["parameter", "current", "template", "unknown"]

_RUN_NAME = re.compile(r"(\w*_)?(dag_?run|dr|run)")
_OBJECTS = OBJECT_KEYS | {"dag_run", "get_dagrun", "get_dag_run"}
# Worth a look even on a value whose origin is not known.
_TELLING_ATTRIBUTES = {"conf", "execution_date", "xcom_pull", "xcom_push", "external_trigger"}
_TELLING_TEXT = re.compile(rf"\.(?:{'|'.join(_TELLING_ATTRIBUTES)})\b")
_TELLING_KEYS = (REMOVED_KEYS - {"conf", "test_mode"}) | {"dag_run"}


class _Chain(NamedTuple):
    origin: Origin
    owner: str
    root: ast.expr
    steps: tuple[Step, ...]
    end: ast.expr
    is_conf: bool


class AccessReader:
    def __init__(self, module: Module, in_template: bool = False) -> None:
        self._module = module
        self._in_template = in_template
        self._chains: list[_Chain] = []
        self._seen: set[ast.AST] = set()
        self._runs: set[ast.AST] = set()

    def read_code(self) -> tuple[Access, ...]:
        module = self._module
        seeds: list[ast.expr] = [key for key in module.keys if key.value in _TELLING_KEYS]
        seeds = [holder for key in seeds if (holder := self._looked_up_in(key))]
        if _TELLING_TEXT.search(module.text):
            seeds += (n for n in module.parents if type(n) is ast.Attribute and n.attr in _TELLING_ATTRIBUTES)
        bases = dict.fromkeys(map(_base, seeds))
        for node, scope in module.scopes.items():
            if isinstance(node, FUNCTIONS):
                for parameter in parameters_of(node):
                    name, uses = parameter.arg, scope.uses.get(parameter.arg, ())
                    if name not in ("self", "cls") and (
                        parameter is node.args.kwarg
                        or name in OBJECT_KEYS
                        or name.endswith(("context", "ctx", "kwargs"))
                        or (bases and any(use in bases for use in uses))
                    ):
                        for use in uses:
                            self.follow("parameter", scope.key, use)
        if "get_current_context" in module.text:
            for call in module.calls:
                if not call.args and outside_name(module, call.func) == "airflow.sdk.get_current_context":
                    self.follow("current", module.scope_of(call).key, call)
        for base in sorted(bases, key=module.span):
            if base not in self._seen:
                self.follow("unknown", module.scope_of(base).key, base)
        return self.finish()

    def _looked_up_in(self, key: ast.expr) -> ast.expr | None:
        parent = self._module.parents[key]
        if type(parent) is ast.Subscript and parent.slice is key:
            return parent
        return parent if type(parent) is ast.Call and _is_get(parent) and parent.args[0] is key else None

    def follow(self, origin: Origin, owner: str, root: ast.expr) -> None:
        name = root.id if type(root) is ast.Name else ""
        pending: list[tuple[ast.expr, tuple[Step, ...], str]] = [(root, (), name)]
        while pending:
            node, steps, thing = pending.pop()
            self._seen.add(node)
            is_conf = thing == "run conf"
            if _RUN_NAME.fullmatch(thing):
                self._runs.add(node)
            # Past the context and its objects, only a method call on the value is of interest.
            holder = is_conf or thing == name or thing in _OBJECTS or origin == "unknown"
            if holder and (uses := self._alias_uses(node)):
                statement = self._module.span(self._module.statement(node))
                for use in uses:
                    if use not in self._seen:
                        alias = Step("alias", use.id, self._module.span(use), statement)
                        pending.append((use, (*steps, alias), thing))
            elif holder and (fallback := self._fallback(node)):
                pending.append((fallback, (*steps, Step("fallback", "", self._module.span(fallback))), thing))
            elif not is_conf and (link := self._link(node)) and (holder or link[1].kind == "call"):
                longer, step = link
                if step.kind == "call":
                    thing = "dag_run" if thing in ("get_dagrun", "get_dag_run") else "result"
                else:
                    thing = "run conf" if step.name == "conf" and node in self._runs else step.name or "item"
                pending.append((longer, (*steps, step), thing))
            else:
                self._chains.append(_Chain(origin, owner, root, steps, node, is_conf))

    def _alias_uses(self, node: ast.expr) -> list[ast.Name]:
        """The uses of the variable that `node` is assigned to, if that is its only value."""
        parent = self._module.parents[node]
        if not isinstance(parent, ast.Assign | ast.AnnAssign) or parent.value is not node:
            return []
        targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
        if len(targets) > 1 or type(targets[0]) is not ast.Name:
            return []
        scope, name = self._module.scope_of(parent), targets[0].id
        return scope.uses.get(name, []) if len(scope.bindings.get(name, ())) == 1 else []

    def _fallback(self, node: ast.expr) -> ast.expr | None:
        parent = self._module.parents[node]
        if type(parent) is ast.BoolOp and type(parent.op) is ast.Or:
            first, *rest = parent.values
            return parent if first is node and all(map(_is_empty_dict, rest)) else None
        if type(parent) is ast.IfExp and parent.body is node and _is_empty_dict(parent.orelse):
            # `x.y if x else {}`: every name in the test must be part of the value itself.
            tests = parent.test.values if isinstance(parent.test, ast.BoolOp) else [parent.test]
            tested = [test.left if _is_not_none(test) else test for test in tests]  # type: ignore[attr-defined]
            whole = ast.dump(node)
            return parent if all(ast.dump(test) in whole for test in tested) else None
        return None

    def _link(self, node: ast.expr) -> tuple[ast.expr, Step] | None:
        module = self._module
        parent = module.parents[node]
        if type(parent) is ast.Attribute:
            call = module.parents[parent]
            if type(call) is ast.Call and call.func is parent and _is_get(call):
                return call, self._keyed("get", call, call.args[0])
            span = module.span(parent)
            name_span = Span(
                span.end_line, span.end_column - len(parent.attr), span.end_line, span.end_column
            )
            return parent, Step("attribute", parent.attr, span, name_span)
        if type(parent) is ast.Subscript and parent.value is node:
            return parent, self._keyed("item", parent, parent.slice)
        if type(parent) is ast.Call and parent.func is node:
            return parent, Step("call", "", module.span(parent), None, module.call(parent, depth=1))
        return None

    def _keyed(self, kind: Literal["get", "item"], whole: ast.expr, key: ast.expr) -> Step:
        module, name = self._module, string_of(key) or ""
        name_span = None
        if name:
            span = module.span(key)
            if (offset := module.source(span).find(name)) >= 0 and span.line == span.end_line:
                name_span = Span(span.line, span.column + offset, span.line, span.column + offset + len(name))
        call = module.call(whole) if type(whole) is ast.Call else None
        return Step(kind, name, module.span(whole), name_span, call)

    def finish(self) -> tuple[Access, ...]:
        confs = {chain.end for chain in self._chains if chain.is_conf}
        uses = ConfReader(self._module, confs, self._runs, self._in_template).read() if confs else {}
        module, accesses = self._module, []
        for origin, owner, root, steps, end, _ in self._chains:
            name = root.id if type(root) is ast.Name else ""
            ending, passing, compared = self._ending(end)
            if not (self._in_template or passing or name in OBJECT_KEYS or _is_telling(steps)):
                continue
            span = module.span(root)
            quote, editable = module.quoting(end)
            if (use := uses.get(end)) and not self._in_template and "#" in module.source(use.span):
                editable = "\n" not in module.source(use.span)  # a comment inside would be lost
            accesses.append(
                Access(
                    *(owner, module.scope_of(end).key, origin, name, span, steps, ending, passing),
                    *(uses.get(end), quote, editable and module.source(span).startswith(name), compared),
                )
            )
        return tuple(sorted(accesses, key=lambda access: (access.end, access.span)))

    def _ending(
        self, node: ast.expr
    ) -> tuple[Literal["read", "write", "printed", "compared", "passed"], Passing | None, tuple[str, ...]]:
        module = self._module
        parent = module.parents[node]
        if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return "write", None, ()
        if type(parent) is ast.Compare:
            others = (
                string_of(each) for side in (parent.left, *parent.comparators) for each in ast.walk(side)
            )
            return "compared", None, tuple(filter(None, others))
        keyword = ""
        if type(parent) is ast.keyword:
            keyword, parent = parent.arg or "**", module.parents[parent]
        if type(parent) is ast.FormattedValue or (
            type(parent) is ast.Call and dotted_name(parent.func) in (OUTPUT, "str")
        ):
            return "printed", None, ()
        if type(parent) is ast.Call and not self._in_template:
            position = parent.args.index(node) if node in parent.args else -1
            keywords = tuple(each.arg for each in parent.keywords if each.arg)
            return "passed", Passing(mention(module, parent.func), keyword, position, keywords), ()
        return "read", None, ()


def _is_telling(steps: tuple[Step, ...]) -> bool:
    return any(step.name in _TELLING or step.name.startswith("prev_") for step in steps)


_TELLING = OBJECT_KEYS | REMOVED_KEYS | DATE_KEYS | _TELLING_ATTRIBUTES


def _base(node: ast.expr) -> ast.expr:
    while True:
        if isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            node = node.func
        else:
            return node


def _is_get(call: ast.Call) -> bool:
    return type(call.func) is ast.Attribute and call.func.attr == "get" and 1 <= len(call.args) <= 2


def _is_empty_dict(node: ast.expr) -> bool:
    if type(node) is ast.Call:
        return dotted_name(node.func) == "dict" and not node.args and not node.keywords
    return type(node) is ast.Dict and not node.keys


def _is_not_none(node: ast.expr) -> bool:
    return type(node) is ast.Compare and type(node.ops[0]) is ast.IsNot

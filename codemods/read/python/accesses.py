"""Following the context, and the objects in it, through a function or a template."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from codemods.airflow.context_keys import DATE_KEYS, HISTORY_KEYS, OBJECT_KEYS, REMOVED_KEYS
from codemods.airflow.objects import NEIGHBOURS, RUN_NAME, TASK_LISTS, TASK_TYPES
from codemods.core.spans import Span
from codemods.facts.runtime import Access, ConfUse, Ending, Origin, Passing, Step
from codemods.facts.syntax import Argument, Call, Expr
from codemods.read.python.conf import ConfReader, is_operand, is_written
from codemods.read.python.guards import OUTPUT, is_none
from codemods.read.python.module import (
    COMPREHENSIONS,
    FUNCTIONS,
    Module,
    dotted_name,
    parameters_of,
    string_of,
)
from codemods.read.python.names import mention, outside_name

_RUN_GETTERS = ("get_dagrun", "get_dag_run")
_FOLLOWED = OBJECT_KEYS | HISTORY_KEYS  # as parameters
_OBJECTS = {*OBJECT_KEYS, *_RUN_GETTERS}
# Worth a look even on a value whose origin is not known.
_TELLING_ATTRIBUTES = {"conf", "execution_date", "xcom_pull", "xcom_push", "external_trigger", "params"}
_TELLING_ATTRIBUTES |= TASK_LISTS | NEIGHBOURS | TASK_TYPES
_TELLING_TEXT = re.compile(rf"\.(?:{'|'.join(_TELLING_ATTRIBUTES)})\b")
_TELLING_KEYS = (REMOVED_KEYS - {"conf", "test_mode"}) | {"dag_run"}
_TELLING_STEPS = {*OBJECT_KEYS, *REMOVED_KEYS, *DATE_KEYS, *_TELLING_ATTRIBUTES}
_TELLING_STEPS |= {"update", "setdefault"}
_FORMAT_FIELD = re.compile(r"(?<!\{)\{(\w+)")
_PERCENT_FIELD = re.compile(r"%\((\w+)\)")
_LISTS = (ast.List, ast.Tuple)
_CONF = "the conf of a run"


class _Chain(NamedTuple):
    origin: Origin
    owner: str
    root: ast.expr
    steps: tuple[Step, ...]
    end: ast.expr
    thing: str  # the last name on the way, or _CONF

    @property
    def root_name(self) -> str:
        return self.root.id if type(self.root) is ast.Name else ""

    def extended(self, end: ast.expr, step: Step, thing: str | None = None) -> "_Chain":
        return self._replace(steps=(*self.steps, step), end=end, thing=thing or self.thing)


class AccessReader:
    def __init__(self, module: Module, quoting_at: Callable[[Span], tuple[str, bool]] | None = None) -> None:
        """`quoting_at` is for a template, and tells how a part of it can be edited."""
        self._module = module
        self._quoting_at = quoting_at
        self._in_template = quoting_at is not None
        self._chains: list[_Chain] = []
        self._seen: set[ast.AST] = set()
        self._runs: set[ast.AST] = set()

    def read_code(self) -> tuple[Access, ...]:
        module = self._module
        bases = dict.fromkeys(map(_base, self._telling_expressions()))
        for node, scope in module.scopes.items():
            for parameter in parameters_of(node) if isinstance(node, FUNCTIONS) else ():
                name, uses = parameter.arg, scope.uses.get(parameter.arg, ())
                is_rest = isinstance(node, FUNCTIONS) and parameter is node.args.kwarg
                may_be_context = is_rest or name in _FOLLOWED or name.endswith(("context", "ctx", "kwargs"))
                if name not in ("self", "cls") and (may_be_context or any(use in bases for use in uses)):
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

    def _telling_expressions(self) -> Iterator[ast.expr]:
        module = self._module
        for key in module.keys:
            parent = module.parents[key]
            if key.value not in _TELLING_KEYS:
                continue
            if type(parent) is ast.Subscript and parent.slice is key:
                yield parent
            elif type(parent) is ast.Call and _is_get(parent) and parent.args[0] is key:
                yield parent.func
        if _TELLING_TEXT.search(module.text):
            yield from (
                n for n in module.parents if type(n) is ast.Attribute and n.attr in _TELLING_ATTRIBUTES
            )

    def follow(self, origin: Origin, owner: str, root: ast.expr) -> None:
        pending = [_Chain(origin, owner, root, (), root, root.id if type(root) is ast.Name else "")]
        while pending:
            chain = pending.pop()
            self._seen.add(chain.end)
            if RUN_NAME.fullmatch(chain.thing):
                self._runs.add(chain.end)
            longer = self._longer(chain)
            if longer is None:
                self._chains += [chain, *self._implied(chain)]
            else:
                pending += longer

    def _longer(self, chain: _Chain) -> list[_Chain] | None:
        """The chains that go on from this one. None if it ends here."""
        module, node, thing = self._module, chain.end, chain.thing
        # Past the context and its objects, only a method call on the value is of interest.
        is_holder = thing in (_CONF, chain.root_name) or thing in _OBJECTS or chain.origin == "unknown"
        if (is_holder or thing in HISTORY_KEYS) and (alias := self._alias(node)):
            statement, uses = alias
            unseen = (use for use in uses if use not in self._seen)
            return [chain.extended(use, Step("alias", use.id, module.span(use), statement)) for use in unseen]
        if is_holder and (fallback := self._fallback(node)):
            return [chain.extended(fallback, Step("fallback", "", module.span(fallback)))]
        link = self._link(node) if thing != _CONF else None
        if not link or not (is_holder or link[1].kind == "call" or link[1].name in _TELLING_ATTRIBUTES):
            return None
        end, step = link
        if step.kind == "call":
            return [chain.extended(end, step, "dag_run" if thing in _RUN_GETTERS else "result")]
        # A parameter may be given the run, whatever it is called.
        may_be_run = node in self._runs or (
            chain.origin == "parameter" and step.kind == "attribute" and thing == chain.root_name
        )
        return [
            chain.extended(end, step, _CONF if step.name == "conf" and may_be_run else step.name or "item")
        ]

    def _implied(self, chain: _Chain) -> Iterator[_Chain]:
        """The removed keys that `"key" in context` or `"{key}".format(**context)` look for."""
        if self._in_template or any(step.reads for step in chain.steps):
            return
        module = self._module
        parent = module.parents[chain.end]
        if type(parent) is ast.Compare and isinstance(parent.ops[0], ast.In | ast.NotIn):
            if (key := string_of(parent.left)) in REMOVED_KEYS:
                yield chain.extended(parent, Step("implied", key or "", module.span(parent)), key)
            return
        is_unpacked = type(parent) is ast.keyword and not parent.arg
        filling = module.parents[parent] if is_unpacked else parent
        match filling:
            case ast.Call(ast.Attribute(text, "format"), _, keywords) if is_unpacked:
                fields = self._fields(_FORMAT_FIELD, text) - {keyword.arg for keyword in keywords}
            case ast.Call(ast.Attribute(text, "format_map")):
                fields = self._fields(_FORMAT_FIELD, text)
            case ast.BinOp(text, ast.Mod()):
                fields = self._fields(_PERCENT_FIELD, text)
            case _:
                return
        for key in sorted(fields & REMOVED_KEYS):
            yield chain.extended(filling, Step("implied", key, module.span(filling)), key)

    def _fields(self, pattern: re.Pattern[str], text: ast.expr) -> set[str]:
        return set(pattern.findall(string_of(self._value_of(text)) or ""))

    def _value_of(self, node: ast.expr) -> ast.expr:
        """For a variable that is assigned once, its value."""
        owner = self._module.scope_of(node).owner(node.id) if type(node) is ast.Name else None
        bindings = owner.bindings[node.id] if owner and type(node) is ast.Name else []
        assignment = self._module.parents[bindings[0]] if len(bindings) == 1 else None
        return assignment.value if type(assignment) is ast.Assign else node

    def _alias(self, node: ast.expr) -> tuple[Span, list[ast.Name]] | None:
        """The code that gives a variable `node` as its only value, and the uses of that variable."""
        module, parent = self._module, self._module.parents[node]
        if not isinstance(parent, ast.Assign | ast.AnnAssign) or parent.value is not node:
            return None
        targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
        if len(targets) > 1 or type(targets[0]) is not ast.Name:
            return None
        scope, name, span = module.scope_of(parent), targets[0].id, module.span(parent)
        values = len(scope.bindings.get(name, ()))
        block: list[ast.stmt] = getattr(module.parents[parent], "body", [])
        if values == 2 and parent in block[:-1]:
            following = block[block.index(parent) + 1]
            both = span.through(module.span(following))
            if _replaces_nothing(following, name) and "#" not in module.source(both):
                span, values = both, 1
        uses = [use for use in scope.uses.get(name, ()) if not span.holds(module.span(use))]
        return (span, uses) if values == 1 and uses else None

    def _fallback(self, node: ast.expr) -> ast.expr | None:
        parent = self._module.parents[node]
        if type(parent) is ast.BoolOp and type(parent.op) is ast.Or:
            first, *rest = parent.values
            return parent if first is node and all(map(_is_empty_dict, rest)) else None
        if type(parent) is ast.IfExp and parent.body is node and _is_empty_dict(parent.orelse):
            # `x.y if x else {}`: every name in the test must be part of the value itself.
            tests = parent.test.values if isinstance(parent.test, ast.BoolOp) else [parent.test]
            whole = ast.dump(node)
            return parent if all(ast.dump(_tested(test)) in whole for test in tests) else None
        return None

    def _link(self, node: ast.expr) -> tuple[ast.expr, Step] | None:
        module = self._module
        parent = module.parents[node]
        if type(parent) is ast.Attribute:
            call = module.parents[parent]
            if type(call) is ast.Call and call.func is parent and _is_get(call):
                return call, self._keyed("get", call, call.args[0])
            popped = string_of(call.args[0]) if type(call) is ast.Call and call.args else None
            if type(call) is ast.Call and parent.attr == "pop" and popped and popped in REMOVED_KEYS:
                return call, Step("implied", popped, module.span(call))
            span = module.span(parent)
            name_span = replace(span.end, column=span.end_column - len(parent.attr))
            return parent, Step("attribute", parent.attr, span, name_span)
        if type(parent) is ast.Subscript and parent.value is node:
            return parent, self._keyed("item", parent, parent.slice)
        if type(parent) is ast.Call and parent.func is node:
            return parent, Step("call", "", module.span(parent), None, self._call(parent))
        match parent:
            case ast.Call(ast.Name("getattr"), [holder, ast.Constant(str()) as name, *_]) if holder is node:
                return parent, self._keyed("attribute", parent, name)
        return None

    def _call(self, node: ast.Call) -> Call:
        """An argument that is a comprehension, or a variable that holds a list, is given as a list."""
        module, call = self._module, self._module.call(node, depth=1)
        values = (*node.args, *(keyword.value for keyword in node.keywords))
        lists = {
            module.span(value)
            for value in values
            if not isinstance(value, _LISTS) and isinstance(self._value_of(value), (*_LISTS, *COMPREHENSIONS))
        }
        arguments = (
            Argument(each.keyword, Expr(each.value.span, "list")) if each.value.span in lists else each
            for each in call.arguments
        )
        return replace(call, arguments=tuple(arguments))

    def _keyed(self, kind: Literal["get", "item", "attribute"], whole: ast.expr, key: ast.expr) -> Step:
        module, name, name_span = self._module, string_of(key) or "", None
        if name:
            span = module.span(key)
            if (offset := module.source(span).find(name)) >= 0 and span.line == span.end_line:
                name_span = Span(span.line, span.column + offset, span.line, span.column + offset + len(name))
        call = module.call(whole) if type(whole) is ast.Call else None
        return Step(kind, name, module.span(whole), name_span, call)

    def finish(self) -> tuple[Access, ...]:
        confs = {chain.end for chain in self._chains if chain.thing == _CONF}
        uses = ConfReader(self._module, confs, self._runs, self._in_template).read() if confs else {}
        accesses = filter(None, (self._access(chain, uses.get(chain.end)) for chain in self._chains))
        return tuple(sorted(accesses, key=lambda access: (access.end, access.span)))

    def _access(self, chain: _Chain, use: ConfUse | None) -> Access | None:
        module, name = self._module, chain.root_name
        ending, passing, compared = self._ending(chain.end)
        is_telling = any(step.name in _TELLING_STEPS or step.name.startswith("prev_") for step in chain.steps)
        if not (self._in_template or passing or name in _FOLLOWED or is_telling):
            return None
        span = module.span(chain.root)
        if self._quoting_at:
            edited = span if name in REMOVED_KEYS else module.span(chain.end)
            if use:
                edited = use.span.through(use.alternative or use.span)
            quote, editable = self._quoting_at(edited)
            # A default is moved as Python is, which takes one line.
            editable &= not (use and use.default and use.default.span.line < use.default.span.end_line)
        else:
            quote, editable = module.quoting(chain.end)
            editable &= not (use and module.holds_comment(use.holder or use.span))
        return Access(
            owner=chain.owner,
            scope=module.scope_of(chain.end).key,
            origin=chain.origin,
            root=name,
            span=span,
            steps=chain.steps,
            ending=ending,
            passing=passing,
            conf=use,
            quote=quote,
            editable=editable and module.source(span).startswith(name),
            compared_with=compared,
            hidden=tuple(self._inner_variables(chain)),
            tight=is_operand(module, chain.end),
        )

    def _inner_variables(self, chain: _Chain) -> Iterator[str]:
        scope = self._module.scope_of(chain.end)
        while scope.parent and (scope.key != chain.owner or isinstance(scope.node, COMPREHENSIONS)):
            yield from scope.bindings
            scope = scope.parent

    def _ending(self, node: ast.expr) -> tuple[Ending, Passing | None, tuple[str, ...]]:
        module = self._module
        parent = module.parents[node]
        if is_written(node):
            return "write", None, ()
        if type(parent) is ast.Compare:
            strings = (string_of(each) for each in ast.walk(parent))
            return "compared", None, tuple(filter(None, strings))
        is_or = type(parent) is ast.BoolOp and parent.values[-1] is not node
        if is_or or type(parent) is ast.UnaryOp or getattr(parent, "test", None) is node:
            return "optional", None, ()
        keyword = ""
        if type(parent) is ast.keyword:
            keyword, parent = parent.arg or "**", module.parents[parent]
        if isinstance(parent, ast.FormattedValue | ast.JoinedStr):
            return "printed", None, ()
        if type(parent) is not ast.Call:
            return "read", None, ()
        if dotted_name(parent.func) == "bool":
            return "optional", None, ()
        if dotted_name(parent.func) in (OUTPUT, "str", "|string"):
            return "printed", None, ()
        if self._in_template:
            return "read", None, ()
        position = parent.args.index(node) if node in parent.args else -1
        keywords = tuple(each.arg for each in parent.keywords if each.arg)
        return "passed", Passing(mention(module, parent.func), keyword, position, keywords), ()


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


def _replaces_nothing(node: ast.stmt, name: str) -> bool:
    """`if not x: x = {}`, or the same with `x is None`."""
    match node:
        case ast.If(
            ast.UnaryOp(ast.Not(), ast.Name(tested))
            | ast.Compare(ast.Name(tested), [ast.Is()], [ast.Constant(None)]),
            [ast.Assign([ast.Name(assigned)], value)],
            [],
        ):
            return tested == assigned == name and _is_empty_dict(value)
    return False


def _tested(test: ast.expr) -> ast.expr:
    """The `x` of `x is not None`, or else the test itself."""
    if type(test) is ast.Compare and type(test.ops[0]) is ast.IsNot and is_none(test.comparators[0]):
        return test.left
    return test

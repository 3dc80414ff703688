"""Turning a finished trace into plain facts."""

import ast
import re
from collections.abc import Iterable
from typing import Any

from codemods.facts import pipeline as facts
from codemods.facts.module import COMPREHENSIONS, Module, dotted_name, is_storable
from codemods.facts.syntax import Site
from codemods.facts.trace import values
from codemods.facts.trace.decorators import TASK, Decorated, unwrap
from codemods.facts.trace.run import DagState, GroupState, Node, OutputRef, Run, SpotState, TaskState
from codemods.facts.trace.values import (
    Bound,
    Class,
    Closure,
    Instance,
    Place,
    Table,
    Wrapped,
    members,
    reachable,
)
from codemods.facts.trace.wiring import IdOf

_DEPTH = 5
_FILE_NAME = re.compile(r"[^\s{}]+\.(sql|hql|sh|bash|j2|jinja2?|tpl|tmpl|html|json|ya?ml|txt)")
_NOT_RUN = {"dag", "task_group", "default_args", "doc", "doc_md", "doc_rst", "doc_json", "doc_yaml"}
_WITH_PARTS = {"op_args", "op_kwargs", "params", "schedule", "schedule_interval", "hook_params"}
_WIRING_CALLS = {"chain", "chain_linear", "cross_downstream", "set_upstream", "set_downstream"}


def export(run: Run, orphan_of: str | None) -> facts.Trace:
    return _Exporter(run).trace(orphan_of)


class _Exporter:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._numbers: dict[object, int] = {
            each: number for kind in (run.dags, run.groups, run.tasks) for number, each in enumerate(kind)
        }
        self._defaults: dict[int, tuple[int, facts.Keyed]] = {}
        self._identities: dict[int, int] = {}

    def trace(self, orphan_of: str | None) -> facts.Trace:
        run = self._run
        dags = tuple(map(self._dag, run.dags))
        tasks = tuple(map(self._task, run.tasks))
        groups = tuple(
            facts.Group(each.prefix, self._number(each.parent), each.followed) for each in run.groups
        )
        defaults = tuple(keyed for _, keyed in self._defaults.values())
        ran = tuple(sorted(f"{path}:{key}" for path, key in run.ran))
        return facts.Trace(dags, tasks, groups, defaults, ran, orphan_of, run.complete)

    def _number(self, item: DagState | GroupState | TaskState | None) -> int | None:
        return self._numbers.get(item)

    def _dag(self, dag: DagState) -> facts.Dag:
        module, node, entries = dag.call.frame.module, dag.call.node, dag.arguments.entries
        callbacks = [entry.value for name, entry in entries.items() if str(name).endswith("_callback")]
        statement = module.statement(node)
        macros = [dag.arguments.value(name) for name in ("user_defined_macros", "user_defined_filters")]
        return facts.Dag(
            dag_id=values.as_string(dag.dag_id),
            site=_site((module, node)),
            inlets=tuple(map(_site, dag.call.keywords.inlets or [(module, node)])),
            statement=module.span(node if node in getattr(statement, "decorator_list", ()) else statement),
            entry=_site(dag.entry),
            arguments=self._table(dag.arguments, _DEPTH),
            positional=len(getattr(node, "args", ())),
            spelled=dag.spelled,
            foreign=dag.foreign,
            function_params=dag.function_params,
            escaped=dag.escaped,
            inspected=dag.inspected,
            read_attributes=tuple((name, _site(at)) for name, at in dag.read_attributes.items()),
            callbacks=_definitions(reachable(callbacks, _inside)),
            macros=_definitions(reachable(macros, _inside)),
        )

    def _task(self, task: TaskState) -> facts.Task:
        given = {**task.defaults.entries, **task.arguments.entries}
        if task.instance:
            given |= task.instance.made.keywords.entries if task.instance.made else {}
        callbacks = [entry.value for name, entry in given.items() if str(name).endswith("_callback")]
        used = [
            e.value
            for name, e in given.items()
            if name not in _NOT_RUN and not str(name).endswith("_callback")
        ]
        carried = list(reachable([*used, *task.arguments.rest, task.instance], _inside))
        strings = [*used, *(each for value in carried for each in members(value))]
        if id(task.defaults) not in self._defaults:
            self._defaults[id(task.defaults)] = (len(self._defaults), self._table(task.defaults, 2))
        is_python = task.function is not None and not task.operator.startswith(TASK)
        return facts.Task(
            task_id=task.task_id,
            dag=self._number(task.dag),
            group=self._number(task.group),
            operator=task.operator,
            subclass=_definitions([task.instance.of])[0] if task.instance else "",
            site=_site(task.site),
            inner=_site(task.inner),
            call=task.inner[0].call(node, depth=3)
            if is_python and type(node := task.inner[1]) is ast.Call
            else None,
            placement=_placement(*task.site),
            mapped=task.mapped,  # type: ignore[arg-type]
            arguments=self._table(
                task.arguments, _DEPTH if self._run.touched or "Trigger" in task.operator else 2
            ),
            defaults=self._defaults[id(task.defaults)][0],
            function=self._callee(task.function),
            code=_definitions(carried),
            callbacks=_definitions(reachable(callbacks, _inside)),
            templates=tuple(sorted({_site(each) for each in carried if type(each) is values.TemplateMark})),
            files=tuple(
                sorted(
                    {
                        str(s)
                        for s in strings
                        if isinstance(s, str) and len(s) < 300 and _FILE_NAME.fullmatch(s)
                    }
                )
            ),
            upstream=tuple(self._numbers[each] for each, sure in task.upstream.items() if sure),
            maybe_upstream=tuple(self._numbers[each] for each, sure in task.upstream.items() if not sure),
            role=task.role,  # type: ignore[arg-type]
            region=tuple(map(self._identity, task.region)),
            escaped=task.escaped,
            handled=task.handled,
            assigned=tuple(task.assigned),
            stack=tuple(map(_site, task.stack)),
            spots=tuple(map(self._spot, task.spots)),
        )

    def _identity(self, serial: int) -> int:
        return self._identities.setdefault(serial, len(self._identities) + 1)

    def _spot(self, spot: SpotState) -> facts.Spot:
        module = spot.frame.module
        held = {name: getattr(value, "core", value) for name, value in spot.variables.items()}
        outputs = tuple(name for name, value in held.items() if type(value) is OutputRef)
        held |= {name: held[name].task for name in outputs}
        variables = {name: self._numbers[value] for name, value in held.items() if type(value) is TaskState}
        operand = spot.operand and module.span(spot.operand)
        statement = module.span(spot.statement)
        operand = (
            operand if operand and statement.holds(operand) and type(spot.statement) is ast.Expr else None
        )
        return facts.Spot(
            module.path,
            statement,
            spot.during,
            variables,
            outputs,
            spot.upstream,
            self._number(spot.group),
            operand,
        )

    def _table(self, table: Table, depth: int) -> facts.Keyed:
        entries = {
            str(key): facts.Given(
                self._value(entry.value, depth - 1), self._written(entry.place), entry.certain
            )
            for key, entry in table.entries.items()
            if isinstance(key, str)
        }
        return facts.Keyed(
            entries, table.open or len(entries) < len(table.entries), table.display and _site(table.display)
        )

    def _written(self, place: Place | None) -> facts.Written | None:
        if place is None:
            return None
        module, holder, position, keyword, node, outer = place
        value = node and module.expr(node, depth=keyword in _WITH_PARTS)
        pinned = (holder, position) in self._run.asked_for
        return facts.Written(
            module.path, module.span(holder), position, keyword, value, pinned, self._written(outer)
        )

    def _value(self, value: Any, depth: int) -> facts.Value:
        kind = type(value)
        if isinstance(value, str):
            return str.__str__(value)[:2000] if is_storable(value) else facts.Unknown()
        if kind in (int, float, bool, type(None)):
            return value  # type: ignore[no-any-return]
        if kind is values.Opaque:
            return facts.Unknown(self._identity(value.identity))
        if kind is OutputRef or kind is IdOf:
            return facts.Output(self._numbers[value.task])
        if kind is values.External:
            return facts.Named(value.dotted)
        if kind is values.When:
            return facts.Moment(value.zone)
        if kind is values.OneOf:
            return facts.Choice(tuple(self._value(each, depth) for each in value.options))
        if kind is Instance:
            bases = [each.dotted for each in value.of.outside_bases if type(each) is values.External]
            return facts.Made(bases[0] if bases else "", (), {})
        if depth >= 0 and kind is Table:
            return self._table(value, depth)
        if depth >= 0 and kind is values.Seq:
            return facts.Listed(tuple(self._value(each, depth - 1) for each in value.items), value.open)
        if kind is values.Made:
            keywords = value.keywords.entries.items() if depth >= 0 else ()
            arguments = tuple(self._value(each, depth - 1) for each in value.arguments) if depth >= 0 else ()
            return facts.Made(
                value.dotted, arguments, {str(k): self._value(e.value, depth - 1) for k, e in keywords}
            )
        return self._callee(value) or facts.Unknown()

    def _callee(self, value: Any) -> facts.Callee | None:
        closure = unwrap(value)
        if closure is None:
            return None
        layers = [value]
        while layers[-1] is not closure:
            layers.append(layers[-1].wraps if type(layers[-1]) is Closure else layers[-1].function)
        return facts.Callee(
            *(closure.frame.module.path, closure.scope.key),
            bound=any(type(layer) is Bound for layer in layers),
            wrapped=any(type(layer) is not Bound for layer in layers[:-1]),
            partial=any(type(layer) is Wrapped and layer.by == "partial" for layer in layers),
        )


def _inside(value: Any) -> Iterable[Any]:
    """What a task gets hold of when it is given `value`."""
    kind = type(value)
    if kind is Closure:
        scope, frame = value.scope, value.frame
        captured = [frame.variables.get(name) for name in scope.loads] if frame.parent else []
        return [value.wraps, *value.defaults.values(), *captured]
    if kind is Bound:
        return [value.function, value.receiver.of if type(value.receiver) is Instance else None]
    if kind is Wrapped:
        return [value.function, *value.arguments, value.keywords]
    if kind is Instance:
        return [value.of, value.unknown, *value.attributes.values()]
    if kind is Decorated:
        return [value.function]
    return members(value)


def _definitions(found: Iterable[Any]) -> tuple[str, ...]:
    owned = (each for each in found if type(each) is Closure or type(each) is Class)
    return tuple(
        sorted({f"{each.frame.module.path}:{each.frame.module.scopes[each.node].key}" for each in owned})
    )


def _site(node: Node) -> Site:
    return Site(node[0].path, node[0].span(node[1]))


def _placement(module: Module, call: ast.expr) -> facts.Placement:
    statement, scope = module.statement(call), module.scope_of(call)
    uses, variable = [call], ""
    if type(statement) is ast.Assign and statement.value is call and len(statement.targets) == 1:
        variable = getattr(statement.targets[0], "id", "")
        owner = scope.owner(variable)
        uses = (
            [call]
            if owner is None
            else [use for use in owner.uses.get(variable, ()) if not _is_inside(module, use, call)]
        )
    enclosing = [parent for _, parent in module.ancestors(call)]
    within = enclosing[: enclosing.index(statement)]
    around = enclosing[: enclosing.index(scope.node) + 1] if scope.node in enclosing else enclosing
    return facts.Placement(
        statement=module.span(statement),
        variable=variable,
        wiring_only=all(_is_wiring(module, use) for use in uses),
        scope=scope.key,
        hoistable=isinstance(statement, ast.Expr | ast.Assign)
        and not any(
            isinstance(each, (*COMPREHENSIONS, ast.Lambda, ast.IfExp, ast.BoolOp)) for each in within
        ),
        looped=any(isinstance(each, (*COMPREHENSIONS, ast.For, ast.While)) for each in around),
    )


def _is_inside(module: Module, node: ast.AST, holder: ast.AST) -> bool:
    return any(parent is holder for _, parent in module.ancestors(node))


def _is_wiring(module: Module, node: ast.AST) -> bool:
    """Whether the value of `node` is used for edges and nothing else."""
    for child, parent in module.ancestors(node):
        if type(parent) is ast.BinOp and isinstance(parent.op, ast.RShift | ast.LShift):
            if parent.left is child:
                return True
        elif type(parent) is ast.Attribute:
            return parent.attr in _WIRING_CALLS
        elif type(parent) is ast.Call:
            name = getattr(parent.func, "attr", None) or dotted_name(parent.func)
            return name in _WIRING_CALLS
        elif not isinstance(parent, ast.List | ast.Tuple):
            return type(parent) is ast.Expr
    return False

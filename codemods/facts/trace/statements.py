"""Executing statements. Where a condition is unknown, every branch runs and the results are merged."""

import ast
from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from codemods.facts.module import local_name
from codemods.facts.names import bound_path
from codemods.facts.trace import library, operations
from codemods.facts.trace.evaluator import Evaluator
from codemods.facts.trace.run import DagState, SpotState, TaskState
from codemods.facts.trace.values import (
    MAX_OPTIONS,
    MISSING,
    Class,
    Closure,
    Entry,
    External,
    Frame,
    Invocation,
    Lazy,
    OneOf,
    Opaque,
    Seq,
    Table,
    Wrapped,
    either,
    truth,
)

Signal = str | None  # "return", "raise", "break" or "continue"

_EXACT_TURNS = 2


class Executor(Evaluator):
    @abstractmethod
    def set_attribute(self, target: Any, name: str, value: Any) -> None: ...

    @abstractmethod
    def enter(self, manager: Any, frame: Frame, node: ast.expr) -> tuple[Any, Callable[[], object]]: ...

    def execute(self, block: list[ast.stmt], frame: Frame) -> Signal:
        run = self.run
        for statement in block:
            handler = _STATEMENTS.get(type(statement))
            if handler:
                run.step()
                frame.statement, touched = statement, len(run.touched)
                signal = handler(self, statement, frame)
                if len(run.touched) > touched:
                    self._note_spots(statement, frame, touched)
                if signal:
                    return signal
        return None

    def _note_spots(self, statement: ast.stmt, frame: Frame, since: int) -> None:
        """Remember what is in scope after a statement that made or wired an all_done task."""
        run, module = self.run, frame.module

        def block_of(node: ast.AST) -> object:
            while isinstance(parent := module.parents[node], ast.With):
                node = parent
            return parent, node in getattr(parent, "body", ())

        for task in dict.fromkeys(run.touched[since:]):
            made = (task.made_in or {}).get(frame)
            if made and block_of(made) == block_of(statement) and not isinstance(statement, ast.Return):
                operand = task.operand if task.operand and module.parents.get(task.operand) else None
                group = run.open_groups[-1] if run.open_groups else None
                spot = SpotState(frame, statement, False, visible(frame), len(task.upstream), group, operand)
                task.spots.append(spot)

    def assign(self, target: ast.expr, value: Any, frame: Frame, source: ast.expr | None = None) -> None:
        run = self.run
        if type(target) is ast.Name:
            name = target.id
            if name in frame.scope.outer_names:
                owner = frame.scope.owner(name)
                while frame.parent and frame.scope is not owner:
                    frame = frame.parent
                if run.region and name in frame.variables:
                    value = either(frame.variables[name], value)
                run.changing(frame)
            frame.variables[name] = value
            frame.sources.pop(name, None)
        elif isinstance(target, ast.Tuple | ast.List):
            items, is_open = operations.iterate(run, value)
            if type(value) is OneOf:
                items = [operations.item(run, value, i) for i in range(len(target.elts))]
            elif is_open or len(items) != len(target.elts):
                items = [either(*items)] * len(target.elts)
            for element, each in zip(target.elts, items, strict=True):
                if type(element) is ast.Starred:
                    element, each = element.value, Opaque(value)
                self.assign(element, each, frame)
        elif type(target) is ast.Attribute:
            holder = self.evaluate(target.value, frame)
            if target.attr == "trigger_rule" and value == "all_done":
                self._note_rule_statement(getattr(holder, "core", holder), target, frame)
            self.set_attribute(holder, target.attr, value)
            if target.attr == "concurrency" and type(dag := getattr(holder, "core", holder)) is DagState:
                dag.read_attributes.setdefault(target.attr, (frame.module, target))
        elif type(target) is ast.Subscript:
            self._store(self.evaluate(target.value, frame), self.evaluate(target.slice, frame), value, True)

    def _note_rule_statement(self, task: Any, target: ast.Attribute, frame: Frame) -> None:
        """`x = Operator(...)`, then `x.trigger_rule = "all_done"`, is as good as giving the argument."""
        module = frame.module
        if type(task) is not TaskState or task.made_in is not None or task.site[0] is not module:
            return
        made, statement = module.statement(task.site[1]), module.parents[target]
        match made, statement:
            case ast.Assign([ast.Name(name)]), ast.Assign([ast.Attribute(ast.Name(same))]) if name == same:
                if module.parents[made] is module.parents[statement] and task.region == self.run.region:
                    task.made_in, task.rule_statement = {frame: made}, module.span(statement)
                    self.run.touched.append(task)

    def _store(self, container: Any, key: Any, value: Any, certain: bool) -> None:
        run = self.run
        if type(container) is OneOf:
            for option in container.options:
                self._store(option, key, value, False)
        elif type(container) is Table:
            run.changing(container).display = None
            operations.store(
                container, key, Entry(value, None, certain and run.is_certain_for(container.region))
            )
        elif type(container) is Seq:
            items = run.changing(container).items
            if not container.open and type(key) is int and -len(items) <= key < len(items):
                items[key] = (
                    value if certain and run.is_certain_for(container.region) else either(items[key], value)
                )
            else:
                container.open = True
                items.append(OneOf((value,)))

    def fork(self, frame: Frame, branches: list[list[ast.stmt]]) -> Signal:
        """Run each branch from the same state, and go on with what any of them may have left."""
        run, before, region = self.run, frame.variables, self.run.region
        survivors, signals, may_leave = [], set(), False
        for block in branches:
            frame.variables = dict(before)
            run.enter_region()
            entered = run.region
            signal = self.execute(block, frame)
            may_leave |= run.region != entered or signal not in (None, "raise")
            run.region = region
            signals.add(signal)
            if signal in ("break", "continue"):
                frame.jumps.append((signal, frame.variables))
            elif signal is None:
                survivors.append(frame.variables)
        frame.variables = _merge(survivors) if survivors else before
        if may_leave:
            run.enter_region()
        return (
            None if survivors else next(s for s in ("continue", "break", "return", "raise") if s in signals)
        )

    def _if(self, node: ast.If, frame: Frame) -> Signal:
        known = truth(self.evaluate(node.test, frame))
        if known is None:
            return self.fork(frame, [node.body, node.orelse])
        return self.execute(node.body if known else node.orelse, frame)

    def _match(self, node: ast.Match, frame: Frame) -> Signal:
        return self.fork(frame, [*(case.body for case in node.cases), []])

    def _try(self, node: ast.Try, frame: Frame) -> Signal:
        signal = self.execute(node.body, frame) or self.execute(node.orelse, frame)
        if signal == "raise" and node.handlers:
            signal = self.fork(frame, [handler.body for handler in node.handlers])
        elif node.handlers:
            region = self.run.region
            self.fork(frame, [[], *(handler.body for handler in node.handlers)])
            self.run.region = region
        return self.execute(node.finalbody, frame) or signal

    def _turns(self, items: list[Any], is_open: bool) -> Iterator[tuple[Any, bool]]:
        """The item of each turn of a loop, and whether the turn may not happen, or stands for several."""
        run, tasks, dags = self.run, len(self.run.tasks), len(self.run.dags)
        for turn, item in enumerate(items):
            if _EXACT_TURNS <= turn < len(items) - _EXACT_TURNS and len(run.dags) == dags and run.is_weary:
                item = Opaque(*items[turn:]) if len(items) - turn > MAX_OPTIONS else either(*items[turn:])
                yield item, True
                break
            yield item, is_open
        else:
            if not (is_open and len(items) == 1 and type(item) is Opaque):
                return
        # A second turn of an unknown loop shows how its tasks are chained and whether they repeat.
        if len(run.tasks) > tasks:
            yield Opaque(item) if type(item) is Opaque else item, True

    def _loop(self, node: ast.For | ast.While, frame: Frame) -> Signal:
        run, region, returns, outer_jumps = self.run, self.run.region, len(frame.returns), frame.jumps
        items, is_open = [Opaque()], True
        if isinstance(node, ast.For):
            items, is_open = operations.iterate(run, self.evaluate(node.iter, frame))
        frame.jumps, signal = [], None
        for item, is_unsure in self._turns(items, is_open):
            if isinstance(node, ast.For):
                self.assign(node.target, item, frame)
            run.step()
            start = run.region
            signal = self.fork(frame, [node.body, []]) if is_unsure else self.execute(node.body, frame)
            resumed = [state for kind, state in frame.jumps if kind == "continue"]
            frame.jumps = [jump for jump in frame.jumps if jump[0] == "break"]
            frame.variables = _merge([frame.variables, *resumed])
            if not frame.jumps and len(frame.returns) == returns:
                run.region = start
            if signal not in (None, "continue") and not resumed:
                break
        broke = [state for _, state in frame.jumps]
        frame.variables, frame.jumps = _merge([frame.variables, *broke]), outer_jumps
        if len(frame.returns) == returns:
            run.region = region
        if signal in ("return", "raise") and not broke:
            return signal
        if not node.orelse or signal == "break":
            return None
        return self.fork(frame, [node.orelse, []]) if broke else self.execute(node.orelse, frame)

    def _with(self, node: ast.With, frame: Frame) -> Signal:
        exits = []
        try:
            for item in node.items:
                value, leave = self.enter(self.evaluate(item.context_expr, frame), frame, item.context_expr)
                exits.append(leave)
                if item.optional_vars:
                    self.assign(item.optional_vars, value, frame)
            return self.execute(node.body, frame)
        finally:
            for leave in reversed(exits):
                leave()

    def _expression(self, node: ast.Expr, frame: Frame) -> None:
        if type(node.value) is not ast.Constant:
            self.evaluate(node.value, frame)

    def _assignment(self, node: ast.Assign | ast.AnnAssign, frame: Frame) -> None:
        if node.value:
            value = self.evaluate(node.value, frame)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self.assign(target, value, frame)

    def _augmented(self, node: ast.AugAssign, frame: Frame) -> None:
        old, operand = self.evaluate(node.target, frame), self.evaluate(node.value, frame)
        call = Invocation([operand], self.run.table(), False, frame, node.value)
        if type(old) is Seq and old.kind is list and type(node.op) is ast.Add:
            library.sequence_method(self.run, old, "extend", call)
        elif type(old) is Table and type(node.op) is ast.BitOr:
            library.table_method(self.run, old, "update", call)
        else:
            self.assign(node.target, self.combine(old, node.op, operand, frame, node.value), frame)

    def _delete(self, node: ast.Delete, frame: Frame) -> None:
        for target in node.targets:
            if type(target) is ast.Name:
                frame.variables.pop(target.id, None)
            elif type(target) is ast.Subscript and type(table := self.evaluate(target.value, frame)) is Table:
                key = self.evaluate(target.slice, frame)
                library.forget(self.run.changing(table), key, self.run.is_certain_for(table.region))

    def _return(self, node: ast.Return, frame: Frame) -> Signal:
        frame.returns.append(self.evaluate(node.value, frame) if node.value else None)
        return "return"

    def _import(self, node: ast.Import | ast.ImportFrom, frame: Frame) -> None:
        for alias in node.names:
            path = bound_path(frame.module, alias)
            if alias.name == "*":
                frame.stars.append(path[:-1])
            else:
                frame.variables[local_name(alias)] = Lazy(frame.module.path, path)

    def _define(self, node: ast.FunctionDef | ast.ClassDef, frame: Frame) -> None:
        decorators = [(each, self.evaluate(each, frame)) for each in node.decorator_list]
        value: Any = self._class(node, frame) if isinstance(node, ast.ClassDef) else self.closure(node, frame)
        for decorator_node, decorator in reversed(decorators):
            result = self.call(decorator, Invocation([value], self.run.table(), False, frame, decorator_node))
            if type(result) is Opaque:
                by = decorator.dotted if type(decorator) is External else ""
                result = value if type(value) is Class else Wrapped(value, by)
            value = result
        frame.variables[node.name] = value

    def _class(self, node: ast.ClassDef, frame: Frame) -> Class:
        body = self.run.frame(frame.module, frame.module.scopes[node], frame)
        made = Class(self.run, node, body, [self.evaluate(base, frame) for base in node.bases])
        self.run.made.append(made)
        self.execute(node.body, body)
        made.attributes = body.variables
        is_enum = any(type(base) is External and base.dotted.startswith("enum.") for base in made.lineage)
        for name, value in made.attributes.items():
            function: Any = value
            while type(function) is Wrapped or getattr(function, "wraps", None):
                function = function.function if isinstance(function, Wrapped) else function.wraps
            if type(function) is Closure:
                function.holder = function.holder or made
            elif is_enum and not name.startswith("_"):
                member = made.attributes[name] = self.run.instance(made)
                member.attributes = {"_name_": name, "name": name, "value": value}
        return made


def visible(frame: Frame) -> dict[str, Any]:
    """The variables that code in `frame` can name."""
    outer = visible(frame.parent) if frame.parent else {}
    return {
        name: value for name, value in outer.items() if name not in frame.scope.bindings
    } | frame.variables


def _merge(states: list[dict[str, Any]]) -> dict[str, Any]:
    merged = states[0]
    for state in states[1:]:
        for name, value in state.items():
            if (old := merged.get(name, MISSING)) is not value:
                merged[name] = value if old is MISSING else either(old, value)
    return merged


_STATEMENTS: dict[type, Callable[[Executor, Any, Frame], Signal]] = {
    ast.Expr: Executor._expression,
    ast.Assign: Executor._assignment,
    ast.AnnAssign: Executor._assignment,
    ast.AugAssign: Executor._augmented,
    ast.Delete: Executor._delete,
    ast.If: Executor._if,
    ast.Match: Executor._match,
    ast.Try: Executor._try,
    ast.For: Executor._loop,
    ast.While: Executor._loop,
    ast.With: Executor._with,
    ast.Return: Executor._return,
    ast.Import: Executor._import,
    ast.ImportFrom: Executor._import,
    ast.FunctionDef: Executor._define,
    ast.AsyncFunctionDef: Executor._define,
    ast.ClassDef: Executor._define,
    ast.Raise: lambda executor, node, frame: "raise",
    ast.Break: lambda executor, node, frame: "break",
    ast.Continue: lambda executor, node, frame: "continue",
}

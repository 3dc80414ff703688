"""Executing statements."""

import ast
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from codemods.read.python.module import imported_path, local_name
from codemods.read.python.names import bound_path, outside_name
from codemods.read.trace import doubt, flow, library, operations
from codemods.read.trace.code import Class, Closure, Frame, Instance, Invocation, Wrapped
from codemods.read.trace.containers import Entry, Seq, Table, is_unknown
from codemods.read.trace.evaluator import Evaluator, Signal
from codemods.read.trace.pipeline import spots
from codemods.read.trace.run import DagState, TaskState
from codemods.read.trace.values import External, Lazy, Namespace, OneOf, Opaque, either, is_constant, options

# Decorators that hand a class back with the attributes that its body gave it.
_PLAIN_DECORATORS = ("dataclasses.", "attr.", "attrs.", "functools.", "typing.", "enum.")


class Executor(Evaluator):
    @abstractmethod
    def set_attribute(self, target: Any, name: str, value: Any) -> None: ...

    @abstractmethod
    def globals_of(self, namespace: Namespace) -> Frame | None: ...

    @abstractmethod
    def import_name(self, name: str, dotted: str, frame: Frame) -> None: ...

    def execute(self, block: list[ast.stmt], frame: Frame) -> Signal:
        run = self.run
        for statement in block:
            handler = _STATEMENTS.get(type(statement))
            if handler:
                run.step()
                frame.statement, waiting = statement, len(run.awaiting_spot)
                signal = handler(self, statement, frame)
                if len(run.awaiting_spot) > waiting:
                    spots.note_statement(run, statement, frame, waiting)
                if signal:
                    return signal
        return None

    def rebind(self, frame: Frame, name: str, value: Any) -> None:
        """Assign a variable from outside its own frame. An importer may have taken the old value."""
        if self.run.region or frame.owner is not self.run:
            value = either(frame.variables.get(name, value), value)
        self.run.changing(frame).bind(name, value)

    def assign(self, target: ast.expr, value: Any, frame: Frame) -> None:
        run = self.run
        if type(target) is ast.Name:
            name = target.id
            if name not in frame.scope.outer_names:
                frame.bind(name, value)
                return
            owner = frame.scope.owner(name)
            while frame.parent and frame.scope is not owner:
                frame = frame.parent
            self.rebind(frame, name, value)
        elif isinstance(target, ast.Tuple | ast.List):
            items, is_open = operations.iterate(run, value)
            is_exact = not any(type(each) is ast.Starred for each in target.elts)
            if type(value) is OneOf and is_exact and all(type(each) is Seq for each in value.options):
                items = [operations.item(run, value, i) for i in range(len(target.elts))]
            elif is_open or len(items) != len(target.elts):
                items = [either(*items)] * len(target.elts)
            for element, each in zip(target.elts, items, strict=True):
                if type(element) is ast.Starred:
                    element, each = element.value, Opaque(value)
                self.assign(element, each, frame)
        elif type(target) is ast.Attribute:
            holder = self.evaluate(target.value, frame)
            core = getattr(holder, "core", holder)
            if type(core) is TaskState:
                spots.note_assignment(run, core, target, value, frame)
            elif type(core) is DagState:
                core.attribute_uses.setdefault((target.attr, "assigned"), (frame.module, target))
            self.set_attribute(holder, target.attr, value)
        elif type(target) is ast.Subscript:
            self._store(self.evaluate(target.value, frame), self.evaluate(target.slice, frame), value, True)

    def _store(self, container: Any, key: Any, value: Any, certain: bool) -> None:
        run = self.run
        if type(container) is OneOf:
            for option in container.options:
                self._store(option, key, value, False)
        elif type(container) is Table:
            run.changing(container)
            operations.store(
                container, key, Entry(value, None, certain and run.is_certain_for(container.region))
            )
        elif type(container) is Seq:
            items = run.changing(container).items
            if not container.open and type(key) is int and -len(items) <= key < len(items):
                is_sure = certain and run.is_certain_for(container.region)
                items[key] = value if is_sure else either(items[key], value)
            else:
                container.shuffle()
                container.items.append(OneOf((value,)) if type(key) is int else Opaque(value))
        elif type(container) is Namespace:
            self.set_unknown_attribute(container, key, value)
        elif type(container) is not External:
            doubt.expose(run, Opaque(container, value))

    def set_unknown_attribute(self, target: Any, name: Any, value: Any) -> None:
        """`setattr(target, name, value)`."""
        if is_constant(name):
            self.set_attribute(target, str(name), value)
            return
        for each in options(target):
            if type(each) is not Namespace:
                self.call_unknown(
                    each, Invocation([], self.run.table(), False, self.run.frames[-1], ast.Constant(None))
                )
            # DAGs are made global under their ids, which are no names of the file's settings.
            elif not _may_be_a_dag(value, self.run.dags) and (frame := self.globals_of(each)):
                doubt.blur(self.run, frame)

    @abstractmethod
    def call_unknown(self, callee: Any, call: Invocation) -> Opaque: ...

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
        run, region, results = self.run, self.run.region, []
        if not any(type(each) in (Seq, Table, Opaque, Instance) for each in options(old)):
            results.append(self.combine(old, node.op, operand, frame, node.value))
        else:
            for each in options(old):
                if type(old) is OneOf:
                    run.enter_region()
                results.append(self._in_place(each, node, operand, frame))
                run.region = region
        if (new := either(*results)) is not old:
            self.assign(node.target, new, frame)

    def _in_place(self, old: Any, node: ast.AugAssign, operand: Any, frame: Frame) -> Any:
        call, kind = Invocation([operand], self.run.table(), False, frame, node.value), type(node.op)
        if type(old) is Table and kind is ast.BitOr:
            library.table_method(self.run, old, "update", call)
        elif type(old) is Seq and (old.kind, kind) in ((list, ast.Add), (set, ast.BitOr)):
            library.sequence_method(self.run, old, "extend", call)
        else:
            if kind not in (ast.RShift, ast.LShift):
                doubt.expose(self.run, old)
            return self.combine(old, node.op, operand, frame, node.value)
        return old

    def _delete(self, node: ast.Delete, frame: Frame) -> None:
        for target in node.targets:
            if type(target) is ast.Name:
                frame.variables.pop(target.id, None)
            elif isinstance(target, ast.Subscript | ast.Attribute):
                holder = self.evaluate(target.value, frame)
                if type(holder) is Table and type(target) is ast.Subscript:
                    library.forget(self.run, holder, self.evaluate(target.slice, frame))
                else:
                    doubt.expose(self.run, holder)

    def _return(self, node: ast.Return, frame: Frame) -> Signal:
        frame.returns.append(self.evaluate(node.value, frame) if node.value else None)
        return "return"

    def _import(self, node: ast.Import | ast.ImportFrom, frame: Frame) -> None:
        for alias in node.names:
            self.import_name(local_name(alias), imported_path(node, alias), frame)
            if alias.name != "*":
                frame.bind(local_name(alias), Lazy(frame.module.path, bound_path(frame.module, alias)))

    def _define(self, node: ast.FunctionDef | ast.ClassDef, frame: Frame) -> None:
        decorators = [(each, self.evaluate(each, frame)) for each in node.decorator_list]
        value: Any = self._class(node, frame) if isinstance(node, ast.ClassDef) else self.closure(node, frame)
        for decorator_node, decorator in reversed(decorators):
            by = outside_name(frame.module, getattr(decorator_node, "func", decorator_node))
            if type(value) is Class and by.startswith(_PLAIN_DECORATORS):
                continue
            result = self.call(decorator, Invocation([value], self.run.table(), False, frame, decorator_node))
            if type(result) is Opaque:
                result = value if type(value) is Class else Wrapped(value, by)
            value = result
        frame.bind(node.name, value)

    def _class(self, node: ast.ClassDef, frame: Frame) -> Class:
        body = self.run.frame(frame.module, frame.module.scopes[node], frame)
        made = Class(self.run, node, body, [self.evaluate(base, frame) for base in node.bases])
        self.run.made.append(made)
        self.execute(node.body, body)
        made.attributes = body.variables
        made.is_blurred = any(
            "ABCMeta" not in ast.unparse(each) for each in node.keywords if each.arg == "metaclass"
        )
        for name, value in made.attributes.items():
            function: Any = value
            while type(function) is Wrapped or getattr(function, "wraps", None):
                function = function.function if isinstance(function, Wrapped) else function.wraps
            if type(function) is Closure:
                if function.frame.owner is self.run:  # an imported one is shared with other files
                    function.holder = function.holder or made
            elif made.is_enum and not name.startswith("_"):
                member = made.attributes[name] = self.run.instance(made)
                member.attributes = {"_name_": name, "name": name, "value": value}
        return made


def _may_be_a_dag(value: Any, dags: list[DagState]) -> bool:
    return any(doubt.is_in_graph(each) for each in options(value)) or (bool(dags) and is_unknown(value))


_STATEMENTS: dict[type, Callable[[Executor, Any, Frame], Signal]] = {
    ast.Expr: Executor._expression,
    ast.Assign: Executor._assignment,
    ast.AnnAssign: Executor._assignment,
    ast.AugAssign: Executor._augmented,
    ast.Delete: Executor._delete,
    ast.If: flow.choose,
    ast.Match: flow.match,
    **dict.fromkeys((ast.Try, getattr(ast, "TryStar", ast.Try)), flow.attempt),
    ast.For: flow.loop,
    ast.While: flow.loop,
    ast.With: flow.within,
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

"""Calls, attributes and imports: the part of a trace that follows the project's own code."""

import ast
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from codemods.facts.locate import Locator
from codemods.facts.module import Module, parts_of
from codemods.facts.trace import dates, library, objects, wiring
from codemods.facts.trace.decorators import DECORATED, Decorators
from codemods.facts.trace.evaluator import external
from codemods.facts.trace.operations import DURATIONS
from codemods.facts.trace.run import MAX_DEPTH, DagState, GroupState, OutputRef, Run, TaskState
from codemods.facts.trace.statements import Executor
from codemods.facts.trace.values import (
    MISSING,
    Bound,
    Class,
    Closure,
    External,
    Frame,
    Instance,
    Invocation,
    Lazy,
    Made,
    Namespace,
    Native,
    OneOf,
    Opaque,
    Place,
    Seq,
    Super,
    Table,
    When,
    Wrapped,
    Zone,
    either,
    is_constant,
)

_HARMLESS = ("logging.", "json.", "builtins.", "warnings.", "pprint.")
_WIRING_HOOKS = ("add", "roots", "leaves", "get_roots", "get_leaves", "update_relative", "add_task")


class Modules(Protocol):
    locator: Locator

    def load(self, path: str, importer: "Interpreter") -> Frame | None: ...


class Interpreter(Executor):
    def __init__(self, modules: Modules) -> None:
        self.run = Run()
        self._modules = modules
        self._resolving: set[Lazy] = set()
        self._decorators = Decorators(self.run, self.call)

    def execute_module(self, module: Module) -> Frame:
        run = self.run
        frame = run.modules[module.path] = Frame(run, module, module.root, None)
        frame.variables["__name__"] = "dag_module"
        outer = run.region, run.open_dags, run.open_groups
        run.region, run.open_dags, run.open_groups = (), [], []
        run.frames.append(frame)
        try:
            self.execute(module.tree.body, frame)
        finally:
            run.frames.pop()
            run.region, run.open_dags, run.open_groups = outer
        return frame

    def resolve(self, name: Lazy) -> Any:
        found = self._modules.locator.find(*name)
        if found is None:
            return False if name.dotted == "typing.TYPE_CHECKING" else external(name.dotted)
        if name in self._resolving:
            return Opaque()
        self._resolving.add(name)
        try:
            value: Any = Namespace(found[0])
            for part in filter(None, found[1].split(".")):
                value = self._member(value, part) if type(value) is Namespace else Opaque()
        finally:
            self._resolving.discard(name)
        return value

    def _member(self, namespace: Namespace, name: str) -> Any:
        if child := self._modules.locator.child(namespace.path, name):
            frame = self._modules.load(namespace.path, self)
            # A package may rebind the name of one of its modules, as in `from .tool import tool`.
            value = self.lookup(name, frame) if frame and name in frame.variables else MISSING
            return Namespace(child) if value is MISSING or type(value) is Opaque else value
        frame = self._modules.load(namespace.path, self)
        value = self.lookup(name, frame) if frame else MISSING
        return Opaque() if value is MISSING else value

    def attribute(self, value: Any, name: str, frame: Frame, node: ast.expr) -> Any:
        kind, run = type(value), self.run
        if kind is Opaque:
            return value.part(name)
        if kind is External:
            result = external(f"{value.spelled}.{name}")
            owner, _, member = result.dotted.rpartition(".")
            if owner == "airflow.sdk.TriggerRule":
                return member.lower()
            return False if result.dotted == "typing.TYPE_CHECKING" else result
        if kind is Instance:
            return self._instance_attribute(value, name, frame, node)
        if kind is Namespace:
            return self._member(value, name)
        if isinstance(value, str):
            return (
                value if name == "value" else Native(partial(library.string_method, run, value, name), value)
            )
        if kind is Seq:
            return Native(partial(library.sequence_method, run, value, name), value)
        if kind is Table:
            return Native(partial(library.table_method, run, value, name), value)
        if kind is Class:
            return self._class_attribute(value, name)
        if kind is Super:
            return self._super_attribute(value, name, frame, node)
        if kind is OneOf:
            return either(
                *(self.attribute(each, name, frame, node) for each in value.options if each is not None)
            )
        if kind is When and name in ("tzinfo", "tz", "timezone"):
            return Zone(value.zone) if value.zone else Opaque()
        if kind is When or kind is Zone:
            return Native(partial(dates.method, value, name))
        if kind is Made:
            return value.unknown.part(name)
        if kind in (TaskState, OutputRef, DagState, GroupState):
            return objects.attribute(run, value, name, (frame.module, node))
        if kind in DECORATED:
            return self._decorators.attribute(value, name)
        if kind is Closure and name == "__name__":
            return getattr(value.node, "name", "<lambda>")
        return Opaque(value)

    def _bind(self, member: Any, receiver: Any, owner: Class, frame: Frame, node: ast.expr) -> Any:
        function = member
        while type(function) is Wrapped and function.by != "partial":
            function = function.function
        if type(function) is not Closure or function.kind == "staticmethod":
            return self.resolve(member) if type(member) is Lazy else member
        if function.kind == "property":
            return self.call(function, Invocation([receiver], self.run.table(), False, frame, node))
        return Bound(function, owner if function.kind == "classmethod" else receiver)

    def _instance_attribute(self, instance: Instance, name: str, frame: Frame, node: ast.expr) -> Any:
        if name in instance.attributes:
            return instance.attributes[name]
        if (member := instance.of.find(name)) is not MISSING:
            return self._bind(member, instance, instance.of, frame, node)
        if instance.core is not None:
            return objects.attribute(self.run, instance.core, name, (frame.module, node), instance)
        return instance.of if name == "__class__" else instance.unknown.part(name)

    def _class_attribute(self, owner: Class, name: str) -> Any:
        member = owner.find(name)
        if type(member) is Closure and member.kind == "classmethod":
            return Bound(member, owner)
        if member is not MISSING:
            return member
        if name == "partial" and (base := objects.airflow_base(owner)):
            return Native(lambda call: self._decorators.partial(base, call, Instance(self.run, (), owner)))
        return owner.node.name if name == "__name__" else Opaque(owner)

    def _super_attribute(self, proxy: Super, name: str, frame: Frame, node: ast.expr) -> Any:
        receiver = proxy.receiver
        owner = receiver.of if type(receiver) is Instance else receiver
        if type(owner) is not Class:
            return Opaque()
        if (member := owner.find(name, proxy.after)) is not MISSING:
            return self._bind(member, receiver, owner, frame, node)
        if type(receiver) is not Instance:
            return Opaque()
        if name == "__init__":
            return Native(lambda call: objects.initialise(self.run, receiver, call))
        if receiver.core is None:
            return Opaque()
        return objects.attribute(self.run, receiver.core, name, (frame.module, node), receiver)

    def set_attribute(self, target: Any, name: str, value: Any) -> None:
        run = self.run
        if type(target) is OneOf:
            region = run.region
            run.enter_region()
            for option in target.options:
                self.set_attribute(option, name, value)
            run.region = region
        elif type(target) is Instance or type(target) is Class:
            attributes = run.changing(target).attributes
            unsure = name in attributes and not run.is_certain_for(target.region)
            attributes[name] = either(attributes[name], value) if unsure else value
        objects.set_attribute(run, getattr(target, "core", target), name, value)

    def shift(self, left: Any, right: Any, frame: Frame, node: ast.expr, rightwards: bool) -> Any:
        names = ("__rshift__", "set_downstream") if rightwards else ("__lshift__", "set_upstream")
        reflected = "__rrshift__" if rightwards else "__rlshift__"
        for receiver, name, other in (
            (left, names[0], right),
            (left, names[1], right),
            (right, reflected, left),
        ):
            if type(receiver) is Instance and receiver.of.find(name) is not MISSING:
                method = self.attribute(receiver, name, frame, node)
                for task, _ in (
                    wiring.tasks_in(other, last=False)[0] if type(other) in (TaskState, Seq) else ()
                ):
                    task.handled = True
                result = self.call(method, Invocation([other], self.run.table(), False, frame, node))
                return right if name == names[1] else result
        if type(left) is int:
            return Opaque()
        wiring.shift(self.run, left, right, rightwards, frame.module, node)
        return right

    def enter(self, manager: Any, frame: Frame, node: ast.expr) -> tuple[Any, Callable[[], object]]:
        call = Invocation([], self.run.table(), False, frame, node)
        if type(manager) is Instance or type(manager) in (DagState, GroupState):
            leave = self.attribute(manager, "__exit__", frame, node)
            value = self.call(self.attribute(manager, "__enter__", frame, node), call)
            return value, lambda: self.call(leave, call._replace(arguments=[None, None, None]))
        wiring.lose_track(manager, whole_dag=True)
        return Opaque(manager), lambda: None

    def call(self, callee: Any, call: Invocation) -> Any:
        kind = type(callee)
        if kind is Native:
            return callee.run(call)
        if kind is External:
            return self._call_external(callee, call)
        if kind is Closure:
            return self._call_closure(callee, call, 0)
        if kind is Bound:
            return self._call_closure(
                callee.function, call._replace(arguments=[callee.receiver, *call.arguments]), 1
            )
        if kind is Class:
            return self._instantiate(callee, call)
        if kind is Wrapped:
            keywords = self.run.table()
            keywords.merge(callee.keywords)
            keywords.merge(call.keywords)
            keywords.inlets = call.keywords.inlets
            return self.call(
                callee.function,
                call._replace(arguments=[*callee.arguments, *call.arguments], keywords=keywords),
            )
        if kind in DECORATED:
            return self._decorators.call(callee, call)
        if kind is OneOf:
            region, results = self.run.region, []
            for option in callee.options:
                self.run.enter_region()
                results += [self.call(option, call)] if option is not None else []
                self.run.region = region
            return either(*results)
        if kind is Instance and callee.of.find("__call__") is not MISSING:
            return self.call(self.attribute(callee, "__call__", call.frame, call.node), call)
        return self._call_unknown(callee, call)

    def _call_unknown(self, callee: Any, call: Invocation) -> Opaque:
        result = call.unknown(callee)
        if self.run.tasks or self.run.dags:
            wiring.lose_track(result)
        return result

    def _call_external(self, callee: External, call: Invocation) -> Any:
        name, run = callee.dotted, self.run
        if name in library.FUNCTIONS:
            return library.FUNCTIONS[name](run, call)
        if name in dates.FUNCTIONS:
            return dates.FUNCTIONS[name](call)
        if name == "builtins.super":
            frame: Frame | None = call.frame
            while frame and not frame.method:
                frame = frame.parent
            return Super(*frame.method) if frame and frame.method else Opaque()
        if name == "builtins.getattr" and len(call.arguments) == 2 and is_constant(call.arguments[1]):
            return self.attribute(call.arguments[0], str(call.arguments[1]), call.frame, call.node)
        if name.endswith(".__init__") and call.arguments and type(call.arguments[0]) is Instance:
            return objects.initialise(run, call.arguments[0], call._replace(arguments=call.arguments[1:]))
        if name in wiring.FUNCTIONS:
            return wiring.FUNCTIONS[name](run, call)
        if (
            made := self._decorators.external(callee, call) or objects.construct(run, callee, call)
        ) is not None:
            return made
        if name in DURATIONS or name.rpartition(".")[2][0].isupper() or name == "datetime.time":
            made = Made(name, call.arguments, call.keywords)
            if run.tasks:
                wiring.lose_track(made.unknown)
            return made
        return call.unknown() if name.startswith(_HARMLESS) else self._call_unknown(None, call)

    def _instantiate(self, of: Class, call: Invocation) -> Any:
        if _wraps_tasks(of):
            return self._call_unknown(of, call)
        instance = Instance(self.run, self.run.region, of)
        instance.made = call
        if of.find("__init__") is not MISSING:
            self.call(self._bind(of.find("__init__"), instance, of, call.frame, call.node), call)
        elif objects.airflow_base(of):
            objects.initialise(self.run, instance, call)
        elif not self._fill_fields(instance, call):
            return call.unknown(of)
        if instance.core is not None and any(of.find(hook) is not MISSING for hook in _WIRING_HOOKS):
            wiring.lose_track(instance, whole_dag=True)
        return instance

    def _fill_fields(self, instance: Instance, call: Invocation) -> bool:
        """Initialise a dataclass or the like. False if the class takes its arguments some other way."""
        classes = [each for each in reversed(instance.of.lineage) if type(each) is Class]
        annotated = (each for of in classes for each in of.node.body if type(each) is ast.AnnAssign)
        fields = list(dict.fromkeys(getattr(each.target, "id", "") for each in annotated))
        if not fields and (call.arguments or call.keywords.entries):
            return False
        for position, name in enumerate(fields):
            if (value := call.given(position, name, Opaque() if call.unpacked else MISSING)) is not MISSING:
                instance.attributes[name] = value
        if instance.of.find("__post_init__") is not MISSING:
            hook = self.attribute(instance, "__post_init__", call.frame, call.node)
            self.call(hook, call._replace(arguments=[], keywords=self.run.table()))
        return True

    def _call_closure(self, function: Closure, call: Invocation, implicit: int) -> Any:
        run, node = self.run, function.node
        if len(run.frames) >= MAX_DEPTH or sum(frame.scope.node is node for frame in run.frames) > 2:
            return self._call_unknown(function, call)
        frame = Frame(run, function.frame.module, function.scope, function.frame)
        frame.region = region = run.region
        self._bind_parameters(function, frame, call, implicit)
        if function.holder and call.arguments:
            frame.method = (function.holder, call.arguments[0])
        run.ran.add((frame.module.path, frame.scope.key))
        run.frames.append(frame)
        run.calls.append((call.frame.module, call.node))
        try:
            if isinstance(node, ast.Lambda):
                return self.evaluate(node.body, frame)
            if self.execute(node.body, frame) is None:
                frame.returns.append(None)
        finally:
            run.frames.pop()
            run.calls.pop()
            run.region = region
        return frame.variables.get("<yielded>") or either(*frame.returns)

    def _bind_parameters(self, function: Closure, frame: Frame, call: Invocation, implicit: int) -> None:
        args, variables, keywords = function.node.args, frame.variables, call.keywords
        positional = args.posonlyargs + args.args
        written = parts_of(call.node) if type(call.node) is ast.Call and not call.unpacked else None
        for position, parameter in enumerate((*positional, *args.kwonlyargs)):
            name = parameter.arg
            default = function.defaults.get(name, MISSING)
            if position < min(len(positional), len(call.arguments)) and (
                position < implicit or not call.unpacked
            ):
                variables[name] = call.arguments[position]
            elif entry := keywords.entries.get(name):
                variables[name] = (
                    entry.value if entry.certain or default is MISSING else either(entry.value, default)
                )
                if entry.place and entry.certain:
                    frame.sources[name] = entry.place
            elif default is MISSING or keywords.open or call.unpacked:
                variables[name] = call.unknown(default) if keywords.open or call.unpacked else Opaque()
            else:
                variables[name] = default
                if written is not None:
                    frame.sources[name] = Place(call.frame.module, call.node, -1, name, None)
        if args.vararg:
            rest = call.arguments if call.unpacked else call.arguments[len(positional) :]
            variables[args.vararg.arg] = self.run.seq(list(rest), call.unpacked, tuple)
        if args.kwarg:
            table = self.run.table()
            table.merge(keywords)
            table.inlets = keywords.inlets
            for parameter in (*args.args, *args.kwonlyargs):
                table.entries.pop(parameter.arg, None)
            variables[args.kwarg.arg] = table


def _wraps_tasks(of: Class) -> bool:
    """Whether a class is an in-house stand-in for tasks, with wiring of its own.

    Such a layer can cost thousands of steps a task, and no rule could edit the graph behind it.
    """
    if of.find("__rshift__") is MISSING or objects.airflow_base(of):
        return False
    initialiser = of.find("__init__")
    return not (type(initialiser) is Closure and "DAG" in initialiser.scope.loads)

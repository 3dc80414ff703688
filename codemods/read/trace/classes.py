"""Instances and attributes of the project's own classes."""

import ast
from typing import Any

from msgspec.structs import replace

from codemods.read.python.effects import changed_variables
from codemods.read.trace import doubt, operations
from codemods.read.trace.code import (
    Bound,
    Class,
    Closure,
    Frame,
    Instance,
    Invocation,
    Native,
    Super,
    Wrapped,
)
from codemods.read.trace.containers import Made, Mutable, reachable
from codemods.read.trace.pipeline import objects, wiring
from codemods.read.trace.statements import Executor
from codemods.read.trace.values import MISSING, External, Lazy, Namespace, OneOf, Opaque, either, serial

_WIRING_HOOKS = ("roots", "leaves", "get_roots", "get_leaves", "update_relative", "add_task")
_INSIDES = ("__dict__", "__setattr__", "__delattr__")
_LOGGING = {"debug", "info", "warning", "warn", "error", "exception", "critical"}
# Methods that change neither their object nor their arguments, whatever their class.
_ONLY_READING = _LOGGING | {
    *("get", "items", "keys", "values", "copy", "format", "render", "join", "split", "strip"),
    *("lower", "upper", "startswith", "endswith", "dump", "dumps", "safe_dump"),
}
# Bases that give an instance the attributes that it is made with.
_PLAIN_BASES = ("typing.NamedTuple", "enum.", "builtins.str", "builtins.int", "airflow.")


class Classes(Executor):
    def call_unknown(self, callee: Any, call: Invocation) -> Opaque:
        run, result = self.run, call.unknown(callee)
        method = getattr(getattr(call.node, "func", None), "attr", "")
        if method == "render":
            run.self_rendered.append(callee)
        if method not in _LOGGING:
            operations.note_read(run, run.seq([*call.arguments, call.keywords]))
        if method not in _ONLY_READING:
            doubt.expose(run, result)
        if run.open_dags and any(map(doubt.builds_tasks, call.arguments)):
            run.open_dags[-1].escaped = True
        if self.run.tasks or self.run.dags:
            wiring.lose_track(result)
        return result

    def call_method(
        self, receiver: Any, name: str, arguments: list[Any], frame: Frame, node: ast.expr
    ) -> Any:
        method = self.attribute(receiver, name, frame, node)
        return self.call(method, Invocation(arguments, self.run.table(), False, frame, node))

    def instantiate(self, of: Class, call: Invocation) -> Any:
        has_own_wiring = of.find("__rshift__") is not MISSING and not objects.airflow_base(of)
        if has_own_wiring and not _makes_dag(of):
            # Such a layer can cost thousands of steps a task, and no rule could edit the graph behind it.
            self.run.has_own_wiring = True
            return self.call_unknown(of, call)
        instance = self.run.instance(of, self.run.region)
        instance.made = call
        instance.is_blurred = _has_unknown_ways(of)
        if of.find("__init__") is MISSING:
            if objects.airflow_base(of):
                objects.initialise(self.run, instance, call)
            elif not (self._fill_fields(instance, call) or _is_timetable(of)):
                return call.unknown(of)
        elif _is_plain_data(of, call):
            # Most such objects are only passed along, so __init__ waits until one is looked into.
            instance.deferred_at = next(serial)
            instance.unknown.carries = (call.unknown(),)
        else:
            self._initialise(instance)
        if instance.core is not None and _may_rewire(of):
            wiring.lose_track(instance, whole_dag=True)
        self.run.has_own_wiring |= has_own_wiring
        return instance

    def _initialise(self, instance: Instance) -> None:
        call = instance.made
        assert call
        self.call(
            self._bind(instance.of.find("__init__"), instance, instance.of, call.frame, call.node), call
        )

    def _catch_up(self, instance: Instance) -> None:
        run, region = self.run, self.run.region
        given = reachable([instance.unknown], doubt.ALIASES)
        is_stale = any(isinstance(each, Mutable) and each.changed_at > instance.deferred_at for each in given)
        run.changing(instance).deferred_at = 0
        instance.is_blurred |= is_stale
        run.region = instance.region
        try:
            self._initialise(instance)
        finally:
            run.region = region

    def _fill_fields(self, instance: Instance, call: Invocation) -> bool:
        """Initialise a dataclass or the like. False if the class takes its arguments some other way."""
        fields = instance.of.fields
        if not fields and (call.arguments or call.keywords.entries):
            return False
        absent = Opaque() if call.unpacked else MISSING
        for position, name in enumerate(fields):
            if (value := call.given(position, name, absent)) is not MISSING:
                instance.attributes[name] = value
            elif type(field := instance.of.find(name)) is Made and field.dotted == "dataclasses.field":
                factory, bare = (
                    field.keywords.value("default_factory"),
                    replace(call, arguments=[], keywords=self.run.table()),
                )
                instance.attributes[name] = (
                    self.call(factory, bare) if factory else field.keywords.value("default", Opaque())
                )
        if instance.of.find("__post_init__") is not MISSING:
            self.call_method(instance, "__post_init__", [], call.frame, call.node)
        return True

    def _bind(self, member: Any, receiver: Any, owner: Class, frame: Frame, node: ast.expr) -> Any:
        function = member
        while type(function) is Wrapped and function.by != "partial":
            function = function.function
        if type(function) is not Closure or function.kind == "staticmethod":
            return self.resolve(member) if type(member) is Lazy else member
        if function.kind == "property":
            return self.call(function, Invocation([receiver], self.run.table(), False, frame, node))
        return Bound(function, owner if function.kind == "classmethod" else receiver)

    def instance_attribute(self, instance: Instance, name: str, frame: Frame, node: ast.expr) -> Any:
        if instance.deferred_at:
            self._catch_up(instance)
        if name in instance.attributes:
            value = instance.attributes[name]
        elif (member := instance.of.find(name)) is not MISSING:
            value = self._bind(member, instance, instance.of, frame, node)
        elif instance.core is not None:
            return objects.attribute(self.run, instance.core, name, (frame.module, node), instance)
        elif name == "__class__":
            return instance.of
        else:
            return Opaque(instance) if name in _INSIDES else instance.unknown.part(name)
        return doubt.doubted(value) if instance.is_blurred or _is_blurred(instance.of) else value

    def class_attribute(self, owner: Class, name: str) -> Any:
        member = owner.find(name)
        if type(member) is Closure and member.kind == "classmethod":
            return Bound(member, owner)
        if member is not MISSING:
            member = self.resolve(member) if type(member) is Lazy else member
            return doubt.doubted(member) if _is_blurred(owner) else member
        return owner.node.name if name == "__name__" else Opaque(owner)

    def super_attribute(self, proxy: Super, name: str, frame: Frame, node: ast.expr) -> Any:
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
            return Opaque(receiver)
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
            if type(target) is Instance and target.deferred_at:
                self._catch_up(target)
            of = target.of if isinstance(target, Instance) else target
            attributes, member = run.changing(target).attributes, of.find(name)
            is_intercepted = type(member) is Wrapped or of.find("__setattr__") is not MISSING
            target.is_blurred |= is_intercepted or name == "__dict__"
            old = attributes.get(name, doubt.doubted(member))
            is_sure = old is MISSING or run.is_certain_for(target.region)
            attributes[name] = value if is_sure else either(old, value)
        elif type(target) is Namespace:
            if frame := self.globals_of(target):
                self.rebind(frame, name, value)
        elif type(target) is Opaque:
            doubt.expose(run, target)
            wiring.lose_track(target)
        if doubt.is_in_graph(target):
            objects.set_attribute(run, getattr(target, "core", target), name, value)


def _is_blurred(of: Class) -> bool:
    return any(type(each) is Class and each.is_blurred for each in of.lineage)


def _has_unknown_ways(of: Class) -> bool:
    """Whether code that is not followed takes part in making an instance, as for pydantic's settings."""
    is_plain = (type(base) is External and base.dotted.startswith(_PLAIN_BASES) for base in of.outside_bases)
    return not all(is_plain) or any(of.find(name) is not MISSING for name in ("__new__", "__getattribute__"))


def _may_rewire(of: Class) -> bool:
    """Whether a subclass overrides a method that Airflow calls while wiring, and a trace does not."""
    if of.find("add") is not MISSING and objects.may_rewire(of.find("add")):
        return True
    return any(of.find(hook) is not MISSING for hook in _WIRING_HOOKS)


def _is_timetable(of: Class) -> bool:
    return any(type(base) is External and base.dotted.endswith("Timetable") for base in of.outside_bases)


def _makes_dag(of: Class) -> bool:
    initialiser = of.find("__init__")
    return type(initialiser) is Closure and "DAG" in initialiser.scope.loads


def _is_plain_data(of: Class, call: Invocation) -> bool:
    """Whether making an instance can neither build, wire nor change anything else."""
    for ancestor in (each for each in of.lineage if type(each) is Class):
        module, initialiser = ancestor.frame.module, ancestor.attributes.get("__init__")
        if module.may_build_tasks:
            return False
        if type(initialiser) is Closure and any(
            name != "self" for _, name in changed_variables(module, initialiser.scope)
        ):
            return False
    given = (*call.arguments, *(entry.value for entry in call.keywords.entries.values()))
    return not objects.airflow_base(of) and not any(map(doubt.is_in_graph, given))

"""Which parameters hold the context or part of it, and so what each access reads."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec.structs import replace

from codemods.airflow.context_keys import AIRFLOW2_KEYS, REMOVED_KEYS, WATCHED_KEYS
from codemods.core.spans import Site, Span, Symbol
from codemods.facts.file import FileFacts
from codemods.facts.pipeline import Keyed, Listed, Value
from codemods.facts.runtime import Access, Step, Template
from codemods.facts.syntax import Call, Definition, Parameter
from codemods.model.constants import Constants
from codemods.model.graph import DagNode, TaskNode
from codemods.model.own_jinja import OwnJinja
from codemods.model.symbols import Symbols
from codemods.model.usage import Usage, Users


class Role(NamedTuple):
    """What a value is: the context (key ""), the value of one of its keys, or something else."""

    certainty: Literal["yes", "maybe", "no"]
    key: str = ""
    shadowed: frozenset[str] = frozenset()  # keys that are taken out of this context, or overwritten in it
    injected: bool = False  # by Airflow itself, because of the parameter's name
    doubted: frozenset[str] = frozenset()  # keys that only some of the tasks or callers overwrite


NO = Role("no")


class Reading(NamedTuple):
    """An access that reads a context key, and what it then reads off the value."""

    path: str
    access: Access
    template: Template | None
    root: Role
    key: str
    key_step: Step | None  # None if the root itself is the key's value
    rest: tuple[Step, ...]  # without aliases and fallbacks
    detour: tuple[Step, ...] = ()  # the steps from `ti` to its run, which then counts as the key dag_run

    @property
    def is_certain(self) -> bool:
        return self.root.certainty == "yes"

    @property
    def key_span(self) -> Span:
        return self.key_step.span if self.key_step else self.access.span

    @property
    def site(self) -> Site:
        return Site(self.path, self.key_span)


class NamedKey(NamedTuple):
    """A parameter that Airflow fills because of its name."""

    path: str
    function: Definition
    parameter: Parameter
    role: Role


class Context:
    def __init__(
        self,
        files: Mapping[str, FileFacts],
        symbols: Symbols,
        usage: Usage,
        tasks: list[TaskNode],
        own_jinja: OwnJinja,
    ) -> None:
        self._files, self._symbols, self._usage, self._own_jinja = files, symbols, usage, own_jinja
        self.constants = Constants(files, symbols)
        self._roles: dict[tuple[Symbol, str], Role | None] = {}
        self.tasks_by_function: dict[Symbol, list[TaskNode]] = defaultdict(list)
        for task in tasks:
            if function := task.fact.function:
                self.tasks_by_function[function.symbol].append(task)

    @cached_property
    def _passings(self) -> dict[Symbol, list[tuple[str, Access]]]:
        found: dict[Symbol, list[tuple[str, Access]]] = defaultdict(list)
        for path, file in self._files.items():
            for access in file.accesses if not file.is_test else ():
                mention = access.passing.callee if access.passing else ""
                if mention and (callee := self._symbols.resolve(path, mention)):
                    found[callee].append((path, access))
                    found[Symbol(callee.path, f"{callee.key}.__init__")].append((path, access))
        return found

    @cached_property
    def readings(self) -> list[Reading]:
        found: list[Reading] = []
        for path, file in self._files.items():
            sources = [(None, file.accesses), *((template, template.accesses) for template in file.templates)]
            for template, accesses in sources:
                found += filter(None, (self._reading(path, access, template) for access in accesses))
        return list(filter(None, (self._doubted(each) for each in found if not self._is_inherited(each))))

    def _doubted(self, reading: Reading) -> Reading | None:
        """Allow for a value that the project's own code gives. None if Airflow never gives one."""
        if reading.template:
            own = self._own_jinja.keys(Site(reading.path, reading.template.span), reading.template.scope)
            if reading.key in own and not self.users(reading).tasks:
                return None
            if reading.key in own or "**" in own or any(map(_has_own_tags, self.users(reading).dags)):
                reading = reading._replace(access=replace(reading.access, editable=False))
        if reading.key in REMOVED_KEYS and self.is_set_by_code(reading, reading.key):
            return reading._replace(root=reading.root._replace(certainty="maybe"))
        return reading

    def is_set_by_code(self, reading: Reading, key: str) -> bool:
        """Whether the function, or other code of the same task, puts a key into the context itself."""
        own = Symbol(reading.path, reading.access.owner)
        if own in self._writers.get("**", ()):
            return True
        writers = self._writers.get(key, ())
        users = self.users(reading) if writers else Users()
        tasks = {*users.tasks, *users.callback_tasks}
        return any(each == own or not tasks.isdisjoint(self._usage.of_code(each).tasks) for each in writers)

    def reading_attributes(self, names: Set[str]) -> Iterator[tuple[Reading, int]]:
        """Each reading that goes through one of these attributes, and where in its `rest` it does."""
        for reading in self.readings:
            for index, step in enumerate(reading.rest):
                if step.name in names and (step.kind == "attribute" or reading.template):
                    yield reading, index

    def _is_inherited(self, reading: Reading) -> bool:
        """An included file sees the variables of the template that includes it."""
        return not reading.path.endswith(".py") and reading.key in self.users(reading).inherited

    def users(self, reading: Reading) -> Users:
        if reading.template:
            return self._usage.of_template(Site(reading.path, reading.template.span), reading.template.scope)
        return self._usage.of_code(Symbol(reading.path, reading.access.scope))

    def _reading(self, path: str, access: Access, template: Template | None) -> Reading | None:
        reading = self._direct_reading(path, access, template)
        if reading and reading.key in ("ti", "task_instance") and (length := self._way_to_run(reading)):
            return reading._replace(key="dag_run", detour=reading.rest[:length], rest=reading.rest[length:])
        return reading

    def _way_to_run(self, reading: Reading) -> int:
        """How many steps lead from the task's own `ti` to its run: `.dag_run` or `.get_dagrun()`."""
        access, names = reading.access, [step.name for step in reading.rest[:2]]
        if not reading.is_certain:
            return 0
        if names == ["get_dagrun", ""] and (call := reading.rest[1].call) and not call.arguments:
            return 2
        return names[:1] == ["dag_run"] and not (access.ending == "write" and len(names) == 1)

    def _direct_reading(self, path: str, access: Access, template: Template | None) -> Reading | None:
        steps = access.links
        if access.origin == "unknown":
            for index, step in enumerate(steps):
                is_key = step.kind != "attribute" or step.name == "dag_run"
                if step.name in WATCHED_KEYS and is_key:
                    return Reading(path, access, None, Role("maybe"), step.name, step, steps[index + 1 :])
            return Reading(path, access, None, Role("maybe", "?"), access.root, None, steps)
        if not (steps or template or access.root == "params"):
            return None
        root = self.root_role(path, access)
        if root.certainty == "no":
            return None
        if root.key:
            root = root._replace(certainty="maybe") if self._is_rebound(path, access) else root
            return Reading(path, access, template, root, root.key, None, steps)
        first = steps[0] if steps else None
        if not first or first.kind not in ("item", "get", "implied") or first.name in root.shadowed:
            return None
        root = root._replace(certainty="maybe") if first.name in root.doubted else root
        return Reading(path, access, template, root, first.name, first, steps[1:])

    def _is_rebound(self, path: str, access: Access) -> bool:
        owner = self._files[path].definitions.get(access.owner)
        parameter = owner.parameter(access.root) if owner and access.origin == "parameter" else None
        return bool(parameter and parameter.rebound)

    @cached_property
    def _writers(self) -> dict[str, set[Symbol]]:
        """For each key, or "**" for any, the functions that put it into a context."""
        found = defaultdict(set)
        for path, file in self._files.items():
            for access in () if file.is_test else file.accesses:
                keys = _keys_written(access) if access.origin in ("parameter", "current") else ()
                if keys and (role := self.root_role(path, access)).certainty != "no" and not role.key:
                    for key in keys:
                        found[key].add(Symbol(path, access.owner))
        return found

    def root_role(self, path: str, access: Access) -> Role:
        if access.origin == "parameter":
            return self.role(Symbol(path, access.owner), access.root)
        if access.origin == "template":
            return Role("yes", access.root, injected=True)
        return Role("yes" if access.origin == "current" else "maybe")

    def role(self, symbol: Symbol, name: str) -> Role:
        """What the parameter `name` of a function holds."""
        if (symbol, name) not in self._roles:
            self._roles[symbol, name] = None  # a recursive call adds nothing new
            definition = self._symbols.definition(symbol)
            parameter = definition and definition.parameter(name)
            assert definition and parameter
            self._roles[symbol, name] = self._role(symbol, definition, parameter)
        return self._roles[symbol, name] or NO

    def _role(self, symbol: Symbol, definition: Definition, parameter: Parameter) -> Role:
        tasks = self.tasks_by_function.get(symbol, ())
        sources = [_from_task(task, definition, parameter) for task in tasks]
        passed = list(self._from_calls(symbol, definition, parameter))
        sources += (role for _, role in passed)
        if self._usage.is_callback(symbol) and _takes_the_context(definition, parameter):
            sources.append(Role("yes"))
        # Named parameters take their keys out of `**context`.
        named = frozenset(each.name for each in definition.parameters if parameter.kind == "**")
        # The call of a `@task` function is what makes its task.
        callers = set() if any(task.is_taskflow for task in tasks) else set(self._symbols.callers(symbol))
        if not sources:
            return _by_name(parameter, named, is_called=bool(callers))
        likely = [source for source in sources if source.certainty != "no"]
        if not likely:
            return NO
        key = likely[0].key
        agree = all((each.certainty, each.key) == ("yes", key) for each in sources)
        has_other_callers = callers - {symbol, *(caller for caller, _ in passed)}
        is_sure = agree and not has_other_callers and bool(key or not parameter.rebound)
        shadowed = named | frozenset.intersection(*(each.shadowed for each in likely))
        doubted = frozenset().union(*(each.shadowed | each.doubted for each in likely)) - shadowed
        is_injected = all(each.injected for each in sources)
        return Role("yes" if is_sure else "maybe", key, shadowed, is_injected, doubted)

    def _from_calls(
        self, symbol: Symbol, definition: Definition, parameter: Parameter
    ) -> Iterator[tuple[Symbol, Role]]:
        """Each function that passes something from a context for this parameter, and what that is."""
        names = [each.name for each in definition.parameters if each.name not in ("self", "cls")]
        for path, access in self._passings.get(symbol, ()):
            passing, caller = access.passing, Symbol(path, access.scope)
            is_recursive = self._roles.get((Symbol(path, access.owner), access.root), NO) is None
            if passing is None or is_recursive:
                continue
            if passing.keyword == "**":
                whole = self._passed(path, access)
                siblings = (each for each in self._files[path].accesses if each.owner == access.owner)
                written = (
                    key for each in siblings if each.root == access.root for key in _keys_written(each)
                )
                taken = whole.shadowed.union(passing.keywords, written)
                if "**" in taken and whole.certainty == "yes":
                    whole = whole._replace(certainty="maybe")
                if whole.key or whole.certainty == "no":
                    continue
                if parameter.kind == "**":
                    yield caller, whole._replace(shadowed=taken)
                elif parameter.name in AIRFLOW2_KEYS - taken:
                    whole = whole._replace(certainty="maybe") if parameter.name in whole.doubted else whole
                    yield caller, whole._replace(key=parameter.name, shadowed=taken, injected=True)
            elif parameter.name in ([passing.keyword] if passing.keyword else names[passing.position :][:1]):
                yield caller, self._passed(path, access)._replace(injected=False)

    def _passed(self, path: str, access: Access) -> Role:
        if not access.links:
            return self.root_role(path, access)
        reading = self._reading(path, access, None)
        return (
            Role(reading.root.certainty, reading.key) if reading and reading.key and not reading.rest else NO
        )

    def named_keys(self) -> Iterator[NamedKey]:
        for symbol in dict.fromkeys([*self.tasks_by_function, *self._passings]):
            if definition := self._symbols.definition(symbol):
                for parameter in (each for each in definition.parameters if each.name in WATCHED_KEYS):
                    role = self.role(symbol, parameter.name)
                    if role.key == parameter.name and (role.injected or symbol in self.tasks_by_function):
                        yield NamedKey(symbol.path, definition, parameter, role)

    def is_only_injected(self, symbol: Symbol) -> bool:
        """Whether every caller of a function is Airflow, or passes it the whole context with `**`."""
        if any(task.is_taskflow for task in self.tasks_by_function.get(symbol, ())):
            return True
        unpacking = {
            Symbol(path, access.scope)
            for path, access in self._passings.get(symbol, ())
            if access.passing and access.passing.keyword == "**"
        }
        is_looked_up = self._symbols.reflectors(symbol, from_anywhere=False)
        return unpacking.issuperset(self._symbols.callers(symbol)) and not is_looked_up


def _has_own_tags(dag: DagNode) -> bool:
    """Whether its Jinja may take `{{` for plain text."""
    if not (given := dag.given("jinja_environment_kwargs")) or given.value is None:
        return False
    options = given.value
    return not isinstance(options, Keyed) or options.open or any("_string" in key for key in options.entries)


def _keys_written(access: Access) -> list[str]:
    """The keys that an access stores in its root, with "**" for any."""
    match access.links:
        case [Step(kind="item", name=key)] if access.ending == "write":
            return [key or "**"]
        case [Step(name="setdefault"), Step(call=Call(arguments=[first, *_])), *_]:
            return [str(first.value.constant) if first.value.kind == "constant" else "**"]
        case [Step(name="update"), Step(call=Call(arguments=arguments)), *_]:
            parts = (
                part
                for each in arguments
                for part in (each.value.parts if not each.keyword and each.value.kind == "dict" else [each])
            )
            return [part.keyword if part.keyword.isidentifier() else "**" for part in parts]
    return []


def _takes_the_context(callback: Definition, parameter: Parameter) -> bool:
    """A callback is given one positional argument. Any other has a default or comes from a `partial`."""
    positional = [each for each in callback.parameters if each.kind == "positional" and each.name != "self"]
    if len(positional) > 1 and not all(each.default for each in positional[1:]):
        return parameter.name == "context"
    return parameter in positional[:1]


def _by_name(parameter: Parameter, named: frozenset[str], is_called: bool) -> Role:
    """For a parameter that nothing is seen to give the context to."""
    name = parameter.name
    if "context" in name or name == "ctx":
        is_sure = name == "context" and not parameter.rebound and not is_called
        return Role("yes" if is_sure else "maybe", "", named)
    if name in ("dag_run", "dagrun", "ti", "task_instance"):
        return Role("maybe", name.replace("dagrun", "dag_run"))
    return NO if is_called or name in AIRFLOW2_KEYS else Role("maybe", "", named)


def _from_task(task: TaskNode, definition: Definition, parameter: Parameter) -> Role:
    function = task.fact.function
    assert function
    arguments, keywords = (_given(task, name) for name in ("op_args", "op_kwargs"))
    supplied = frozenset(keywords.entries if isinstance(keywords, Keyed) else ())
    count = function.bound + (len(arguments.items) if isinstance(arguments, Listed) else 0)
    is_open = any(each is not None and getattr(each, "open", True) for each in (arguments, keywords))
    certainty: Literal["yes", "maybe"] = "maybe" if is_open or function.partial else "yes"
    if parameter.kind == "**":
        return Role(certainty, "", supplied, injected=True)
    by_position = parameter.kind != "keyword" and definition.parameters.index(parameter) < count
    if by_position or parameter.name in supplied or parameter.name not in AIRFLOW2_KEYS:
        return NO
    return Role(certainty, parameter.name, supplied, injected=True)


def _given(task: TaskNode, keyword: str) -> Value:
    """Unknown default_args and keywords hardly ever hold a function's arguments."""
    if task.fact.arguments.open or task.defaults.open:
        return given.value if (given := task.given(keyword)) else None
    return task.value(keyword)

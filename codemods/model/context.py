"""Which parameters hold the context or part of it, and so what each access reads."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from codemods.facts.file import FileFacts
from codemods.facts.pipeline import Keyed, Listed
from codemods.facts.runtime import AIRFLOW2_KEYS, WATCHED_KEYS, Access, Step, Template
from codemods.facts.syntax import Definition, Parameter, Site, Span
from codemods.model.graph import TaskNode
from codemods.model.symbols import Symbols, split
from codemods.model.usage import Usage, Users


class Role(NamedTuple):
    """What a value is: the context (key ""), the value of one of its keys, or something else."""

    certainty: Literal["yes", "maybe", "no"]
    key: str = ""
    shadowed: frozenset[str] = frozenset()  # keys that are taken out of this context, or overwritten in it
    injected: bool = False  # by Airflow itself, because of the parameter's name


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

    @property
    def is_certain(self) -> bool:
        return self.root.certainty == "yes"

    @property
    def key_span(self) -> Span:
        return self.key_step.span if self.key_step else self.access.span

    @property
    def site(self) -> Site:
        return Site(self.path, self.key_span)


class Context:
    def __init__(
        self, files: Mapping[str, FileFacts], symbols: Symbols, usage: Usage, tasks: list[TaskNode]
    ) -> None:
        self._files, self._symbols, self._usage = files, symbols, usage
        self._roles: dict[tuple[str, str], Role | None] = {}
        self.tasks_by_function: dict[str, list[TaskNode]] = defaultdict(list)
        for task in tasks:
            if function := task.fact.function:
                self.tasks_by_function[f"{function.path}:{function.key}"].append(task)

    @cached_property
    def _passings(self) -> dict[str, list[tuple[str, Access]]]:
        found: dict[str, list[tuple[str, Access]]] = defaultdict(list)
        for path, file in self._files.items():
            for access in file.accesses if not file.is_test else ():
                if (
                    access.passing
                    and access.passing.callee
                    and (callee := self._symbols.resolve(path, access.passing.callee))
                ):
                    found[callee].append((path, access))
                    found[f"{callee}.__init__"].append((path, access))
        return found

    @cached_property
    def readings(self) -> list[Reading]:
        found = []
        for path, file in self._files.items():
            sources = [(None, file.accesses), *((template, template.accesses) for template in file.templates)]
            for template, accesses in sources:
                found += filter(None, (self._reading(path, access, template) for access in accesses))
        return found

    def users(self, reading: Reading) -> Users:
        if reading.template:
            return self._usage.of_template(Site(reading.path, reading.template.span), reading.template.scope)
        return self._usage.of_code(f"{reading.path}:{reading.access.scope}")

    def _reading(self, path: str, access: Access, template: Template | None) -> Reading | None:
        steps = tuple(step for step in access.steps if step.kind not in ("alias", "fallback"))
        if access.origin == "unknown":
            for index, step in enumerate(steps):
                if step.name in WATCHED_KEYS and (step.kind != "attribute" or step.name == "dag_run"):
                    return Reading(path, access, None, Role("maybe"), step.name, step, steps[index + 1 :])
            return Reading(path, access, None, Role("maybe", "?"), access.root, None, steps)
        if not steps and access.origin != "template" and access.root != "params":
            return None
        root = self.root_role(path, access)
        if root.certainty == "no":
            return None
        if root.key:
            return Reading(path, access, template, root, root.key, None, steps)
        first = steps[0] if steps else None
        if not first or first.kind not in ("item", "get") or first.name in root.shadowed:
            return None
        return Reading(path, access, template, root, first.name, first, steps[1:])

    def root_role(self, path: str, access: Access) -> Role:
        if access.origin == "parameter":
            return self.role(f"{path}:{access.owner}", access.root)
        if access.origin == "template":
            return Role("yes", access.root, injected=True)
        return Role("yes" if access.origin == "current" else "maybe")

    def role(self, symbol: str, name: str) -> Role:
        """What the parameter `name` of a function holds."""
        if (symbol, name) not in self._roles:
            self._roles[symbol, name] = None  # a recursive call adds nothing new
            definition = self._symbols.definition(symbol)
            parameter = definition and definition.parameter(name)
            assert definition and parameter
            self._roles[symbol, name] = self._role(symbol, definition, parameter)
        return self._roles[symbol, name] or NO

    def _role(self, symbol: str, definition: Definition, parameter: Parameter) -> Role:
        name = parameter.name
        named = frozenset(each.name for each in definition.parameters if parameter.kind == "**")
        from_tasks = [
            self._from_task(task, definition, parameter) for task in self.tasks_by_function.get(symbol, ())
        ]
        sources = [*from_tasks, *self._from_calls(symbol, definition, parameter)]
        positional = [
            each for each in definition.parameters if each.kind == "positional" and each.name != "self"
        ]
        if (
            self._usage.is_callback(symbol)
            and parameter in positional[:1]
            and all(p.default for p in positional[1:])
        ):
            sources.append(Role("yes"))
        if not sources:
            if "context" in name or name == "ctx":
                return Role("yes" if name == "context" and not parameter.rebound else "maybe", "", named)
            is_called = any(self._symbols.callers(symbol))
            if name in ("dag_run", "ti", "task_instance"):
                return Role("maybe", name)
            return NO if is_called or name in AIRFLOW2_KEYS else Role("maybe", "", named)
        likely = [source for source in sources if source.certainty != "no"]
        if not likely:
            return NO
        first = likely[0]
        sure = all((each.certainty, each.key) == ("yes", first.key) for each in sources)
        shadowed = named.union(*(each.shadowed for each in likely))
        injected = all(each.injected for each in sources)
        return Role(
            "yes" if sure and (first.key or not parameter.rebound) else "maybe", first.key, shadowed, injected
        )

    def _from_task(self, task: TaskNode, definition: Definition, parameter: Parameter) -> Role:
        function = task.fact.function
        assert function
        arguments, keywords = task.value("op_args"), task.value("op_kwargs")
        if task.fact.arguments.open or task.defaults.open:
            # default_args and unknown keywords hardly ever hold these two.
            arguments, keywords = (
                given and given.value for given in map(task.given, ("op_args", "op_kwargs"))
            )
        supplied = frozenset(keywords.entries if isinstance(keywords, Keyed) else ())
        count = function.bound + (len(arguments.items) if isinstance(arguments, Listed) else 0)
        unknown = function.partial or any(
            v is not None and getattr(v, "open", True) for v in (arguments, keywords)
        )
        certainty: Literal["yes", "maybe"] = "maybe" if unknown else "yes"
        if parameter.kind == "**":
            return Role(certainty, "", supplied, True)
        by_position = parameter.kind != "keyword" and definition.parameters.index(parameter) < count
        if by_position or parameter.name in supplied or parameter.name not in AIRFLOW2_KEYS:
            return NO
        return Role(certainty, parameter.name, supplied, True)

    def _from_calls(self, symbol: str, definition: Definition, parameter: Parameter) -> Iterator[Role]:
        names = [each.name for each in definition.parameters if each.name not in ("self", "cls")]
        for path, access in self._passings.get(symbol, ()):
            passing = access.passing
            assert passing
            if (
                access.origin == "parameter"
                and self._roles.get((f"{path}:{access.owner}", access.root), NO) is None
            ):
                continue
            if passing.keyword == "**":
                whole = self._passed(path, access)
                taken = whole.shadowed.union(passing.keywords)
                if whole.key or whole.certainty == "no":
                    continue
                if parameter.kind == "**":
                    yield Role(whole.certainty, "", taken, whole.injected)
                elif parameter.name in AIRFLOW2_KEYS - taken:
                    yield Role(whole.certainty, parameter.name, taken, whole.injected)
            elif parameter.name == (
                passing.keyword or "".join(names[passing.position : passing.position + 1])
            ):
                yield self._passed(path, access)._replace(injected=False)

    def _passed(self, path: str, access: Access) -> Role:
        if not any(step.kind not in ("alias", "fallback") for step in access.steps):
            return self.root_role(path, access)
        reading = self._reading(path, access, None)
        return (
            Role(reading.root.certainty, reading.key) if reading and reading.key and not reading.rest else NO
        )

    def named_keys(self) -> Iterator[tuple[str, Definition, Parameter, Role]]:
        """Each parameter that Airflow fills because of its name, with the path and function that hold it."""
        for symbol in dict.fromkeys([*self.tasks_by_function, *self._passings]):
            definition = self._symbols.definition(symbol)
            for parameter in definition.parameters if definition else ():
                if parameter.name in WATCHED_KEYS:
                    role = self.role(symbol, parameter.name)
                    if (
                        definition
                        and role.key == parameter.name
                        and (role.injected or symbol in self.tasks_by_function)
                    ):
                        yield split(symbol)[0], definition, parameter, role

    def is_only_injected(self, symbol: str) -> bool:
        """Whether every caller of a function is Airflow, or passes it the whole context with `**`."""
        if any(task.is_taskflow for task in self.tasks_by_function.get(symbol, ())):
            return True
        unpacking = {
            f"{p}:{a.scope}"
            for p, a in self._passings.get(symbol, ())
            if a.passing and a.passing.keyword == "**"
        }
        return unpacking.issuperset(self._symbols.callers(symbol))

"""Which of Airflow's objects an expression may hold, in Python and in Jinja.

It is worked out on demand, backwards from a use: through variables, attributes, results and arguments, to
the context, an annotation or a constructor.
"""

import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from codemods.airflow import members
from codemods.airflow.moves import canonical
from codemods.airflow.objects import DAG, GIVEN_TO_HOOKS, RUNNING, TASK_INSTANCE
from codemods.core.spans import Site, Span, Symbol
from codemods.facts.file import FileFacts
from codemods.facts.flows import CALL, ITEM, Chain, Flows, Handover, MemberUse, Passed, Sources
from codemods.facts.pipeline import Callee
from codemods.facts.runtime import Template
from codemods.model import things
from codemods.model.context import Context
from codemods.model.graph import DagNode
from codemods.model.places import Places
from codemods.model.symbols import Symbols
from codemods.model.things import CONTEXT, IN_CONTEXT, UNKNOWN, Thing, Things

_NOT_KNOWN: Things = frozenset({UNKNOWN})
_DEEPEST = 40


class Typed(NamedTuple):
    """A use of a member, with what its holder may be."""

    path: str
    template: Template | None
    use: MemberUse
    holders: Things

    @property
    def site(self) -> Site:
        return Site(self.path, self.use.span)

    @property
    def objects(self) -> list[Thing]:
        """The holders that are Airflow's objects or classes, guesses last."""
        found = (each for each in self.holders if each.form in ("object", "class") and not each.around)
        return sorted((each for each in found if each.kind), key=lambda each: (each.is_guess, repr(each)))

    @property
    def is_proven(self) -> bool:
        """Whether it is surely one of those objects, or None."""
        return self.holders - {things.NONE} == {each for each in self.objects if not each.is_guess}


class Types:
    def __init__(
        self,
        files: Mapping[str, FileFacts],
        symbols: Symbols,
        context: Context,
        places: Places,
        dags: list[DagNode],
    ) -> None:
        self._files, self._symbols, self._context, self._places = files, symbols, context, places
        self._dags = dags
        self._known: dict[object, Things] = {}
        self._lineages: dict[Symbol, tuple[list[Symbol], list[Thing]]] = {}
        self._calls: dict[Symbol, list[tuple[str, Handover]]] = {}
        self._depth = 0

    def _flows(self) -> Iterator[tuple[str, Template | None, Flows]]:
        for path, file in self._files.items():
            yield path, None, file.flows
            yield from ((path, template, template.flows) for template in file.templates)

    @cached_property
    def uses(self) -> list[Typed]:
        traced = {use.site for dag in self._dags for use in dag.fact.attribute_uses}
        found = []
        for path, template, flows in self._flows():
            for use in flows.uses:
                holders = self.of(path, use.holder)
                if Site(path, use.span) in traced and not any(each.kind == DAG for each in holders):
                    holders |= {Thing("object", DAG)}
                found.append(Typed(path, template, use, holders))
        return found

    def uses_of(self, kind: str, *names: str) -> Iterator[Typed]:
        """The uses of these members on a kind, or on one that derives from it."""
        for each in self.uses:
            if each.use.name in names and any(kind in members.ancestry(one.kind) for one in each.objects):
                yield each

    def _argument(self, site: Site) -> Passed | None:
        file = self._files[site.path]
        arguments = itertools.chain(file.flows.arguments, *(each.flows.arguments for each in file.templates))
        return next((each for each in arguments if each.expr.span == site.span), None)

    def at(self, path: str, span: Span) -> Things:
        """What an argument of a watched call may be."""
        argument = self._argument(Site(path, span))
        return self.of(path, argument.sources) if argument else _NOT_KNOWN

    def text_at(self, site: Site) -> str | None:
        """The string that such an argument surely is."""
        argument = self._argument(site)
        return self._context.constants.of_expr(site.path, argument.scope, argument.expr) if argument else None

    def kind_at(self, path: str, dotted: str) -> str:
        """The class of Airflow's that a path through one of the project's modules leads to."""
        module, _, name = dotted.rpartition(".")
        home = self._symbols.file_of(path, module)
        imports = self._files[home].imports if home in self._files else ()
        return next((canonical(each.target) for each in imports if each.local == name), "")

    def returned_by(self, function: Symbol) -> Sources:
        """What its own statements return, whatever a decorator makes of that."""
        values = self._files[function.path].flows.values
        return values.get(f"{function.key}(body)()", values.get(f"{function.key}()", ()))

    def of(self, path: str, sources: Sources) -> Things:
        return frozenset(thing for chain in sources for thing in self._chain(path, chain))

    def _once(self, key: object, work_out: Callable[[], Iterable[Thing]]) -> Things:
        if key not in self._known:
            if self._depth > _DEEPEST:
                return _NOT_KNOWN
            self._known[key] = _NOT_KNOWN  # while it depends on itself
            self._depth += 1
            self._known[key] = frozenset(work_out()) or _NOT_KNOWN
            self._depth -= 1
        return self._known[key]

    def _chain(self, path: str, chain: Chain) -> Iterable[Thing]:
        links = chain.links
        found: Iterable[Thing] = _NOT_KNOWN
        match chain.root:
            case "literal":
                found = [Thing("literal", chain.name)]
            case "template":
                found = [IN_CONTEXT.get(chain.name, UNKNOWN)]
            case "parameter":
                function = Symbol(path, chain.scope)
                found = self._once((function, chain.name), lambda: self._parameter(function, chain.name))
            case "self" | "super":
                own = self.own_class(Symbol(path, chain.scope))
                found = [own._replace(form="object", is_inherited=chain.root == "super")]
            case "name":
                found, links = self._named(path, chain.name, links)
        for link in links:
            found = {result for thing in found for result in self._follow(thing, link)}
        return found

    def _named(
        self, path: str, mention: str, links: tuple[str, ...]
    ) -> tuple[Iterable[Thing], tuple[str, ...]]:
        """What a mention is, and the links that are left once those into modules are taken."""
        while not (symbol := self._symbols.resolve(path, mention)):
            if mention.startswith(("@airflow", "@sqlalchemy", "@multiprocessing", "@concurrent")):
                return [things.imported(mention[1:])], links
            if not (links and links[0].startswith(".")):
                return _NOT_KNOWN, links
            mention, links = mention + links[0], links[1:]
        definition = self._symbols.definition(symbol)
        if not definition or not mention.partition("#")[0].endswith(definition.name):
            return _NOT_KNOWN, links
        if definition.kind == "variable":
            return self._value(symbol.path, symbol.key), links
        return [
            self.own_class(symbol) if definition.kind == "class" else Thing("function", "", symbol)
        ], links

    def _value(self, path: str, key: str) -> Things:
        return self._once((path, key), lambda: self.of(path, self._files[path].flows.values.get(key, ())))

    def lineage(self, cls: Symbol) -> tuple[list[Symbol], list[Thing]]:
        """A class and its bases in the project, and its bases from outside."""
        if cls not in self._lineages:
            own, outside = self._lineages[cls] = [cls], list[Thing]()
            for each in own:
                definition = self._symbols.definition(each)
                for base in filter(None, definition.bases if definition else ()):
                    if symbol := self._symbols.resolve(each.path, base):
                        own += [symbol] * (symbol not in own)
                    elif (found := things.imported(base[1:])).form == "class":
                        outside.append(found)
                    elif kind := things.kind_by_name(base):
                        outside.append(Thing("class", kind, is_guess=True))
            outside.sort(key=lambda each: each.kind.endswith("Mixin"))
        return self._lineages[cls]

    def own_class(self, cls: Symbol) -> Thing:
        outside = self.lineage(cls)[1]
        return (
            Thing("class", outside[0].kind, cls, is_guess=outside[0].is_guess)
            if outside
            else Thing("class", "", cls)
        )

    def definer(self, thing: Thing, name: str) -> Symbol | None:
        """The project's own class that gives a thing this member."""
        for path, key in self.lineage(thing.symbol)[0][thing.is_inherited :] if thing.symbol else ():
            file = self._files[path]
            if f"{key}.{name}" in file.definitions or f"{key}.{name}" in file.flows.values:
                return Symbol(path, key)
        return None

    def _follow(self, thing: Thing, link: str) -> Iterable[Thing]:
        if thing.symbol and not thing.around:
            if thing.form == "function" and link == CALL:
                return self._value(thing.symbol.path, f"{thing.symbol.key}()")
            if thing.form == "rest" and link.startswith(ITEM):
                function, name = thing.symbol, link[1:]
                return self._once((function, link), lambda: self._passed(function, name, None)) | _NOT_KNOWN
            if (
                thing.form in ("object", "class")
                and link[0] == "."
                and (owner := self.definer(thing, link[1:]))
            ):
                path, key = owner.path, owner.key + link
                is_value = key in self._files[path].flows.values
                return self._value(path, key) if is_value else [Thing("function", "", Symbol(path, key))]
        return [things.follow(thing, link)]

    def _parameter(self, function: Symbol, name: str) -> Iterator[Thing]:
        file, definition = self._files[function.path], self._symbols.definition(function)
        parameter = definition and definition.parameter(name)
        if not (definition and parameter):
            return
        if kind := GIVEN_TO_HOOKS.get(definition.name, {}).get(name):
            yield Thing("object", kind)
            return
        role = self._context.role(function, name)
        from_context = (
            IN_CONTEXT.get(role.key, UNKNOWN)
            if role.key
            else CONTEXT._replace(hidden=role.shadowed | role.doubted)
        )
        if role.certainty == "yes" and not file.is_test:
            yield from_context
            return
        if file.is_test and (fixture := self._fixture(function.path, name)):
            yield from self._value(fixture.path, f"{fixture.key}()")
            return
        positional = [each.name for each in definition.parameters if each.kind.startswith("positional")]
        positional = positional[positional[:1] in (["self"], ["cls"]) :]
        found = set(self._passed(function, name, positional.index(name) if name in positional else None))
        annotated = self._annotated(function, name) if parameter.kind != "**" else set()
        found |= annotated or {UNKNOWN}
        if parameter.kind == "**":
            found.add(Thing("rest", "", function))
        is_suggested = role.key or name.endswith(("context", "ctx", "kwargs"))
        if role.certainty == "maybe" and is_suggested and not (file.is_test or annotated):
            found.add(from_context._replace(is_guess=True))
        yield from found - {UNKNOWN} if annotated else found

    def _annotated(self, function: Symbol, name: str) -> set[Thing]:
        """Code names the database models, but a task is given other objects in their place."""
        found = set(self._value(function.path, f"{function.key}({name})") - _NOT_KNOWN)
        if any(each.kind in RUNNING for each in found) and self._places.is_in_worker(function):
            found = {each._replace(kind=RUNNING.get(each.kind, each.kind)) for each in found}
            # It may be given a row too, which has no task.
            return found | {Thing("path", TASK_INSTANCE) for each in found if each.kind == "ti"}
        return found

    def _fixture(self, path: str, name: str) -> Symbol | None:
        homes, folder = [path], path
        while folder != (folder := os.path.dirname(folder)):
            homes.append(os.path.join(folder, "conftest.py"))
        symbols = (Symbol(home, name) for home in homes)
        return next(
            (each for each in symbols if (found := self._symbols.definition(each)) and found.decorators), None
        )

    @cached_property
    def _handovers(self) -> dict[str, list[tuple[str, Handover]]]:
        """By the last name of the callee."""
        found = defaultdict(list)
        for path, _, flows in self._flows():
            for handover in flows.handovers:
                for name in {(each.name, *each.links)[-1] for each in handover.callee}:
                    found[name.rpartition(".")[2].lstrip("|").partition("#")[0]].append((path, handover))
        return found

    @cached_property
    def _macro_names(self) -> dict[Symbol, set[str]]:
        found = defaultdict(set)
        for dag in self._dags:
            for keyword in ("user_defined_macros", "user_defined_filters"):
                for name, given in getattr(dag.value(keyword), "entries", {}).items():
                    if isinstance(given.value, Callee):
                        found[given.value.symbol].add(name)
        return found

    def _calls_of(self, function: Symbol) -> Iterator[tuple[str, Handover]]:
        *outer, name = function.key.partition("#")[0].split(".")
        spellings = [name, *outer[-1:]] if name == members.CONSTRUCTOR else [name]
        for path, handover in (call for each in spellings for call in self._handovers.get(each, ())):
            if not self._files[path].is_test or self._files[function.path].is_test:
                callees = self.of(path, handover.callee)
                made = (self._follow(each, f".{name}") for each in callees if each.form == "class")
                if any(each.symbol == function for each in callees.union(*made)):
                    yield path, handover
        for macro in self._macro_names.get(function, ()):
            calls = self._handovers.get(macro, ())
            yield from (call for call in calls if call[1].callee[0].root == "template")

    def _passed(self, function: Symbol, name: str, position: int | None) -> Iterator[Thing]:
        """What the project's own calls give to a parameter, or to a key of the `**`."""
        if function not in self._calls:
            self._calls[function] = []  # while a callee depends on it
            self._calls[function] = list(self._calls_of(function))
        for path, handover in self._calls[function]:
            for keyword, sources in handover.arguments:
                if keyword in (name, position):
                    yield from self.of(path, sources)
                elif keyword == "**":
                    unpacked = (each for each in self.of(path, sources) if each.form in ("context", "rest"))
                    yield from (found for each in unpacked for found in self._follow(each, ITEM + name))

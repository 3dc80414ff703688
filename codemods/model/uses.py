"""Every use of a watched member or key, in Python and in Jinja, with what its holder may be."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from codemods.airflow import members
from codemods.airflow.objects import DAG
from codemods.core.grouping import grouped
from codemods.core.spans import Site, Symbol
from codemods.facts.file import FileFacts
from codemods.facts.flows import ITEM, DictUse, MemberUse, Setting, Sources
from codemods.facts.pipeline import Keyed
from codemods.facts.runtime import Template
from codemods.model import things
from codemods.model.graph import DagNode
from codemods.model.own_jinja import OwnJinja
from codemods.model.things import Thing, Things
from codemods.model.types import Types
from codemods.model.usage import Usage, Users


class Position(NamedTuple):
    """A place in code or in a template, at which new code may be written."""

    path: str
    template: Template | None
    setting: Setting
    site: Site

    @property
    def function(self) -> Symbol:
        return Symbol(self.path, self.setting.scope)

    @property
    def is_in_string(self) -> bool:
        return self.template is not None or bool(self.setting.quote)


class Typed(NamedTuple):
    """A use of a member or a key, with what its holder may be."""

    path: str
    template: Template | None
    use: MemberUse
    holders: Things

    @property
    def site(self) -> Site:
        return Site(self.path, self.use.span)

    @property
    def whole(self) -> Site:
        """With its call."""
        return Site(self.path, self.use.call.span) if self.use.call else self.site

    @property
    def position(self) -> Position:
        setting = self.use.setting or Setting(self.use.scope, self.use.quote, editable=False)
        return Position(self.path, self.template, setting, self.site)

    @property
    def key(self) -> str:
        """If it is the use of one."""
        return self.use.name[1:] if self.use.name[0] == ITEM else ""

    @property
    def objects(self) -> list[Thing]:
        """The holders that are Airflow's objects or classes, guesses last."""
        found = [
            each
            for each in self.holders
            if each.kind and each.form in ("object", "class") and not each.around
        ]
        return sorted(found, key=things.in_order) if len(found) > 1 else found

    @property
    def is_proven(self) -> bool:
        """Whether it is surely one of those objects, or None."""
        return self.holders - {things.NONE} == {each for each in self.objects if not each.is_guess}

    def is_own(self, *keys: str) -> bool:
        """Whether its holder is surely what the running task's context has under one of these keys."""
        return bool(self.objects) and self.is_proven and all(each.key in keys for each in self.objects)


class TypedEntry(NamedTuple):
    """A use of a dict, with what the dict may be."""

    position: Position
    use: DictUse
    dicts: Things
    source: Sources


class _Rendering(NamedTuple):
    """What is known of the Jinja that a template is for."""

    foreign: frozenset[str] = frozenset()  # variables that are not the context's
    is_seen: bool = True  # to be Airflow's
    is_editable: bool = True
    own: frozenset[str] = frozenset()  # variables that the project's own Jinja gives it too


class Uses:
    def __init__(
        self,
        files: Mapping[str, FileFacts],
        types: Types,
        usage: Usage,
        own_jinja: OwnJinja,
        dags: list[DagNode],
    ) -> None:
        self._files, self._types, self._usage, self._own_jinja, self._dags = (
            files,
            types,
            usage,
            own_jinja,
            dags,
        )
        self._renderings: dict[Site, _Rendering] = {}

    def users(self, path: str, template: Template | None, scope: str) -> Users:
        if template:
            return self._usage.of_template(Site(path, template.span), template.scope)
        return self._usage.of_code(Symbol(path, scope))

    @cached_property
    def all(self) -> list[Typed]:
        traced = {use.site for dag in self._dags for use in dag.fact.attribute_uses}
        found = []
        for path, template, flows in self._types.flows():
            for use in flows.uses:
                holders = self._types.of(path, use.holder)
                if template:
                    names = {
                        each.links[0][1:] for each in use.holder if each.root == "template" and each.links
                    }
                    holders, is_editable = self._in_template(path, template, holders, names or {use.name[1:]})
                    if not is_editable:
                        setting = use.setting and replace(use.setting, editable=False)
                        use = replace(use, name_span=None, setting=setting)
                elif Site(path, use.span) in traced and not any(each.kind == DAG for each in holders):
                    holders |= {Thing("object", DAG)}
                if holders:
                    found.append(Typed(path, template, use, holders))
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Typed]]:
        return grouped(self.all, lambda each: each.use.name)

    def named(self, *names: str) -> Iterator[Typed]:
        return (each for name in names for each in self._by_name.get(name, ()))

    def of_kind(self, kind: str, *names: str) -> Iterator[Typed]:
        """The uses of these members on a kind, or on one that derives from it."""
        for each in self.named(*names):
            if any(kind in members.ancestry(one.kind) for one in each.objects):
                yield each

    def entries(self, name: str) -> Iterator[TypedEntry]:
        """The uses of each value that goes by this name, as an attribute, a key or a parameter."""
        for path, template, flows in self._types.flows():
            for each in flows.entries:
                is_parameter = all(chain.root == "parameter" and not chain.links for chain in each.source)
                if any(chain.last == name for chain in each.source) and not (
                    is_parameter and name != "params"
                ):
                    yield from self._entries(path, template, each.source, each.uses)

    def entries_of(self, function: Symbol, parameter: str) -> list[TypedEntry]:
        """The uses of a parameter, if they are all by key."""
        for each in self._files[function.path].flows.entries:
            first = each.source[0]
            if (first.root, first.name, first.scope, first.links) == (
                "parameter",
                parameter,
                function.key,
                (),
            ):
                return list(self._entries(function.path, None, each.source, each.uses))
        return []

    def _entries(
        self, path: str, template: Template | None, source: Sources, uses: tuple[DictUse, ...]
    ) -> Iterator[TypedEntry]:
        dicts, is_editable = self._types.of(path, source), True
        if template:
            names = {each.links[0][1:] for each in source if each.root == "template" and each.links}
            dicts, is_editable = self._in_template(path, template, dicts, names)
        for use in uses if dicts else ():
            setting = use.setting if is_editable else replace(use.setting, editable=False)
            yield TypedEntry(Position(path, template, setting, Site(path, use.span)), use, dicts, source)

    def _in_template(
        self, path: str, template: Template, held: Things, names: set[str]
    ) -> tuple[Things, bool]:
        """What comes of these variables, and whether that may be rewritten."""
        site = Site(path, template.span)
        if site not in self._renderings:
            self._renderings[site] = self._rendering(site, template.scope)
        rendering = self._renderings[site]
        if not names.isdisjoint(rendering.foreign):
            return frozenset(), False
        held = held if rendering.is_seen else frozenset(each._replace(is_guess=True) for each in held)
        return held, rendering.is_editable and names.isdisjoint(rendering.own)

    def _rendering(self, site: Site, scope: str) -> _Rendering:
        users, own = self._usage.of_template(site, scope), frozenset(self._own_jinja.keys(site, scope))
        # An included file sees the variables of the template that includes it.
        inherited = frozenset() if site.path.endswith(".py") else users.inherited
        return _Rendering(
            foreign=inherited | (frozenset() if users.tasks else own),
            is_seen=bool(users.tasks or users.dags) or users.is_described,
            is_editable="**" not in own and not any(map(_has_own_tags, users.dags)),
            own=own,
        )


def _has_own_tags(dag: DagNode) -> bool:
    """Whether its Jinja may take `{{` for plain text."""
    if not (given := dag.given("jinja_environment_kwargs")) or given.value is None:
        return False
    options = given.value
    return not isinstance(options, Keyed) or options.open or any("_string" in key for key in options.entries)

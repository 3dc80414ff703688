"""Import each moved name from airflow.sdk or its provider.

A name moves only if the target has it in the new place, and only together with the calls that must
change: `default_var=` becomes `default=`, and Dataset's second argument becomes `extra=`. An import stays
in its function or block. A fallback under `except ImportError` is left as it is, and so is an import
whose uses the new class cannot serve. `Variable` moves only in a file where tasks alone use it: under DagBag
or the command line, in a script and in a test, only the old class reads the database. Strings given to
`mock.patch` follow.
Imports that a rewrite leaves unused are removed, as are unused ones that would fail; no others are.
A name that is gone becomes `Any` where only type hints use it. Otherwise it is reported with its way out,
once for the names in a file that share one, and as advice where a `try` or `TYPE_CHECKING` allows for it.
"""

from collections.abc import Iterator

from codemods import rules
from codemods.airflow import successors
from codemods.airflow.moves import Move, canonical, lookup
from codemods.core.edits import Edit, MoveImport, Replace, Use
from codemods.core.findings import Finding, Severity, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site
from codemods.facts.file import FileFacts
from codemods.facts.syntax import Import, Patch, Reference
from codemods.model.project import Project
from codemods.rules.shared import call_sites, causes

BEFORE = """
from airflow.decorators import dag, task
from airflow.models import Variable
from airflow.operators.dummy import DummyOperator

start = DummyOperator(task_id="start")

@task
def region():
    return Variable.get("region", default_var="north")

start >> region()
"""
AFTER = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import Variable, dag, task

start = EmptyOperator(task_id="start")

@task
def region():
    return Variable.get("region", default="north")

start >> region()
"""

_ALTERNATIVE = ("try", "except", "if")

_RUN_TYPES = {"DATASET_TRIGGERED": "ASSET_TRIGGERED"}
_BY_HAND = {
    "airflow.utils.timezone.make_aware": "pendulum.instance(value, tz=...)",
    "airflow.utils.timezone.is_localized": "value.utcoffset() is not None",
    "airflow.utils.timezone.is_naive": "value.utcoffset() is None",
    **{
        f"airflow.configuration.{name}": f"airflow.configuration.conf.{name}"
        for name in ("get", "getboolean", "getfloat", "getint", "getsection", "has_option")
    },
}

_OF_A_MISSING_NAME = frozenset({"Exception", "BaseException"})
_GENERIC = ("LazySelectSequence", "Singleton", ".Task", "_TaskDecorator", "_TaskGroupFactory")  # unlike Any

_Moved = tuple[Reference, Move]


def find(project: Project) -> Iterator[Finding]:
    handled = frozenset(name for rule in map(rules.load, rules.names()) for name in rule.handles)
    for file in project.files.values():
        if file.imports or file.patches:
            yield from _File(project, file, handled).findings()
    yield from call_sites.gone_states(project)
    if project.reaches("3.0"):
        yield from call_sites.left_behind(project)
        yield from call_sites.renamed_members(project, "airflow.utils.types.DagRunType", _RUN_TYPES)


def _severity(move: Move) -> Severity:
    return "breaks" if move.status == "fails" else "modernize"


def _new_path(dotted: str, move: Move | None) -> str | None:
    return move.new + dotted[len(move.old) :] if move and move.new else None


def _way_out(dotted: str, move: Move) -> str:
    if same := _BY_HAND.get(dotted) or successors.SURVIVORS.get(dotted):
        return f"Write {same} instead."
    return f"Port its uses to {move.hint}, which is no drop-in." if move.hint else successors.way_out(dotted)


class _File:
    def __init__(self, project: Project, file: FileFacts, handled: frozenset[str]) -> None:
        self._project, self._file, self._path, self._handled = project, file, file.path, handled
        self._references = grouped(file.references, lambda reference: reference.imported)

    def findings(self) -> Iterator[Finding]:
        for index, each in enumerate(self._file.imports):
            if each.target.partition(".")[0] != "airflow" or self._is_fallback(each):
                continue
            move = self._lookup(each.target.removesuffix(".*"))
            if each.form == "star":
                yield from self._star(index, each, move) if each.local == "*" else ()
            elif move and not (move.is_module and move.old == each.target):
                yield from self._name(index, each, move)
            else:
                yield from self._module(index, each, move)
        yield from filter(None, map(self._patch, self._file.patches))

    def _lookup(self, dotted: str) -> Move | None:
        return lookup(dotted, self._project.target)

    def _gone(self, site: Site, dotted: str, move: Move, excuse: str = "") -> Finding:
        state = "does not exist on Airflow 3" if move.status == "fails" else "is deprecated"
        way_out, severity = _way_out(dotted, move), "modernize" if excuse else _severity(move)
        found = finding(site, severity, f"{dotted} {state}{excuse}. {way_out}")
        among = "the tests" if self._file.is_test else self._path
        return causes.part_of(self._project, (among, way_out), found, dotted)

    def _excuse(self, each: Import, references: list[Reference]) -> str:
        """Why nothing fails without the name, if that is so."""
        if each.guard == "typing":
            return ", which only a type checker will notice"
        is_caught = each.guard == "try" and not self._is_needed(each) and all(map(_is_optional, references))
        return ", so the `try` around it passes over this code" if references and is_caught else ""

    def _is_only_a_hint(self, each: Import, references: list[Reference]) -> bool:
        is_plain = each.sole and not (each.guard or self._is_needed(each) or each.target.endswith(_GENERIC))
        return is_plain and bool(references) and all(one.role == "annotation" for one in references)

    def _is_fallback(self, each: Import) -> bool:
        """Whether this is one of several alternatives, and is not the one that the target will take."""
        if each.guard not in _ALTERNATIVE:
            return False
        own = self._lookup(each.target)
        for other in self._file.imports:
            is_alternative = other.run != each.run and other.guard in _ALTERNATIVE
            if is_alternative and (other.scope, other.local) == (each.scope, each.local):
                move = self._lookup(other.target)
                if each.guard == "except" and other.guard == "try" and (move is None or move.new):
                    return True
                if move is None and other.target.startswith("airflow"):
                    return each.guard != "try" or (own is not None and own.status == "fails")
        return False

    def _is_needed(self, each: Import) -> bool:
        """Whether something that no edit reaches relies on the name: a string, or another file."""
        return each.quoted or (not each.scope and self._project.symbols.is_exported(self._path, each.local))

    def _is_handled(self, dotted: str) -> bool:
        name = canonical(dotted)
        return name in self._handled or name.rpartition(".")[0] in self._handled

    def _obstacle(self, each: Import, references: list[Reference]) -> str | None:
        is_touchy = not each.scope and canonical(each.target) in call_sites.CALLED_DIFFERENTLY
        if is_touchy and self._project.symbols.is_imported_from(self._path, each.local):
            return "other files import it from here"
        obstacles = (call_sites.obstacle(self._project, self._file, one) for one in references)
        return next(filter(None, obstacles), None)

    def _at_call_sites(self, references: list[Reference]) -> list[Edit]:
        return [edit for each in references for edit in call_sites.edits(self._project, self._path, each)]

    def _moving(self, site: Site, old: str, new: str, move: Move, edits: list[Edit]) -> Finding:
        differs = call_sites.DIFFERENCES.get(new, "")
        differs *= bool(differs) and any(self._project.references(canonical(new)))
        return finding(site, _severity(move), f"{old} is now {new}.", *edits, differs=differs)

    def _name(self, index: int, each: Import, move: Move) -> Iterator[Finding]:
        site, references = Site(self._path, each.statement), self._references.get(index, [])
        new = _new_path(each.target, move)
        if new and (reason := self._obstacle(each, references)):
            yield finding(site, _severity(move), f"{each.target} stays, because {reason}.")
        elif new:
            edits = [*self._renaming(index, each, new), *self._at_call_sites(references)]
            yield self._moving(site, each.target, new, move, edits)
        elif move.status == "fails" and not (each.uses or each.guard == "try" or self._is_needed(each)):
            message = f"{each.target} does not exist on Airflow 3, and is not used."
            yield finding(site, "breaks", message, MoveImport(self._path, index, None))
        elif self._is_needed(each) or not (each.uses and self._is_handled(each.target)):
            if move.status == "fails" and not move.hint and self._is_only_a_hint(each, references):
                message = f"{each.target} does not exist on Airflow 3, and only type hints use it."
                hints = (Replace(self._path, one.span, (Use("typing.Any"),)) for one in references)
                yield finding(site, "breaks", message, MoveImport(self._path, index, None), *hints)
            else:
                yield self._gone(site, each.target, move, self._excuse(each, references))

    def _renaming(self, index: int, each: Import, new: str) -> list[Edit]:
        """Move an import. A renamed class takes its new name, unless something relies on the old one."""
        name = new.rpartition(".")[2]
        is_renamed = name != each.local and each.local == each.target.rpartition(".")[2]
        if not (is_renamed and each.sole and each.guard not in _ALTERNATIVE) or self._is_needed(each):
            return [MoveImport(self._path, index, new)]
        if not each.uses and name not in self._file.definitions[each.scope].names:
            return [MoveImport(self._path, index, new, name)]
        uses = (Replace(self._path, use, (Use(new, index),)) for use in each.uses)
        return [MoveImport(self._path, index, None), *uses]

    def _module(self, index: int, each: Import, move: Move | None) -> Iterator[Finding]:
        """`import airflow` or `from airflow import models`: the names that are read off it may have moved."""
        path, site = self._path, Site(self._path, each.statement)
        references = self._references.get(index, [])
        moved = [(one, found) for one in references if (found := self._lookup(one.dotted))]
        home = _common_home(each, move, references, moved)
        if move and home and not self._obstacle(each, references):
            edits = [MoveImport(path, index, home), *self._at_call_sites(references)]
            yield self._moving(site, each.target, home, move, edits)
            return
        for pairs in grouped(moved, lambda pair: pair[1].old).values():
            yield from self._attribute(index, each, [reference for reference, _ in pairs], pairs[0][1])
        if move and move.status == "fails":
            message = f"The module {each.target} does not exist on Airflow 3."
            if each.form == "module" and each.uses:
                yield finding(site, "breaks", message, MoveImport(path, index, "airflow"))
            elif self._is_needed(each) or (each.uses and not moved):
                yield self._gone(site, each.target, move)
            elif not each.uses:
                yield finding(site, "breaks", message, MoveImport(path, index, None))

    def _attribute(
        self, index: int, each: Import, references: list[Reference], move: Move
    ) -> Iterator[Finding]:
        """The uses of one moved name that is read off an imported module."""
        path, site = self._path, Site(self._path, references[0].span)
        spans = [span for one in references if (span := one.span_of(move.old))]
        if move.new is None or len(spans) < len(references):
            unhandled = (one for one in references if not self._is_handled(one.dotted))
            for one in unhandled:
                yield self._gone(Site(path, one.span), one.dotted if move.is_module else move.old, move)
        elif reason := self._obstacle(each, references):
            for one in references:
                yield finding(Site(path, one.span), _severity(move), f"{move.old} stays, because {reason}.")
        else:
            edits: list[Edit] = [Replace(path, span, (Use(move.new, index),)) for span in spans]
            yield self._moving(site, move.old, move.new, move, edits + self._at_call_sites(references))

    def _star(self, index: int, star: Import, move: Move | None) -> Iterator[Finding]:
        """Spell out the names that the file uses, each from its own new home."""
        path, site = self._path, Site(self._path, star.statement)
        names = {i: each for i, each in enumerate(self._file.imports) if each.statement == star.statement}
        del names[index]
        moves = list(filter(None, (move, *(self._lookup(each.target) for each in names.values()))))
        if not moves:
            yield from self._gone_behind(star)
            return
        severity = min(map(_severity, moves))
        message = f"The names in {star.target.removesuffix('.*')} have moved."
        if self._is_needed(star):
            if move and move.new:
                yield finding(site, severity, message, MoveImport(path, index, f"{move.new}.*"))
            else:
                yield finding(
                    site,
                    severity,
                    f"{message} Other files take them from here, so import each by name, then run fix again.",
                )
            return
        edits: list[Edit] = [MoveImport(path, index, None)]
        for number, each in names.items():
            found, references = self._lookup(each.target), self._references.get(number, [])
            new = _new_path(each.target, found)
            if new and not self._obstacle(each, references):
                edits += [*self._renaming(number, each, new), *self._at_call_sites(references)]
            else:
                edits.append(MoveImport(path, number, each.target))
            if found and not new and not self._is_handled(each.target):
                yield self._gone(site, each.target, found)
        yield finding(site, severity, message, *edits)

    def _gone_behind(self, star: Import) -> Iterator[Finding]:
        """Not all that a surviving provider module exports is known, so its star has to stay."""
        if not star.target.startswith("airflow.providers."):
            return
        imported = {each.local for each in self._file.imports}
        for name in self._file.definitions[""].names:
            dotted = star.target.removesuffix("*") + name
            if (move := self._lookup(dotted)) and move.status == "fails" and name not in imported:
                message = f"{dotted} does not exist on Airflow 3. Import it by name, then run fix again."
                yield finding(Site(self._path, star.statement), "breaks", message)

    def _patch(self, patch: Patch) -> Finding | None:
        site, move = Site(self._path, patch.span), self._lookup(patch.dotted)
        new = _new_path(patch.dotted, move)
        is_editable = patch.span.start != patch.span.end
        is_touchy = canonical(patch.dotted).startswith(call_sites.CALLED_DIFFERENTLY)
        if move and new and is_editable and not is_touchy:
            return self._moving(site, patch.dotted, new, move, [Replace(self._path, patch.span, (new,))])
        return self._gone(site, patch.dotted, move) if move and move.status == "fails" else None


def _is_optional(use: Reference) -> bool:
    """Whether a handler goes on without it, should its name be undefined."""
    return any(each.catches(_OF_A_MISSING_NAME) and not each.raises for each in use.enclosures)


def _common_home(
    each: Import, move: Move | None, references: list[Reference], moved: list[_Moved]
) -> str | None:
    """The one module that now holds, under the same names, all that is read off an imported module."""
    if each.form == "module" or move is None:
        return None
    names = [found for _, found in moved if found.old != each.target]
    if not names:
        return move.new
    homes = set()
    for found in names:
        suffix = found.old.removeprefix(each.target)
        homes.add(found.new.removesuffix(suffix) if found.new and found.new.endswith(suffix) else None)
    home = homes.pop() if len(homes) == 1 and len(names) == len(references) else None
    return None if home == "airflow.sdk" else home

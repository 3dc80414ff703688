"""Import each moved name from airflow.sdk or its provider.

A name moves only if the target has it in the new place, and only together with the calls that must
change: `default_var=` becomes `default=`, and Dataset's second argument becomes `extra=`. An import stays
in its function or block. A fallback under `except ImportError` is left as it is, and so is an import
whose uses the new class cannot serve, such as `Variable.setdefault`. Strings given to `mock.patch` follow.
Imports that a rewrite leaves unused are removed, as are unused ones that would fail; no others are.
A name that is gone with no replacement is reported.
"""

from collections.abc import Iterator

from codemods import rules
from codemods.data.moves import Move, canonical, lookup
from codemods.facts.file import FileFacts
from codemods.facts.syntax import Import, Reference, Site
from codemods.findings import Finding, Severity, finding
from codemods.model.project import Project, grouped
from codemods.rewrite.edits import Edit, MoveImport, Replace, Use
from codemods.rules import _call_sites

BEFORE = """
from airflow.decorators import dag, task
from airflow.models import Variable
from airflow.operators.dummy import DummyOperator

start = DummyOperator(task_id="start")
region = Variable.get("region", default_var="north")
"""
AFTER = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import Variable, dag, task

start = EmptyOperator(task_id="start")
region = Variable.get("region", default="north")
"""


def find(project: Project) -> Iterator[Finding]:
    handled = frozenset(name for rule in map(rules.load, rules.names()) for name in rule.handles)
    for path, file in project.files.items():
        if path in project.named and (file.imports or file.patches):
            yield from _File(project, file, handled).findings()


def _severity(move: Move) -> Severity:
    return "breaks" if move.status == "fails" else "modernize"


def _new_path(dotted: str, move: Move) -> str | None:
    return move.new and move.new + dotted[len(move.old) :]


class _File:
    def __init__(self, project: Project, file: FileFacts, handled: frozenset[str]) -> None:
        self._project, self._file, self._path, self._handled = project, file, file.path, handled
        self._references = grouped(file.references, lambda reference: reference.imported)

    def findings(self) -> Iterator[Finding]:
        for index, each in enumerate(self._file.imports):
            if each.target.partition(".")[0] != "airflow" or self._is_fallback(each):
                continue
            move = lookup(each.target.removesuffix(".*"), self._project.target)
            if each.local == "*":
                yield from self._star(index, each, move)
            elif each.form == "star":
                continue
            elif move and not (move.is_module and move.old == each.target):
                yield from self._name(index, each, move)
            else:
                yield from self._module(index, each, move)
        for patch in self._file.patches:
            move = lookup(patch.dotted, self._project.target)
            site = Site(self._path, patch.span)
            if (
                move
                and move.new
                and patch.span.start != patch.span.end
                and not self._stays_elsewhere(patch.dotted)
            ):
                new = _new_path(patch.dotted, move) or ""
                yield finding(
                    site,
                    _severity(move),
                    f"{patch.dotted} is now {new}.",
                    Replace(self._path, patch.span, (new,)),
                )
            elif move and move.status == "fails":
                yield self._gone(site, patch.dotted, move)

    def _stays_elsewhere(self, dotted: str) -> bool:
        name = canonical(dotted)
        return name.startswith("airflow.sdk.Connection") or (
            name.startswith("airflow.sdk.Variable.") and not name.endswith((".get", ".set", ".delete"))
        )

    def _is_fallback(self, each: Import) -> bool:
        """Whether this is one of several alternatives, of which another serves the target."""
        if each.guard not in ("try", "except", "if"):
            return False
        for other in self._file.imports:
            is_alternative = (
                other.run != each.run and other.scope == each.scope and other.guard in ("try", "except", "if")
            )
            if is_alternative and other.local == each.local and other.target.startswith("airflow"):
                move = lookup(other.target, self._project.target)
                if move is None or (each.guard == "except" and other.guard == "try" and move.new):
                    own = lookup(each.target, self._project.target)
                    return each.guard != "try" or (own is not None and own.status == "fails")
        return False

    def _is_exported(self, each: Import) -> bool:
        return not each.scope and self._project.symbols.is_exported(self._path, each.local)

    def _gone(self, site: Site, dotted: str, move: Move) -> Finding:
        way_out = (
            f"Its successor {move.hint} is no drop-in: port the code by hand."
            if move.hint
            else "It has no replacement: rewrite the code that uses it."
        )
        if move.status == "fails":
            return finding(site, "breaks", f"{dotted} does not exist on Airflow 3. {way_out}")
        return finding(site, "modernize", f"{dotted} is deprecated. {way_out}")

    def _is_handled(self, dotted: str) -> bool:
        name = canonical(dotted)
        return name in self._handled or name.rpartition(".")[0] in self._handled

    def _obstacle(self, each: Import, references: list[Reference]) -> str | None:
        if self._is_exported(each) and canonical(each.target) in _call_sites.CALLED_DIFFERENTLY:
            if self._project.symbols.is_imported_from(self._path, each.local):
                return "other files import it from here"
        return next(
            filter(None, (_call_sites.obstacle(self._project, self._file, one) for one in references)), None
        )

    def _name(self, index: int, each: Import, move: Move) -> Iterator[Finding]:
        site, references = Site(self._path, each.statement), self._references.get(index, [])
        new = _new_path(each.target, move)
        if new is None:
            is_needed = each.quoted or self._is_exported(each)
            if move.status == "fails" and not (each.uses or is_needed):
                message = f"{each.target} does not exist on Airflow 3, and is not used."
                yield finding(site, "breaks", message, MoveImport(self._path, index, None))
            elif is_needed or not self._is_handled(each.target):
                yield self._gone(site, each.target, move)
        elif reason := self._obstacle(each, references):
            yield finding(site, _severity(move), f"{each.target} stays, because {reason}.")
        else:
            edits = [*self._moved(index, each, new), *self._at_call_sites(references)]
            differs = _call_sites.DIFFERENCES.get(new, "")
            yield finding(site, _severity(move), f"{each.target} is now {new}.", *edits, differs=differs)

    def _at_call_sites(self, references: list[Reference]) -> Iterator[Edit]:
        return (edit for each in references for edit in _call_sites.edits(self._project, self._path, each))

    def _moved(self, index: int, each: Import, new: str) -> Iterator[Edit]:
        """A renamed class takes its new name, unless something relies on the old one."""
        name = new.rpartition(".")[2]
        is_free = (
            each.sole and not each.quoted and each.guard in ("", "typing") and not self._is_exported(each)
        )
        if name == each.local or each.local != each.target.rpartition(".")[2] or not is_free:
            yield MoveImport(self._path, index, new)
        elif each.uses:
            yield MoveImport(self._path, index, None)
            yield from (Replace(self._path, use, (Use(new, index),)) for use in each.uses)
        elif name in self._file.definitions[each.scope].names:
            yield MoveImport(self._path, index, None)
        else:
            yield MoveImport(self._path, index, new, name)

    def _module(self, index: int, each: Import, move: Move | None) -> Iterator[Finding]:
        """`import airflow` or `from airflow import models`: the names that are read off it may have moved."""
        path, target, site = self._path, self._project.target, Site(self._path, each.statement)
        references = self._references.get(index, [])
        moves = [(one, found) for one in references if (found := lookup(one.dotted, target))]
        inner = [
            (one, found) for one, found in moves if len(found.old) > len(each.bound) and not found.is_module
        ]
        homes = {(found.new or "").removesuffix(found.old[len(each.bound) :]) for _, found in inner}
        home = (
            homes.pop()
            if len(homes) == 1 and len(inner) == len(references)
            else move and not inner and move.new
        )
        if (
            move
            and home
            and each.form != "module"
            and home != "airflow.sdk"
            and all(f.new != home for _, f in inner)
        ):
            if not self._obstacle(each, references):
                edits = [MoveImport(path, index, home), *self._at_call_sites(references)]
                yield finding(site, _severity(move), f"{each.target} is now {home}.", *edits)
                return
        is_stuck = each.quoted or self._is_exported(each)
        for old, pairs in grouped(moves, lambda pair: pair[1].old).items():
            users, found = [one for one, _ in pairs], pairs[0][1]
            first = Site(path, users[0].span)
            spans = [one.span_of(old) for one in users]
            if found.new is None or not all(spans):
                is_stuck |= not self._is_handled(users[0].dotted)
                yield from (
                    self._gone(Site(path, u.span), u.dotted, found)
                    for u in users
                    if not self._is_handled(u.dotted)
                )
            elif reason := self._obstacle(each, users):
                is_stuck = True
                yield finding(first, _severity(found), f"{old} stays, because {reason}.")
            else:
                edits = [Replace(path, span, (Use(found.new, index),)) for span in spans if span]
                differs = _call_sites.DIFFERENCES.get(found.new, "")
                yield finding(
                    first,
                    _severity(found),
                    f"{old} is now {found.new}.",
                    *edits,
                    *self._at_call_sites(users),
                    differs=differs,
                )
        if move and move.status == "fails":
            message = f"The module {each.target} does not exist on Airflow 3."
            if each.form == "module" and each.uses:
                yield finding(site, "breaks", message, MoveImport(path, index, "airflow"))
            elif not each.uses and not is_stuck:
                yield finding(site, "breaks", message, MoveImport(path, index, None))
            elif is_stuck and not moves:
                yield self._gone(site, each.target, move)

    def _star(self, index: int, each: Import, move: Move | None) -> Iterator[Finding]:
        """Spell out the names that the file uses, each from its own new home."""
        path, module = self._path, each.target.removesuffix(".*")
        names = [
            (i, one)
            for i, one in enumerate(self._file.imports)
            if one.statement == each.statement and i != index
        ]
        moves = {i: lookup(one.target, self._project.target) for i, one in names}
        if not move and not any(moves.values()):
            return
        site, fails = (
            Site(path, each.statement),
            any(m and m.status == "fails" for m in (move, *moves.values())),
        )
        severity: Severity = "breaks" if fails else "modernize"
        if self._project.symbols.is_exported(path, "*"):
            edits = [MoveImport(path, index, f"{move.new}.*")] if move and move.new else []
            way_out = "" if edits else " Other files take its names from here, so import each by hand."
            yield finding(site, severity, f"The names in {module} have moved.{way_out}", *edits)
            return
        edits: list[Edit] = [MoveImport(path, index, None)]  # type: ignore[no-redef]
        for number, one in names:
            found, references = moves[number], self._references.get(number, [])
            new = found and not self._obstacle(one, references) and _new_path(one.target, found)
            edits += (
                [*self._moved(number, one, new), *self._at_call_sites(references)]
                if new
                else [MoveImport(path, number, one.target)]
            )  # type: ignore[list-item]
            if found and not found.new and not self._is_handled(one.target):
                yield self._gone(site, one.target, found)
        yield finding(site, severity, f"The names in {module} have moved.", *edits)

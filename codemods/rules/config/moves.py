"""Moving an option: each place that sets it, and all that reads it."""

from collections.abc import Iterator

from codemods.airflow.deployment import Fate, option_fate
from codemods.core.edits import Amend, Edit, Quote
from codemods.core.findings import Finding, Severity, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site, Span
from codemods.facts.deployment import Option
from codemods.model.project import Project
from codemods.rules.config.reads import Read, reads
from codemods.rules.config.values import BACKENDS, new_backends
from codemods.rules.shared import checklist
from codemods.rules.shared.deployment import (
    airflow3,
    fill,
    options_by_name,
    report,
    shown_option,
    swap,
    variable_of,
)

_Placed = tuple[str, Option]
_TOKENS = (
    "Every caller of the REST API needs a token from /auth/token, whatever auth_backends allowed before."
)
_OUTSIDE = (
    "Options that are set outside the repository may have moved too: `airflow config lint` on the new site "
    "lists them."
)


class Moves:
    def __init__(self, project: Project) -> None:
        self._project, self._target, self._files = project, airflow3(project), project.sites.files
        self._named = project.shared(options_by_name)
        self._reads = grouped(reads(project), lambda each: each.name)
        self._moving: dict[_Placed, str] = {}  # each setting that can move, and where to
        self._stuck: dict[_Placed, tuple[Severity, str]] = {}
        taken: dict[tuple[str, str], str] = {}
        # Of two old names for one option, the later name won.
        for name in sorted(self._named, reverse=True):
            fate = option_fate(name, self._target)
            for path, option in self._named[name] if fate and fate.new else ():
                assert fate
                if option.role == "set" and not self._only_feeds_compose(path, option):
                    rival = taken.setdefault((path, fate.new), name)
                    if obstacle := self._obstacle(path, option, fate.new, rival):
                        self._stuck[path, option] = obstacle
                    else:
                        self._moving[path, option] = fate.new

    def _interpolations(self, name: str) -> list[_Placed]:
        return [(path, each) for path, each in self._named[name] if each.role == "interpolated"]

    def _only_feeds_compose(self, path: str, option: Option) -> bool:
        """In a sample of .env, it names a variable of the host.

        The real file, which we do not see, keeps it.
        """
        dotenvs = {self._project.sites.beside(each, ".env") for each, _ in self._interpolations(option.name)}
        is_beside = self._files[path].kind == "dotenv" and self._project.sites.beside(path, ".env") in dotenvs
        return is_beside and not dotenvs & self._files.keys()

    def _obstacle(self, path: str, option: Option, new: str, rival: str) -> tuple[Severity, str] | None:
        file = self._files[path]
        others = [each for each in file.options if each.role == "set" and each.form == option.form]
        if rival != option.name or any(each.name == new for each in others):
            is_one_holder = option.form == "nested" or file.kind == "dotenv"
            winner = shown_option(new if rival == option.name else rival)
            return "modernize" if is_one_holder else "changes", f"This file sets {winner} too: keep only one."
        if new == BACKENDS and new_backends(option) is None:
            checklist.add(self._project, _TOKENS)
            return "modernize", (
                "It takes only the FAB provider's backends, and REST "
                "API v2 uses none of them: it needs a token. "
                "Remove it, or name backends in airflow.providers.fab.auth_manager.api.auth.backend."
            )
        is_placeless = option.form == "nested" and not (option.lines and file.sections)
        if not file.is_editable or (is_placeless and _section(new) != _section(option.name)):
            return (
                "changes",
                "Move the entry there by hand: fix finds no place for it in this file.",
            )
        if option.form == "variable" and any(each.role == "named" for _, each in self._named[option.name]):
            where = next(
                Site(path, each.span) for path, each in self._named[option.name] if each.role == "named"
            )
            return (
                "changes",
                f"Rename it together with {self._project.where(where, path)}, whose use of it is not known.",
            )
        return None

    def findings(self) -> Iterator[Finding]:
        for name in sorted({*self._named, *self._reads}):
            if fate := option_fate(name, self._target):
                yield from self._of_option(name, fate)

    def _of_option(self, name: str, fate: Fate) -> Iterator[Finding]:
        project, placed, own_reads = self._project, self._named.get(name, []), self._reads.get(name, [])
        successors = self._reads.get(fate.new, [])
        own_reads = [each for each in own_reads if not any(map(each.falls_back_on, successors))]
        message = f"{shown_option(name)} is now {shown_option(fate.new)}."
        severity: Severity = "changes" if fate.fails else "modernize"
        moving = [each for each in placed if each in self._moving]
        stuck = {each: self._stuck[each] for each in placed if each in self._stuck}
        readers = [(path, each) for path, each in placed if each.role == "read"]
        is_held = any(grade != "modernize" for grade, _ in stuck.values())
        can_follow = any(each.form == "variable" for _, each in moving) and not is_held
        following = [
            swap(path, each.span, variable_of(fate.new + each.suffix)) for path, each in readers if can_follow
        ]
        reading = [edit for each in own_reads if fate.new and not is_held for edit in each.edits(fate.new)]
        edits = {each: self._edits(*each) for each in moving if not (is_held and (readers or own_reads))}
        shared = [*following, *reading]
        shared += [edit for each in edits.values() for edit in each] if shared else []
        for path, option in moving:
            checklist.add(project, _OUTSIDE)
            own = edits.get((path, option), [])
            said = (
                message if own else f"{message} Code reads it, so move it together with its other settings."
            )
            yield report(project, Site(path, option.span), severity, said, *own, *shared)
        for (path, option), (grade, reason) in stuck.items():
            yield report(
                project, Site(path, option.span), grade if fate.fails else "modernize", f"{message} {reason}"
            )
        for path, option in placed if fate.new else ():
            if option.role == "read" and can_follow:
                differs = (
                    f"This now reads {variable_of(fate.new)}: the new site has to set it under that name."
                )
                yield report(project, Site(path, option.span), severity, message, *shared, differs=differs)
            elif option.role == "read" or (option.role == "named" and not stuck):
                way_out = "Rename this variable here and where it is set."
                yield report(project, Site(path, option.span), severity, f"{message} {way_out}")
        for read in own_reads:
            yield self._of_read(read, fate, shared if reading else [], is_set_here=bool(moving))

    def _of_read(self, read: Read, fate: Fate, edits: list[Edit], is_set_here: bool) -> Finding:
        message = f"{shown_option(read.name)} is no option of Airflow 3."
        if not self._project.reaches("3.0"):
            alias = option_fate(read.name, self._project.target)
            edits = read.edits(alias.new) if alias and alias.new == fate.new else []
        if not fate.new:
            way_out = f"Its successor {shown_option(fate.hint)} takes other values." if fate.hint else ""
            return finding(
                read.site, read.severity, f"{message} {way_out or 'Keep the value somewhere else.'}"
            )
        is_news = edits and fate.fails and not is_set_here and not option_fate(read.name, "2.11")
        differs = f"This now reads {shown_option(fate.new)}: the new site has to set it under that name."
        is_editable = all(self._files[each.path].is_editable for each in edits if isinstance(each, Amend))
        message = f"{message} It is {shown_option(fate.new)}."
        return finding(
            read.site, read.severity, message, *edits * is_editable, differs=differs if is_news else ""
        )

    def _edits(self, path: str, option: Option) -> list[Edit]:
        new = self._moving[path, option]
        edits: list[Edit] = []
        if new == BACKENDS and option.value_span:
            edits.append(swap(path, option.value_span, new_backends(option) or ""))
        if option.form == "variable":
            # Compose fills its variables in from the .env beside it.
            filled = [
                (other, each)
                for other, each in self._interpolations(option.name)
                if self._project.sites.beside(other, ".env") == path
            ]
            return [
                *edits,
                *(
                    swap(own, each.span, variable_of(new + each.suffix))
                    for own, each in ((path, option), *filled)
                ),
            ]
        if option.form == "joined":
            return [*edits, swap(path, option.span, new.replace(".", option.separator) + option.suffix)]
        if _section(new) == _section(option.name):
            return [*edits, swap(path, option.span, new.partition(".")[2] + option.suffix)]
        return [*edits, *self._to_another_section(path, option)]

    def _to_another_section(self, path: str, option: Option) -> list[Edit]:
        file, section = self._files[path], _section(option.name)
        own = [each for each in file.options if each.form == "nested" and _section(each.name) == section]
        arriving = {_section(new) for (other, _), new in self._moving.items() if other == path}
        header = file.sections[section].header
        is_emptied = section not in arriving and all((path, each) in self._moving for each in own)
        if not (header and is_emptied):
            return self._carried(path, option)
        # A section with nothing in it would be null, which deletes the chart's own.
        return [swap(path, header), *(edit for each in own for edit in self._carried(path, each))]

    def _carried(self, path: str, option: Option) -> list[Edit]:
        assert option.lines
        (section, key), sections = (
            (self._moving[path, option] + option.suffix).split("."),
            self._files[path].sections,
        )
        slot, start = sections.get(section, sections[""]).slot, Span(option.span.line, 0, option.span.line, 0)
        comments, rest = Quote(option.lines.through(start)), Quote(option.span.end.through(option.lines))
        code = (comments, slot.item.partition("NAME")[0] + key, rest)
        return [
            swap(path, option.lines),
            *fill(path, slot, code, f" {option.span.line:09}", section, (section, key)),
        ]


def _section(option: str) -> str:
    return option.partition(".")[0]

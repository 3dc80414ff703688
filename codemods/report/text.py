"""Findings for a person at a terminal. What needs that person most comes last."""

from collections.abc import Callable, Iterable, Iterator

import click

from codemods.core.findings import Finding
from codemods.core.grouping import grouped
from codemods.core.paths import printable, shown
from codemods.report.excerpts import excerpt
from codemods.report.run import Run, explanation
from codemods.report.summary import count

_COLOURS = {"breaks": "red", "changes": "yellow", "modernize": "cyan"}
_LISTED_AT_MOST = 20  # of the findings that ask nothing of a person


def render(run: Run, excerpts: bool, colour: bool) -> str:
    """Without excerpts it is for an editor or a script, and lists everything."""
    writer = _Writer(run, excerpts, colour)

    def is_summed_up(findings: list[Finding]) -> bool:
        return excerpts and not run.is_verbose and len(findings) > _LISTED_AT_MOST

    def listed(findings: list[Finding], in_full: Callable[[list[Finding]], Iterable[str]]) -> list[str]:
        return list(_summed_up(run, findings) if is_summed_up(findings) else in_full(findings))

    differing = [writer.line(each, each.differs) for each in run.fixable if each.differs]
    if run.command == "fix":
        sections = {"Rewritten": listed(run.fixable, _rewritten), "Now differs on purpose": differing}
    else:
        sections = {"fix can rewrite": listed(run.fixable, writer.entries)}
        sections["Will differ on purpose"] = differing if is_summed_up(run.fixable) else []
    sections["Advice"] = listed(run.advice, writer.entries)
    sections["Left for a person"] = writer.entries(run.manual)
    return "".join(writer.section(title, lines) for title, lines in sections.items() if lines)


def _summed_up(run: Run, findings: list[Finding]) -> Iterator[str]:
    by_rule = grouped(findings, lambda finding: finding.rule)
    width = max(map(len, by_rule))
    for rule, own in sorted(by_rule.items(), key=lambda pair: -len(pair[1])):
        files = count(len({each.path for each in own}), "file")
        yield f"{len(own):>6}  {rule:{width}}  in {files:10}  {run.rule_texts[rule].summary}"
    has_written = run.command == "fix" and findings[0].fixable
    yield f"{'':6}  {'`git diff` shows' if has_written else '--verbose lists'} each one."


def _rewritten(findings: list[Finding]) -> Iterator[str]:
    """One line for each file and rule, which starts with a place that an editor can open."""
    places: dict[tuple[str, str], set[int]] = {}
    for finding in findings:
        places.setdefault((finding.path, finding.rule), set()).add(finding.line)
    for (path, rule), lines in places.items():
        first, *others = sorted(lines)
        also = f" (also {', '.join(map(str, others))})" if others else ""
        yield f"{printable(shown(path))}:{first}: {rule}{also}"


class _Writer:
    def __init__(self, run: Run, excerpts: bool, colour: bool) -> None:
        self._run, self._excerpts, self._colour = run, excerpts, colour

    def section(self, title: str, lines: list[str]) -> str:
        heading = click.style(f"{title}:", bold=True) if self._colour else f"{title}:"
        return "\n".join([heading, *lines, "\n"])

    def entries(self, findings: Iterable[Finding]) -> list[str]:
        if self._run.is_verbose:
            findings = (place for finding in findings for place in finding.places)
        messages = ((f, explanation(f) if f.fixable else self._run.standing_alone(f)) for f in findings)
        return [self.line(each, message) + self._excerpt(each) for each, message in messages]

    def line(self, finding: Finding, message: str) -> str:
        place = f"{printable(shown(finding.path))}:{finding.line}:{finding.column}"
        return (
            f"{place}: {self._tinted(f'{finding.rule} [{finding.severity}]', finding)} {printable(message)}"
        )

    def _tinted(self, text: str, finding: Finding) -> str:
        return click.style(text, fg=_COLOURS[finding.severity]) if self._colour else text

    def _excerpt(self, finding: Finding) -> str:
        found = excerpt(self._run.lines, finding) if self._excerpts else None
        if not found:
            return ""
        marks = " " * len(found.before) + self._tinted("^" * max(len(found.marked), 1), finding)
        return f"\n{finding.line:>6} | {''.join(found)}\n       | {marks}"

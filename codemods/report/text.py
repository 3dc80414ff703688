"""Findings for a person at a terminal. What needs that person most comes last."""

from collections.abc import Iterable, Iterator

import click

from codemods.core.findings import Finding
from codemods.core.paths import printable, shown
from codemods.report.run import Run, explanation

_COLOURS = {"breaks": "red", "changes": "yellow", "modernize": "cyan"}
_EXCERPT_WIDTH = 120


def render(run: Run, excerpts: bool, colour: bool) -> str:
    writer = _Writer(run, excerpts, colour)
    if run.command == "fix":
        differing = [writer.line(each, each.differs) for each in run.fixable if each.differs]
        sections = {"Rewritten": list(_rewritten(run.fixable)), "Now differs on purpose": differing}
    else:
        sections = {"fix can rewrite": writer.entries(run.fixable)}
    sections |= {"Advice": writer.entries(run.advice), "Left for a person": writer.entries(run.manual)}
    return "".join(writer.section(title, lines) for title, lines in sections.items() if lines)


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
        self._source, self._excerpts, self._colour = run.lines, excerpts, colour

    def section(self, title: str, lines: list[str]) -> str:
        heading = click.style(f"{title}:", bold=True) if self._colour else f"{title}:"
        return "\n".join([heading, *lines, "\n"])

    def entries(self, findings: Iterable[Finding]) -> list[str]:
        return [self.line(each, explanation(each)) + self._excerpt(each) for each in findings]

    def line(self, finding: Finding, message: str) -> str:
        place = f"{printable(shown(finding.path))}:{finding.line}:{finding.column}"
        return (
            f"{place}: {self._tinted(f'{finding.rule} [{finding.severity}]', finding)} {printable(message)}"
        )

    def _tinted(self, text: str, finding: Finding) -> str:
        return click.style(text, fg=_COLOURS[finding.severity]) if self._colour else text

    def _excerpt(self, finding: Finding) -> str:
        lines = self._source.of(finding.path) if self._excerpts else []
        if finding.line > len(lines):
            return ""
        line, start = lines[finding.line - 1].replace("\t", " ").rstrip(), finding.column - 1
        end = finding.end[1] - 1 if finding.end[0] == finding.line else len(line)
        if finding.is_discreet:
            line, start, end = line[start:end], 0, end - start
        # A long line is cut so that the finding stays in view.
        left = max(
            len(line) - len(line.lstrip()), start - _EXCERPT_WIDTH // 2 if len(line) > _EXCERPT_WIDTH else 0
        )
        right = left + _EXCERPT_WIDTH
        indent, width = len(printable(line[left:start])), len(printable(line[start : min(end, right)]))
        marks = " " * indent + self._tinted("^" * max(width, 1), finding)
        return f"\n{finding.line:>6} | {printable(line[left:right])}\n       | {marks}"

"""Findings as Markdown, short enough for a pull request comment or a job summary."""

import re
from collections.abc import Callable, Iterable

from codemods.core.findings import Finding
from codemods.core.paths import printable, shown
from codemods.report import summary
from codemods.report.run import Run, explanation, gravest_first

# GitHub refuses a comment of more than 65,536 characters, and there are at most six tables.
_TABLE_CHARACTERS = 9_000
_PUNCTUATION = re.compile(r"[\\`*_{}\[\]<>()#+!|~&$@:]")


def render(run: Run) -> str:
    fixed = run.command == "fix"
    headings, *projects = summary.project_table(run)
    errors = ([f"{shown(each.path)}:{each.line}", each.cause] for each in run.problems)
    differing = [finding for finding in run.fixable if finding.differs]
    blocks = [
        "## Airflow 3 migration",
        "\n".join(f"- {_text(line)}" for line in (*summary.totals(run), *summary.notes(run))),
        _table(headings, projects) if len(projects) > 1 else "",
        _section("Could not be handled", _table(["Where", "Why"], errors), is_open=True),
        _section("Left for a person", _findings(run.manual, explanation), is_open=True),
        _section("Differs on purpose", _findings(differing, lambda each: each.differs), is_open=True),
        _section(
            "Rewritten" if fixed else "fix can rewrite", _findings(run.fixable, lambda each: each.message)
        ),
        _section("Advice", _findings(run.advice, explanation)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(title: str, table: str, is_open: bool = False) -> str:
    return table and f"<details{' open' * is_open}><summary>{title}</summary>\n\n{table}\n\n</details>"


def _findings(findings: list[Finding], message: Callable[[Finding], str]) -> str:
    rows = ([f"{shown(f.path)}:{f.line}", f.rule, f.severity, message(f)] for f in gravest_first(findings))
    return _table(["Where", "Rule", "Severity", "What"], rows)


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines: list[str] = []
    room, left_out = _TABLE_CHARACTERS, 0
    for row in rows:
        if room > 0:
            lines.append(f"| {' | '.join(map(_text, row))} |")
            room -= len(lines[-1])
        else:
            left_out += 1
    more = [f"\n{left_out} more are left out. `--format html` shows them all."] if left_out else []
    head = [f"| {' | '.join(headings)} |", "|" + " --- |" * len(headings)]
    return "\n".join([*head, *lines, *more]) if lines else ""


def _text(text: str) -> str:
    """No markup, and no mention: a code host links `@name` even when it is escaped."""
    return _PUNCTUATION.sub(r"\\\g<0>", printable(text)).replace("@", "@&#8203;")

"""Findings as JSON."""

import json

from codemods.core.paths import shown
from codemods.report import summary
from codemods.report.run import Run

_FIELDS = ("line", "column", "rule", "message", "fixable", "severity", "differs", "dags")


def render(run: Run) -> str:
    document = {
        "findings": [
            {"path": shown(each.path), **{name: getattr(each, name) for name in _FIELDS}}
            for each in run.findings
        ],
        "errors": [
            {"path": shown(each.path), "line": each.line, "message": each.cause} for each in run.problems
        ],
        "changed": [shown(change.path) for outcome in run.outcomes for change in outcome.changes],
        "projects": [
            {"path": shown(each.workspace.home), "target": each.outcome.target, "in_baseline": each.known}
            for each in run.results
        ],
        "notes": summary.notes(run),
    }
    return json.dumps(document) + "\n"

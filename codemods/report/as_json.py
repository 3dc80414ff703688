"""Findings as JSON."""

import json

from codemods.outcome import Outcome
from codemods.report.paths import shown


def render(outcomes: list[Outcome]) -> str:
    findings = [
        {
            "path": shown(finding.path),
            **{
                name: getattr(finding, name)
                for name in ("line", "column", "rule", "message", "fixable", "severity")
            },
            "differs": finding.differs,
            "dags": finding.dags,
        }
        for outcome in outcomes
        for finding in outcome.findings
    ]
    errors = [
        {"path": shown(p.path), "line": p.line, "message": p.cause} for o in outcomes for p in o.problems
    ]
    changed = [shown(change.path) for outcome in outcomes for change in outcome.changes]
    return json.dumps({"findings": findings, "errors": errors, "changed": changed})

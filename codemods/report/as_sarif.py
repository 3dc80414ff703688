"""Findings as SARIF 2.1.0."""

import json
import os
from importlib.metadata import version
from urllib.parse import quote

from codemods.core.paths import shown
from codemods.report.fingerprints import fingerprinted
from codemods.report.rules import about
from codemods.report.run import Run, with_next_step

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"breaks": "error", "changes": "warning", "modernize": "note"}


def render(run: Run) -> str:
    findings = run.open_findings
    used = [_rule(name) for name in sorted({finding.rule for finding in findings})]
    driver = {"name": "airflow-codemods", "version": version("airflow-codemods"), "rules": used}
    results = [
        {
            "ruleId": finding.rule,
            "level": _LEVELS[finding.severity],
            "message": {"text": with_next_step(finding)},
            "locations": [_location(finding.path, finding.line, finding.column)],
            "partialFingerprints": {"airflowCodemods/v1": fingerprint},
            "properties": {"fixable": finding.fixable, "severity": finding.severity},
        }
        for finding, fingerprint in fingerprinted(findings)
    ]
    notifications = [
        {"level": "error", "message": {"text": each.cause}, "locations": [_location(each.path, each.line, 1)]}
        for each in run.problems
    ]
    sarif_run = {
        "tool": {"driver": driver},
        "invocations": [
            {"executionSuccessful": not notifications, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [sarif_run]}) + "\n"


def _rule(name: str) -> dict[str, object]:
    summary, explanation = about(name)
    return {"id": name, "shortDescription": {"text": summary}, "help": {"text": explanation or summary}}


def _location(path: str, line: int, column: int) -> dict[str, object]:
    file = {"uri": quote(os.fsencode(shown(path)))}
    region = {"startLine": max(line, 1), "startColumn": column}
    return {"physicalLocation": {"artifactLocation": file, "region": region}}

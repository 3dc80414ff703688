"""Findings as SARIF 2.1.0."""

import os
from functools import cache
from importlib.metadata import version
from urllib.parse import quote

import msgspec

from codemods.core.outcome import RuleText
from codemods.core.paths import printable
from codemods.report.fingerprints import fingerprinted
from codemods.report.run import Run

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"breaks": "error", "changes": "warning", "modernize": "note"}
_DESCRIPTION_CHARACTERS = 1024  # GitHub's limit


def render(run: Run) -> str:
    """Code scanning keeps only so many results, so those that block the most DAGs lead."""
    findings = sorted(fingerprinted(run, run.open_findings), key=lambda pair: run.urgency(pair[0]))
    used = {name: index for index, name in enumerate(sorted({each.rule for each in run.open_findings}))}
    file = cache(lambda path: {"uri": quote(os.fsencode(run.from_top(path))), "uriBaseId": "%SRCROOT%"})

    def locations(path: str, line: int, column: int, end: tuple[int, int] = (0, 0)) -> list[object]:
        region = {"startLine": max(line, 1), "startColumn": column}
        if end > (line, column):
            region["endLine"], region["endColumn"] = end
        return [{"physicalLocation": {"artifactLocation": file(path), "region": region}}]

    results = [
        {
            "ruleId": each.rule,
            "ruleIndex": used[each.rule],
            "level": _LEVELS[each.severity],
            "message": _message(run.standing_alone(each)),
            "locations": locations(each.path, each.line, each.column, each.end),
            "partialFingerprints": {"primaryLocationLineHash": mark, "airflowCodemods/v1": mark},
            "properties": {"fixable": each.fixable, "severity": each.severity, "blocks": run.blocks(each)},
        }
        for each, mark in findings
    ]
    notifications = [
        {"level": level, "message": _message(each.cause), "locations": locations(each.path, each.line, 1)}
        for level, problems in (("error", run.problems), ("note", run.skipped))
        for each in problems
    ]
    rules = [_rule(run.rule_texts[name]) for name in used]
    sarif_run = {
        "tool": {
            "driver": {"name": "airflow-codemods", "version": version("airflow-codemods"), "rules": rules}
        },
        "invocations": [
            {"executionSuccessful": not run.problems, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    document = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [sarif_run]}
    return msgspec.json.encode(document).decode() + "\n"


def _message(text: str) -> dict[str, str]:
    """A single brace would open a placeholder."""
    return {"text": printable(text).replace("{", "{{").replace("}", "}}")}


def _rule(rule: RuleText) -> dict[str, object]:
    first_paragraph = " ".join(rule.explanation.partition("\n\n")[0].split())
    whole = f"{rule.summary}\n\n{rule.explanation}".strip()
    return {
        "id": rule.name,
        "name": rule.name.title().replace("-", ""),
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.summary} {first_paragraph}".strip()[:_DESCRIPTION_CHARACTERS]},
        "help": {"text": whole, "markdown": whole},
    }

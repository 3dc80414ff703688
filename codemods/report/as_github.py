"""Findings as GitHub Actions annotations."""

from codemods.core.findings import Finding
from codemods.report.run import Run


def render(run: Run) -> str:
    """GitHub shows only a step's first ten of each level, so those that block the most DAGs lead."""
    errors = (
        f"::error file={_file(run, each.path)},line={each.line},title=airflow-codemods"
        f"::{_escaped(each.cause)}\n"
        for each in run.problems
    )
    annotations = (_annotation(run, each) for each in sorted(run.open_findings, key=run.urgency))
    return "".join((*errors, *annotations))


def _annotation(run: Run, finding: Finding) -> str:
    return (
        f"::{'notice' if finding.is_advice else 'error'} file={_file(run, finding.path)},line={finding.line},"
        f"col={finding.column},title={finding.rule} [{finding.severity}]"
        f"::{_escaped(run.standing_alone(finding))}\n"
    )


def _escaped(message: str) -> str:
    return message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _file(run: Run, path: str) -> str:
    return _escaped(run.from_top(path)).replace(":", "%3A").replace(",", "%2C")

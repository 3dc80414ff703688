"""Findings as GitHub Actions annotations."""

from codemods.core.paths import shown
from codemods.report.run import Run, gravest_first, with_next_step

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(run: Run) -> str:
    """GitHub shows only a step's first few annotations, so the gravest lead."""
    lines = [
        _command("error", each.cause, file=shown(each.path), line=each.line, title="airflow-codemods")
        for each in run.problems
    ]
    lines += (
        _command(
            "notice" if each.is_advice else "error",
            with_next_step(each),
            file=shown(each.path),
            line=each.line,
            col=each.column,
            title=f"{each.rule} [{each.severity}]",
        )
        for each in gravest_first(run.open_findings)
    )
    return "".join(lines)


def _command(level: str, message: str, **properties: str | int) -> str:
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}\n"

"""Things that are never rewritten, and that read the same in Python, Jinja and shell scripts."""

import re

from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.facts.runtime import Phrase

# What must follow each. The part of a run id before the separator is its type, which has not changed.
_ENDINGS: dict[Phrase, str] = {
    "run_id": (
        r"""[\\"'\])]*\s*[.|]\s*(?:r?split|r?partition|replace|removeprefix)"""
        r"""\([\\"']+(?:scheduled)?__[\\"'](?![^()]*\)\[0\])"""
    ),
    "AIRFLOW_CTX_EXECUTION_DATE": r"\b(?!=)",
    "trigger_dag": r"\(",
    "dags trigger": r"\b",
    "/dagRuns": r"(?![/?\w])",
    "XCom.set": r"\(",
}


def read_phrases(file: Positions) -> tuple[tuple[Phrase, Span], ...]:
    found = (
        (phrase, file.span_between(*match.span()))
        for phrase, ending in _ENDINGS.items()
        if phrase in file.text
        for match in re.finditer(phrase + ending, file.text)
    )
    return tuple(each for each in found if not file.lines[each[1].line - 1].lstrip().startswith(("#", "--")))

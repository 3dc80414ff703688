"""Rewriting one file, from its bytes to its new bytes."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterable

import libcst as cst

from codemods.core.edits import Amend, Edit, MoveImport
from codemods.core.findings import Problem
from codemods.core.outcome import Change, Stretch
from codemods.core.positions import Positions
from codemods.files.source import (
    FileError,
    Source,
    decode,
    digest,
    encode,
    own_fault,
    read_bytes,
    with_unix_newlines,
)
from codemods.read.python.parsing import parse
from codemods.rewrite.amendments import amended, unintended
from codemods.rewrite.formatting import kept_formatted
from codemods.rewrite.guard import objection
from codemods.rewrite.import_block import Splice, rewrite_imports
from codemods.rewrite.imports import ImportPlan
from codemods.rewrite.job import Job
from codemods.rewrite.render import Conflict, Renderer
from codemods.rewrite.style import Style

_NEWLINE = re.compile(r"\r\n?|\n")
_FOR_SAFE_MODE = "# Airflow looks for DAGs only in files that hold both of those words.\n"


def rewrite(job: Job) -> Change | Problem:
    try:
        return _rewrite(job)
    except FileError as error:
        return Problem(job.path, error.cause, error.line)
    except Exception as error:  # a fault of ours costs this file only, and is named
        return Problem(job.path, own_fault(error))


def _rewrite(job: Job) -> Change:
    content = read_bytes(job.path)
    if digest(content) != job.digest:
        raise FileError("changed during the run; run again")
    source = decode(job.path, content)
    file = Positions(with_unix_newlines(source.text))
    splices, fault = _attempt(job, file, (edit for edits in job.edits.values() for edit in edits))
    if fault:
        culprits = ",".join(
            [rule for rule, edits in job.edits.items() if _attempt(job, file, edits)[1]] or job.edits
        )
        raise FileError(
            f"left as it was, because after the {culprits} rewrite {fault}. Try --ignore {culprits}"
        )
    if job.path.endswith(".py"):
        splices = kept_formatted(job.path, file, _splice(file.text, file, splices)) or splices
    after = encode(Source(_splice(source.text, file, splices), source.encoding))
    return Change(job.path, content, after, tuple(_stretch(file, *splice) for splice in splices))


def _attempt(job: Job, file: Positions, edits: Iterable[Edit]) -> tuple[list[Splice], str | None]:
    unique = list(dict.fromkeys(edits))
    style = Style(file)
    plan = ImportPlan(
        job.imports, job.scopes, [edit for edit in unique if isinstance(edit, MoveImport)], job.target
    )
    amendments = [] if job.path.endswith(".py") else [each for each in unique if isinstance(each, Amend)]
    try:
        renderer = Renderer(file, style, plan, [each for each in unique if each not in amendments])
        splices = [*renderer.splices(), *amended(file, amendments)]
        alive = renderer.survivors(use for each in job.imports for use in each.uses)
        gone, wanted = plan.changes(alive, job.exported)
        top = _first_code_line(file.text) if any(each.near is None for each in wanted) else 1
        splices = [*rewrite_imports(file, style, job.imports, gone, wanted, top), *splices]
        splices.sort(key=lambda splice: splice[:2])
        new = _splice(file.text, file, splices)
        if job.may_hold_dags and _is_discovered(file.text) and not _is_discovered(new):
            start = file.line_starts[_first_code_line(file.text) - 1]
            splices.insert(bisect_left(splices, (start,)), Splice(start, start, _FOR_SAFE_MODE))
            new = _splice(file.text, file, splices)
        is_data = amendments or job.path.endswith((".yaml", ".yml"))
        fault = unintended(job.path, file, new, splices, amendments) if is_data else None
        return splices, fault or objection(job.path, file.text, new)
    except (Conflict, cst.ParserSyntaxError, cst.CSTValidationError, RecursionError) as error:
        return [], f"it could not be put together: {str(error).splitlines()[0]}"


def _is_discovered(text: str) -> bool:
    """Whether DAG discovery's safe mode imports a file."""
    return "airflow" in (lowered := text.lower()) and "dag" in lowered


def _stretch(file: Positions, start: int, end: int, new: str) -> Stretch:
    span = file.span_between(start, end)
    # Whole lines that are added or removed end before the line that follows them.
    is_whole_lines = span.end_column == 0 and (not new or new.endswith("\n"))
    return Stretch(span.line, span.end_line - is_whole_lines, new.count("\n") - (span.end_line - span.line))


def _first_code_line(text: str) -> int:
    tree = parse(text)
    first = tree.body[ast.get_docstring(tree, clean=False) is not None]
    return min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))


def _splice(text: str, file: Positions, splices: list[Splice]) -> str:
    """Apply splices to `text`, whose newlines may differ from `file`'s. New lines end as those nearby do."""
    newlines = _NEWLINE.findall(text) if "\r" in text else []
    extra = [0]  # how many more characters than `file` the text has before each line
    for newline in newlines:
        extra.append(extra[-1] + len(newline) - 1)
    pieces: list[str] = []
    at = 0
    for start, end, new in splices:
        if newlines:
            span = file.span_between(start, end)
            start, end = start + extra[span.line - 1], end + extra[span.end_line - 1]
            new = new.replace("\n", newlines[min(span.line, len(newlines)) - 1])
        if start < at:
            raise Conflict("two rewrites overlap")
        pieces += (text[at:start], new)
        at = end
    return "".join(pieces) + text[at:]

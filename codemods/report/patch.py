"""Changes as a patch that `git apply` takes."""

import difflib
import io
import os

import click

from codemods.outcome import Outcome
from codemods.report.paths import shown
from codemods.rewrite.job import Change

_COLOURS = {b"+": "green", b"-": "red", b"@": "cyan"}


def render(outcomes: list[Outcome], colour: bool) -> bytes:
    """Bytes, since each file keeps its own encoding and newlines."""
    lines = [line for outcome in outcomes for change in outcome.changes for line in diff_lines(change)]
    return b"".join(map(_coloured, lines) if colour else lines)


def diff_lines(change: Change) -> list[bytes]:
    old, new = (_header(side, shown(change.path)) for side in "ab")
    before, after = (io.BytesIO(content).readlines() for content in (change.before, change.after))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, old, new)
    return [line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines]


def _header(side: str, path: str) -> bytes:
    """A file's name as git writes it."""
    name = os.fsencode(f"{side}/{path}")
    if any(byte < 0x20 or byte in b'"\\' for byte in name):
        return b'"%s"' % b"".join(
            b"\\%03o" % byte if byte < 0x20 or byte in b'"\\' else bytes([byte]) for byte in name
        )
    return name + b"\t" if b" " in name else name


def _coloured(line: bytes) -> bytes:
    is_header = line.startswith((b"--- a/", b"+++ b/"))
    if not is_header and line[:1] not in _COLOURS:
        return line
    style = click.style("\0", bold=True) if is_header else click.style("\0", fg=_COLOURS[line[:1]])
    return style.encode().replace(b"\0", line[:-1]) + b"\n"

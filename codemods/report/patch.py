"""Changes as a patch that `git apply` takes."""

import os
from pathlib import Path

import click

from codemods.core.hunks import hunks
from codemods.files.roots import is_repository
from codemods.report.run import Run, top_above

_COLOURS = {b"+": "green", b"-": "red", b"@": "cyan"}


def render(run: Run, colour: bool) -> bytes:
    """Bytes, since each file keeps its own encoding and newlines."""
    folder = folder_to_apply_in(run)
    lines = []
    for change in (change for outcome in run.outcomes for change in outcome.changes):
        path = os.path.relpath(change.path, folder).replace(os.sep, "/")
        old, new = (_header(side, path) for side in "ab")
        if is_repository(Path(folder)):
            # With this line git takes the paths from the repository's top, wherever in it it runs.
            lines.append(b"diff --git %s %s\n" % (old.rstrip(b"\t"), new.rstrip(b"\t")))
        lines += [b"--- %s\n" % old, b"+++ %s\n" % new, *hunks(change)]
    return b"".join(map(_coloured, lines) if colour else lines)


def folder_to_apply_in(run: Run) -> str:
    """Git refuses a path that starts with `..`, so the working directory does not always serve."""
    folders = [os.path.dirname(change.path) for outcome in run.outcomes for change in outcome.changes]
    top = top_above(folders)
    return top if top == os.getcwd() or is_repository(Path(top)) else run.top


def _header(side: str, path: str) -> bytes:
    """A file's name as git writes it."""
    name = os.fsencode(f"{side}/{path}")
    if any(byte < 0x20 or byte in b'"\\' for byte in name):
        return b'"%s"' % b"".join(
            b"\\%03o" % byte if byte < 0x20 or byte in b'"\\' else bytes([byte]) for byte in name
        )
    return name + b"\t" if b" " in name else name


def _coloured(line: bytes) -> bytes:
    is_header = line.startswith((b"diff ", b"--- a/", b"+++ b/"))
    if not is_header and line[:1] not in _COLOURS:
        return line
    style = click.style("\0", bold=True) if is_header else click.style("\0", fg=_COLOURS[line[:1]])
    return style.encode().replace(b"\0", line[:-1]) + b"\n"

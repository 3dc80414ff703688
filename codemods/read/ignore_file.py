"""Reading an .airflowignore file."""

import os

from codemods.core.spans import Span
from codemods.facts.syntax import Located

IGNORE_FILE = ".airflowignore"


def read_ignore_lines(path: str, text: str) -> tuple[Located, ...]:
    """Each pattern as Airflow reads it, and each comment that has a line to itself."""
    if os.path.basename(path) != IGNORE_FILE:
        return ()
    found = []
    for number, line in enumerate(text.encode(errors="replace").decode().split("\n"), 1):
        pattern, hash_, _ = line.partition("#")
        content = (pattern.rstrip() or line.strip()) if hash_ else line
        if content.strip():
            found.append(Located(content, Span(number, 0, number, len(content))))
    return tuple(found)

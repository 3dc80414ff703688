"""Patterns as git reads them."""

import contextlib
import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


_GLOB_CHARACTER = re.compile(r"[][*?\\]")


@cache
def patterns(lines: tuple[str, ...]) -> "GitIgnoreSpec":
    """Like git, pass over a malformed pattern."""
    from pathspec import GitIgnoreSpec

    valid = []
    for line in lines:
        with contextlib.suppress(ValueError, re.error):
            GitIgnoreSpec.from_lines([line])
            valid.append(line)
    return GitIgnoreSpec.from_lines(valid)


def below(folder: str, pattern: str) -> str:
    """A pattern that was written for `folder`, as seen from the root that `folder` is relative to."""
    if folder == ".":
        return pattern
    negation, bare = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    prefix = _GLOB_CHARACTER.sub(r"\\\g<0>", folder)
    anywhere = "" if "/" in bare.rstrip("/") else "**/"
    return f"{negation}/{prefix}/{anywhere}{bare.lstrip('/')}"

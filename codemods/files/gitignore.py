"""Patterns as git reads them."""

import contextlib
import fnmatch
import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class GitIgnore:
    """One .gitignore file, for a walk that does not enter ignored folders."""

    def __init__(self, folder: str, text: str) -> None:
        self._start = len(folder) + 1
        self._lines = tuple(line for line in text.splitlines() if line.strip() and not line.startswith("#"))
        self._may_match = re.compile("|".join(map(_last_part, self._lines)) or "(?!)").match

    def verdict(self, path: str, name: str) -> bool | None:
        """Whether `path` is ignored, or None if no pattern says. Its name alone rules out most."""
        if not self._may_match(name):
            return None
        return patterns(self._lines).check_file(path[self._start :]).include


def _last_part(line: str) -> str:
    part = line.rstrip().rstrip("/").removeprefix("!").rpartition("/")[2]
    # fnmatch reads escapes and some character classes differently from git.
    return fnmatch.translate("*" if re.search(r"\\|\[\^|\[:", part) else part)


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
    prefix = re.sub(r"[][*?\\]", r"\\\g<0>", folder)
    anywhere = "" if "/" in bare.rstrip("/") else "**/"
    return f"{negation}/{prefix}/{anywhere}{bare.lstrip('/')}"

"""Patterns as git reads them."""

import contextlib
import os
import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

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


class GitIgnore(NamedTuple):
    """A .gitignore file. Matching is slow, so a line is tried only on paths that hold its longest literal."""

    start: int  # of the part of a path that is below the file's folder
    lines: list[tuple[str, str]]  # each after its literal

    @classmethod
    def parse(cls, folder: str, text: str) -> "GitIgnore":
        lines = (line for line in text.splitlines() if line.strip() and not line.startswith("#"))
        return cls(len(os.path.join(folder, "")), [(_longest_literal(line), line) for line in lines])

    def within(self, folder: str, names: Iterable[str]) -> "GitIgnore":
        """With only the lines that may match one of these entries."""
        text = "/".join([folder[self.start :], *names])
        return GitIgnore(self.start, [each for each in self.lines if each[0] in text])

    def verdict(self, path: str) -> bool | None:
        """Whether it is ignored; None if no line says."""
        path = path[self.start :]
        lines = [line for literal, line in self.lines if literal in path]
        return patterns(tuple(lines)).check_file(path).include if lines else None


def _longest_literal(line: str) -> str:
    plain = re.split(r"[\\[]", line.strip().removeprefix("!"), maxsplit=1)[0]
    return max(re.split(r"[*?/]", plain), key=len)


def below(folder: str, pattern: str) -> str:
    """A pattern that was written for `folder`, as seen from the root that `folder` is relative to."""
    if folder == ".":
        return pattern
    negation, bare = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    prefix = _GLOB_CHARACTER.sub(r"\\\g<0>", folder)
    anywhere = "" if "/" in bare.rstrip("/") else "**/"
    return f"{negation}/{prefix}/{anywhere}{bare.lstrip('/')}"

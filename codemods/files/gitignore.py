"""Patterns as git reads them."""

import contextlib
import fnmatch
import os
import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


_GLOB_CHARACTER = re.compile(r"[][*?\\]")


class GitIgnore:
    """One .gitignore file, for a walk that does not enter ignored folders.

    pathspec compiles and tries every pattern, which is slow, so it gets only those that fit the name.
    """

    def __init__(self, folder: str, text: str) -> None:
        self._start = len(folder) + 1
        self._lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
        self._by_name: dict[str, list[int]] = {}
        self._by_glob: list[tuple[int, str]] = []
        self._by_folder: list[tuple[int, str]] = []  # for any name, below a folder that holds this text
        for number, line in enumerate(self._lines):
            parent, _, name = line.rstrip().rstrip("/").removeprefix("!").rpartition("/")
            if not name.strip("*") or re.search(r"\\|\[\^|\[:", name):  # fnmatch reads these differently
                self._by_folder.append((number, _GLOB_CHARACTER.split(parent)[0].strip("/")))
            elif _GLOB_CHARACTER.search(name):
                self._by_glob.append((number, name))
            else:
                self._by_name.setdefault(name, []).append(number)
        globs = (fnmatch.translate(glob) for _, glob in self._by_glob)
        self._fits_a_glob = re.compile("|".join(globs) or "(?!)").match

    def verdict(self, path: str, name: str) -> bool | None:
        """Whether `path` is ignored, or None if no pattern says."""
        relative = path[self._start :].replace(os.sep, "/")
        numbers = [number for number, text in self._by_folder if text in relative] + self._by_name.get(
            name, []
        )
        if self._fits_a_glob(name):
            numbers += (number for number, glob in self._by_glob if fnmatch.fnmatchcase(name, glob))
        if not numbers:
            return None
        candidates = tuple(self._lines[number] for number in sorted(numbers))
        return patterns(candidates).check_file(relative).include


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

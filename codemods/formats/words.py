"""Shell scripts, Dockerfiles, Makefiles, Terraform and templates of any format, as lines of shell words."""

import re
import shlex
from collections.abc import Iterator, Mapping

from codemods.core.positions import Positions
from codemods.formats.entry import Entry, locate

WORD = "word"  # the last key of a word that assigns nothing
_OPERATORS = ("=", "?=", ":=", ":")
_NAME = re.compile(r"[A-Za-z_][\w.-]*")
_VARIABLE = re.compile(
    r"\$(?:(?P<plain>\w+)|[{(](?P<name>\w+)(?:(?P<colon>:?)(?P<how>[-=?+])(?P<word>[^${}]*))?[})])"
)
_UNKNOWN = "\0"


def entries(text: str) -> list[Entry]:
    """Each is under the number of its block, then under its name, or the words before it and WORD."""
    file, found, block = Positions(text), [], 0
    for offset, line in logical_lines(file):
        words = _split(line)
        block += line.lstrip().startswith(("{", "}", "- "))
        for index, word in enumerate(words):
            before, after = words[index - 1] if index else "", words[index + 1 : index + 2]
            name, equals, value = word.removeprefix("--set=").partition("=")
            if before in _OPERATORS and index > 1:
                keys, value = (words[index - 2],), word
            elif (before.endswith(":") and _NAME.fullmatch(before[:-1])) or (
                index == 2 and words[0] == "ENV" and "=" not in before
            ):
                keys, value = (before.removesuffix(":"),), word
            elif equals and _NAME.fullmatch(name) and not value.startswith("="):
                keys = (name,)
            elif word not in _OPERATORS and not (after and after[0] in _OPERATORS):
                keys, value = (*words[:index], WORD), word  # type: ignore[assignment]
            else:
                continue
            found.append(Entry((str(block), *keys), value, locate(file, value, offset)))
    return found


def logical_lines(file: Positions) -> Iterator[tuple[int, str]]:
    """Each with its offset. A continuation is two spaces, as wide as its backslash and newline."""
    start, pending = 0, ""
    for offset, line in zip(file.line_starts, file.lines, strict=False):
        if line.lstrip().startswith(("#", ";", "//")):
            pending += " " * (len(line) + 1) if pending else ""
            continue
        start = start if pending else offset
        pending += f"{line[:-1]}  " if line.endswith("\\") else line
        if not line.endswith("\\"):
            yield start, pending
            pending = ""


def _split(line: str) -> list[str]:
    try:
        words = shlex.split(line, comments=True)
    except ValueError:  # a quotation that goes on in the next line
        words = line.split()
    return [word.removeprefix("{").rstrip(",;") if "$" in word else word.strip("{},;") for word in words]


def expand(text: str, variables: Mapping[str, str | None]) -> tuple[str | None, bool]:
    """`text` with its variables filled in, or None if one is unknown, and whether one took its fallback."""
    fallbacks = []

    def filled(match: re.Match[str]) -> str:
        name = match["plain"] or match["name"]
        value = variables.get(name)
        is_unset = name not in variables or (value == "" and bool(match["colon"]))
        if is_unset and match["how"] in ("-", "="):
            fallbacks.append(name)
            return match["word"]
        return _UNKNOWN if value is None or "$" in value or match["how"] == "+" else value

    count = 1
    while count:  # innermost first
        text, count = _VARIABLE.subn(filled, text)
    return None if _UNKNOWN in text or "$" in text else text, bool(fallbacks)

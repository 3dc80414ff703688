"""Finding the calls of the `airflow` command in scripts, and in the lists of words that start containers."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from codemods.airflow.deployment import is_command
from codemods.core.grouping import grouped
from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.facts.deployment import CELERY_APP, Command
from codemods.facts.syntax import Located
from codemods.formats import shell, words
from codemods.formats.entry import Entry
from codemods.read.configuration.options import is_commented

_PROGRAM = re.compile(r"(.*/)?airflow(\.sh)?|\$+[{(]?AIRFLOW(_(BIN|CMD|CLI))?[})]?|/entrypoint(\.sh)?")
# With one of these before it, a word is a program. In `docker compose up airflow webserver` it is not.
_RUNS = re.compile(
    r"(.*/)?(exec|run|sudo|env|nohup|time|timeout|gosu|xargs|ssh|dumb-init|tini|entrypoint(\.sh)?|-m|--)"
    r"|RUN|CMD|ENTRYPOINT|\w+:|\$+[{(]?\w*(EXEC|RUN)\w*[})]?"
)
_TAKES_A_SCRIPT = re.compile(r"-[a-z]*c|CMD-SHELL|--command|sh|eval")
_ONLY_PRINTS = ("echo", "printf", "grep", "pgrep", "pkill", "log")
_HOLDS_A_SCRIPT = re.compile(
    r"(?i)(\w+_)?(run|script|commands?|cmds?|args|entrypoint|test|shell|bash)|[\w.-]+\.sh|inlineScript"
)
# What is no shell, though a command follows it: a recipe's prefix, a unit's key, or Docker's list of words.
_LEAD = re.compile(r"^\s+[@+-]+|^\s*(Exec\w+|command)\s*=")
_AS_JSON = re.compile(r"\b(CMD|ENTRYPOINT|RUN|command *=|args *=)\s*\[")


class Passage(NamedTuple):
    """A text, and where each stretch of it is in the file: exactly, or else roughly."""

    text: str
    place: Callable[[int, int], tuple[Span, bool]]

    def part(self, word: shell.Word) -> "Passage":
        return Passage(word.text, lambda start, end: self.place(word.start + start, word.start + end))


def in_script(script: Passage, is_implied: bool = False) -> Iterator[Command]:
    """`is_implied` if the first words go to an entry point that starts Airflow."""
    for index, command in enumerate(shell.commands(script.text)):
        yield from in_words([script.part(each) for each in command], is_implied and not index)


def in_words(line: Sequence[Passage], is_implied: bool = False) -> Iterator[Command]:
    texts = [each.text for each in line]
    if not texts or texts[0] in _ONLY_PRINTS or texts[:2] == ["RUN", "echo"]:
        return
    if is_implied and (found := _command(line)):
        yield found
        return
    for index, word in enumerate(line):
        is_run = not index or any(map(_RUNS.fullmatch, texts[:index]))
        if is_run and _PROGRAM.fullmatch(word.text) and (found := _command(line[index + 1 :])):
            yield found
            return
        if (
            "airflow" in word.text
            and " " in word.text
            and index
            and _TAKES_A_SCRIPT.fullmatch(texts[index - 1])
        ):
            yield from in_script(word)


def _command(line: Sequence[Passage]) -> Command | None:
    texts = [each.text for each in line]
    names = (
        " ".join(texts[:count]) for count in (1, 2) if texts[count - 1 :] and texts[count - 1][:1] != "-"
    )
    if not (name := next(filter(is_command, names), None)) or " " in texts[0]:
        return None
    count = len(name.split())
    flags = [(each, each.text.partition("=")[0]) for each in line[count:] if each.text.startswith("-")]
    known = {flag: each.place(0, len(flag)) for each, flag in flags if is_command(f"{name} {flag}")}
    span, is_exact = line[count - 1].place(0, len(texts[count - 1]))
    values = [part for each in texts[count:] for part in each.split("=", 1)]
    ports = [after for flag, after in pairwise(values) if flag in ("-p", "--port")]
    port = "".join(ports[-1:]) if name in ("webserver", "api-server") else ""
    return Command(
        name,
        span,
        tuple(Located(flag, place) for flag, (place, _) in known.items()),
        is_exact and all(exact for _, exact in known.values()),
        has_arguments=bool(values),
        port=port if port.isdigit() or not port else None,
    )


def read_script(file: Positions, is_shell: bool, is_image: bool) -> Iterator[Command]:
    """Any file but a shell's own is read line by line.

    `is_image` for a Dockerfile that builds on Airflow's.
    """

    def passage(text: str, offset: int) -> Passage:
        return Passage(text, lambda start, end: (file.span_between(offset + start, offset + end), True))

    if is_shell:
        yield from in_script(passage(file.text, 0))
        return
    for offset, line in words.logical_lines(file):
        text = _LEAD.sub(lambda lead: " " * len(lead[0]), file.text[offset : offset + len(line)])
        if _AS_JSON.search(text):
            text = text.translate(str.maketrans("[],=", "    ")).replace("command", "run    ", 1)
        if is_image and text.startswith("CMD "):
            yield from in_script(passage(text[4:], offset + 4), is_implied=True)
        elif "airflow" in text.lower():
            yield from in_script(passage(text, offset))


def read_entries(file: Positions, entries: Sequence[Entry], services: Sequence[str]) -> Iterator[Command]:
    """`services` are those of a Compose file that run Airflow."""
    scripts = (each for each in entries if each.value and _HOLDS_A_SCRIPT.fullmatch(_holder(each)[-1]))
    groups = grouped(scripts, _holder)
    images = {each.keys[:-1] for each in entries if each.key == "image" and "airflow" in (each.value or "")}
    for keys, group in groups.items():
        owner, key = keys[:-1], keys[-1]
        is_service = owner[1:2] == ("services",) and len(owner) == 3 and key in ("command", "entrypoint")
        program = groups.get((*owner, "entrypoint" if is_service else "command"), [])
        is_given_on = key == ("command" if is_service else "args")
        is_airflow = owner[-1] in services if is_service else owner in images
        lead = " ".join(each.value or "" for each in program).split()[-1:] if is_given_on else []
        is_implied = is_given_on and (bool(_PROGRAM.fullmatch(lead[0])) if lead else is_airflow)
        parts = [_passage(file, each) for each in group]
        if not (is_implied or any("airflow" in each.text.lower() for each in parts)):
            continue
        # A list holds the words of one command, or one script in each item.
        found = list(in_words(parts, is_implied)) if parts[1:] else []
        for part in parts if not found else ():
            found += in_script(part, is_implied and len(parts) == 1)
        yield from (replace(each, service=owner[-1] * is_service) for each in found)


def _holder(entry: Entry) -> tuple[str, ...]:
    return (entry.keys[:-1] if entry.key.isdigit() else entry.keys) or ("",)


def _passage(file: Positions, entry: Entry) -> Passage:
    """Quotes and folding leave words alone, so a word's nth place in the value is its nth in the source."""
    text, offset = entry.value or "", file.offsets(entry.span)[0]
    source = file.source(entry.span)

    def place(start: int, end: int) -> tuple[Span, bool]:
        word = re.escape(text[start:end])
        read, written = ([each.start() for each in re.finditer(word, whole)] for whole in (text, source))
        if len(read) != len(written) or start not in read:
            return entry.span.start, False
        at = offset + written[read.index(start)]
        return file.span_between(at, at + end - start), True

    return Passage(text, place)


def celery_apps(file: Positions) -> Iterator[Located]:
    """The old path of Celery's app, except as the fallback that the official Compose file has."""
    for match in re.finditer(re.escape(CELERY_APP), file.text):
        span = file.span_between(*match.span())
        if "airflow.providers.celery" not in file.lines[span.line - 1] and not is_commented(file, span):
            yield Located(CELERY_APP, span)

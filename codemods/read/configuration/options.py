"""Finding where a file names Airflow's options: as variables, under their sections, or joined to them."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from codemods.airflow import TARGETS
from codemods.airflow.deployment import TELLING_OPTIONS, option_fate
from codemods.core.grouping import grouped
from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.facts.deployment import Option, Section, Slot
from codemods.formats import form_of, ini_file, parse
from codemods.formats.entry import Entry

VARIABLE = re.compile(r"\b(?:AIRFLOW__[A-Z0-9_]+?__[A-Z0-9_]*[A-Z0-9]|_AIRFLOW_(?:DB|WWW_USER)_[A-Z]+)\b")
TAKES_JOINED = re.compile(
    r"(?i)airflow.?config(?:uration.?options|.?overrides|s\b)|--set\S*[ =]['\"]?config\."
)
JOINED = re.compile(r"(?:(?<![\w./-])|(?<=config\.))([a-z_]+)([.-])([a-z_]+)(?=['\"]?\s*[=:])")
_CLASSES = re.compile(r"airflow(\.\w+)+(, ?airflow(\.\w+)+)*")
_EXPANSION = re.compile(r"(\$+)[{(]?$")
_Role = Literal["set", "read", "interpolated", "named"]


def option_named(name: str, form: Literal["variable", "nested", "joined"], role: _Role, span: Span) -> Option:
    if form == "variable":
        name = name.removeprefix("AIRFLOW__").replace("__", ".", 1)
    name = name.lower()
    suffix = next((each for each in ("_cmd", "_secret") if name.endswith(each)), "") * (
        name != "api_auth.jwt_secret"
    )
    return Option(name.removesuffix(suffix), form, role, span, suffix)


def with_value(option: Option, value: str | None, file: Positions, end: Span) -> Option:
    """The value is written between the name and `end`."""
    if value is None or option.suffix:
        return option
    if option.name.endswith(".base_url") and "$" not in value:  # its path is all that matters
        return replace(option, value="".join(value.partition("://")[2].partition("/")[1:]).rstrip("/"))
    is_telling = option.name.rpartition(".")[2] in TELLING_OPTIONS and "$" not in value
    if value and not (is_telling or _CLASSES.fullmatch(value)):
        return option
    start = file.text.find(value, file.offsets(option.span)[1], file.offsets(end)[1]) if value else -1
    return replace(
        option, value=value, value_span=file.span_between(start, start + len(value)) if start > 0 else None
    )


def is_commented(file: Positions, span: Span) -> bool:
    before = file.lines[span.line - 1][: span.column]
    code, hash_mark, _ = f" {before}".replace("\t", " ").partition(" #")
    is_in_quotes = code.count('"') % 2 or code.count("'") % 2
    return before.lstrip().startswith((";", "//", "-- ")) or bool(hash_mark and not is_in_quotes)


def read_variables(file: Positions, entries: Sequence[Entry], is_compose: bool) -> Iterator[Option]:
    matches = list(VARIABLE.finditer(file.text))
    assigned = grouped(_assignments(entries) if matches else (), lambda each: each.key)
    for match in matches:
        span = file.span_between(*match.span())
        before, after = file.lines[span.line - 1][: span.column], file.text[match.end() : match.end() + 1]
        if is_commented(file, span) or before.endswith(("secrets.", "vars.")):  # those are CI's own names
            continue
        own = [each for each in assigned.get(match[0], ()) if each.span.end_line >= span.line]
        given = min(own, key=lambda each: each.span, default=None)
        if dollars := _EXPANSION.search(before):
            is_filled_in = is_compose and len(dollars[1]) % 2
            yield option_named(match[0], "variable", "interpolated" if is_filled_in else "read", span)
        elif (
            given
            and (given.key_span or given.span).line <= span.line
            and not before.rstrip("\"' ").endswith("key:")
        ):
            yield with_value(option_named(match[0], "variable", "set", span), given.value, file, given.span)
        else:
            role: _Role = "set" if after == "=" else "read" if before.endswith("env.") else "named"
            yield option_named(match[0], "variable", role, span)


def _assignments(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Each under its variable's name. Its key's span starts where the name is."""
    beside = {each.keys[:-1]: each for each in entries if each.key == "value"}
    for entry in entries:
        value = entry.value or ""
        name, equals, given = value.partition("=")
        if VARIABLE.fullmatch(entry.key):
            if entry.value is not None or entry.key_span is None:  # else Compose hands the host's on
                yield entry
        elif entry.key in ("name", "envName") and VARIABLE.fullmatch(value):
            other = beside.get(entry.keys[:-1])
            yield Entry(
                (value,), other.value if other else None, max(entry.span, (other or entry).span), entry.span
            )
        elif equals and VARIABLE.fullmatch(name):
            yield Entry((name,), given, entry.span)
        elif "\n" in value and VARIABLE.search(value):
            is_list = value.lstrip().startswith("- ")
            inner = [
                each for each in parse("yaml_file" if is_list else "words", value)[1] if each.value != value
            ]
            yield from (Entry(each.keys, each.value, entry.span) for each in _assignments(inner))


def read_joined(file: Positions, entries: Sequence[Entry]) -> Iterator[Option]:
    values = {(each.span.line, each.key.removeprefix("config.")): each for each in entries}
    for match in JOINED.finditer(file.text) if TAKES_JOINED.search(file.text) else ():
        span = file.span_between(*match.span())
        if (option := joined_option(match, span)) and not is_commented(file, span):
            given = values.get((span.line, match[0]))
            yield with_value(option, given.value, file, given.span) if given else option


def joined_option(match: re.Match[str], span: Span) -> Option | None:
    """Much else is written so, so only what we have something to say about counts."""
    option = option_named(f"{match[1]}.{match[3]}", "joined", "set", span)
    is_known = match[3] in TELLING_OPTIONS or any(option_fate(option.name, each) for each in TARGETS)
    return replace(option, separator=match[2]) if is_known else None


def read_cfg(file: Positions, lines: range | None = None) -> tuple[list[Option], dict[str, Section]]:
    """`lines` are those of an airflow.cfg within another file, where nothing can be moved."""
    options, last = [], len(file.text.removesuffix("\n").split("\n"))
    sections = {"": Section(Slot(Span(last + 1, 0, last + 1, 0), "NAME = VALUE\n", "\n[NAME]\n"))}
    for entry in ini_file.placed(file, lines):
        end = Span(entry.span.end_line + 1, 0, entry.span.end_line + 1, 0)
        indent = " " * (entry.key_span or entry.span).column
        sections[entry.keys[0]] = Section(Slot(end, f"{indent}NAME = VALUE\n"))
        if entry.key_span:
            options.append(nested_option(file, entry, None if lines else end))
    return options, {} if lines else sections


def read_nested(
    name: str, file: Positions, entries: Sequence[Entry]
) -> tuple[list[Option], dict[str, Section]]:
    """From an airflow.cfg, which may be a string in a ConfigMap."""
    if form_of(name) == "ini_file":
        found, sections = read_cfg(file)
        is_airflows = "airflow" in name or any(
            each.name in ("core.executor", "core.dags_folder") for each in found
        )
        return (found, sections) if is_airflows else ([], {})
    within = (
        range(each.span.line + 1, each.span.end_line + 1) for each in entries if each.key == "airflow.cfg"
    )
    return [option for lines in within if lines for option in read_cfg(file, lines)[0]], {}


def nested_option(file: Positions, entry: Entry, end: Span | None) -> Option:
    assert entry.key_span
    option = option_named(".".join(entry.keys[-2:]), "nested", "set", entry.key_span)
    first = entry.key_span.line
    while first > 1 and file.lines[first - 2].lstrip().startswith(ini_file.COMMENTS):
        first -= 1
    while first > 1 and not file.lines[first - 2].strip():
        first -= 1
    lines = Span(first, 0, end.line, 0) if end else None
    return with_value(replace(option, lines=lines), entry.value or "", file, entry.span)

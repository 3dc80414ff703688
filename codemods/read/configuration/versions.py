"""Where a file writes out the releases that its pins name, and the Python that it asks for."""

import re
from collections.abc import Iterator, Sequence

from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.facts.deployment import OTHER_SITE, Pin, Slot, Version
from codemods.facts.syntax import Located
from codemods.formats.entry import Entry
from codemods.read.configuration.options import is_commented
from codemods.read.configuration.pins import as_specifier

# These only find the parts of a value that a parser has read as a pin.
_FALLBACK = r"(?:\$\{\w+:?-)?"
_NUMBER = r"(?P<version>\d+\.\d+(?:\.\d+)?)(?:(?:rc|b)\d+)?"
_TAG = rf"(?:slim-)?{_FALLBACK}{_NUMBER}\}}?(?:-python(?:(?P<python>3\.\d+)|\$\S+?))?(?=[\s'\"}}]|$)"
_IMAGE = re.compile(rf"apache/airflow:{_TAG}")
_NAMED = re.compile(rf"^['\"]?{_TAG}")
_CONSTRAINTS = re.compile(
    rf"apache/airflow/(?:refs/tags/)?constraints-{_FALLBACK}{_NUMBER}\}}?/constraints-[a-z-]*(?P<python>3\.\d+)?"
)
_CLAUSE = r"(?:[=~!<>]=|[<>=])\s*\d[\w.*]*"
_REQUIREMENT = re.compile(
    rf"(?i)(?<![\w/-])apache[-_.]airflow(?:[-_.]core)?(?![\w/.-])(?:\s*\[(?P<extras>[^\]]*)\])?"
    rf"(?:\s*\(?(?P<version>{_CLAUSE}(?:\s*,\s*{_CLAUSE})*))?"
)
_THROUGH_A_VARIABLE = re.compile(
    r"(?:apache/airflow:(?:slim-)?|apache/airflow/constraints-|apache-airflow(?:\[[^\]]*\])?==)\$[{(]?(\w+)"
)
_NAMES_PYTHON = re.compile(r"(?i)(\w+_)?python[-_]?version|requires-python|python_requires")
_INSTALLS_THE_PROJECT = re.compile(
    r"(?i)airflow|-r \S*requirements|(poetry|pipenv|pdm) install|uv sync|install (-e )?.?\."
)


def read_versions(
    file: Positions, entries: Sequence[Entry], pins: Sequence[Pin], form: str
) -> Iterator[Version]:
    by_span = {each.span: each for each in entries}
    variables = set(_THROUGH_A_VARIABLE.findall(file.text))
    for span in sorted(
        {each.span for each in entries if each.key in variables or "apache/airflow" in (each.value or "")}
    ):
        yield from _numbered(file, span, is_named=by_span[span].key in variables)
    for span, name in sorted({(each.span, each.name) for each in pins}):
        entry = by_span.get(span)
        if name == OTHER_SITE and entry and not _is_own_image(entry, entries):
            yield from _numbered(file, span, is_named=True)
        elif name in ("apache-airflow", "apache-airflow-core"):
            if entry and form == "toml_file" and name in entry.keys:
                yield from _keyed(file, entry, entries)
            else:
                yield from _requirements(file, span, form)


def _numbered(file: Positions, span: Span, is_named: bool) -> Iterator[Version]:
    source, offset = file.source(span), file.offsets(span)[0]
    for kind, pattern in (("image", _IMAGE), ("constraints", _CONSTRAINTS), ("number", _NAMED))[
        : 2 + is_named
    ]:
        for match in pattern.finditer(source):
            version, python = (_located(file, offset, match, part) for part in ("version", "python"))
            if version and not is_commented(file, version.span):
                yield Version(kind, *version, python)  # type: ignore[arg-type]


def _is_own_image(tag: Entry, entries: Sequence[Entry]) -> bool:
    """Whether it is the tag of an image that the team builds, which only they can name."""
    repository = (*tag.keys[:-1], tag.key.replace("Tag", "Repository").replace("tag", "repository"))
    names = (each.value for each in entries if each.keys == repository != tag.keys)
    return any(name and not name.endswith("apache/airflow") for name in names)


def _located(file: Positions, offset: int, match: re.Match[str], group: str) -> Located | None:
    span = file.span_between(offset + match.start(group), offset + match.end(group))
    return Located(match[group], span) if match[group] else None


def _requirements(file: Positions, span: Span, form: str) -> Iterator[Version]:
    offset = file.offsets(span)[0]
    for match in _REQUIREMENT.finditer(file.source(span)):
        whole = file.span_between(offset + match.start(), offset + match.end())
        names = re.finditer(r"[^\s,]+", match["extras"] or "")
        at = offset + match.start("extras")
        extras = tuple(
            Located(each[0], file.span_between(at + each.start(), at + each.end())) for each in names
        )
        version = _located(file, offset, match, "version") or Located("", whole)
        if not is_commented(file, whole):
            yield Version("requirement", *version, extras=extras, slot=_slot_after(file, whole, form))


def _slot_after(file: Positions, requirement: Span, form: str) -> Slot | None:
    line, number = file.lines[requirement.line - 1], requirement.line
    lead, rest = line[: requirement.column], line[requirement.end_column :]
    quote = lead[-1:] if lead.endswith(("'", '"')) else ""
    if requirement.end_line != number or (quote and quote not in rest):
        return None
    end = requirement.end_column + (rest.index(quote) + 1 if quote else len(re.split(r"[\s;&|'\"]", rest)[0]))
    after = Span(number, end, number, end)
    if (
        re.search(r"\b(install|add)\b", lead)
        or line.rstrip().endswith("\\")
        or file.lines[number - 2].endswith("\\")
    ):
        is_a_list = lead.removesuffix(quote).rstrip().endswith(",")
        return Slot(after, f"{',' * is_a_list} {quote}NAME{quote}") if form != "requirements_file" else None
    if quote and form in ("toml_file", "python"):
        return Slot(after, f",\n{lead}NAME{quote}" if lead.strip() == quote else f", {quote}NAME{quote}")
    if lead.strip(" \t-") == quote:
        return Slot(Span(number, len(line), number, len(line)), f"\n{lead}NAME{quote}")
    return None


def _keyed(file: Positions, entry: Entry, entries: Sequence[Entry]) -> Iterator[Version]:
    """As Poetry and Pipenv write it: the name is a key."""
    if entry.key.isdigit():
        return
    listed = (
        each for each in entries if each.keys[:-1] == (*entry.keys[:-1], "extras") and entry.key == "version"
    )
    line, number = file.lines[entry.span.line - 1], entry.span.line
    is_one_line = line.lstrip(" \"'").startswith("apache-airflow") and line.count("{") == line.count("}")
    slot = Slot(Span(number, len(line), number, len(line)), '\nNAME = "*"') if is_one_line else None
    extras = tuple(Located(each.value or "", each.span) for each in listed)
    yield Version("poetry", entry.value or "", entry.span, extras=extras, slot=slot)


def read_pythons(name: str, file: Positions, entries: Sequence[Entry]) -> Iterator[Located]:
    """Where a file that installs the project names a Python."""
    for entry in entries if name == ".python-version" or _INSTALLS_THE_PROJECT.search(file.text) else ():
        value, key = (
            entry.value or "",
            next((each for each in reversed(entry.keys) if not each.isdigit()), ""),
        )
        if image := re.match(r"python:(3\.\d+)", value):
            yield Located(f"=={image[1]}.*", entry.span)
        elif (
            name == ".python-version"
            or entry.keys[-2:] == ("dependencies", "python")
            or _NAMES_PYTHON.fullmatch(key)
        ):
            if exact := re.fullmatch(r"(3\.\d+)(\.\w+)?", value):
                yield from [Located(f"=={exact[1]}.*", entry.span)] * (
                    "mypy" not in "".join((name, *entry.keys))
                )
            elif re.fullmatch(rf"[\^~]\s*3[\d.]*|{_CLAUSE}(\s*,\s*{_CLAUSE})*", value):
                yield Located(as_specifier(value), entry.span)

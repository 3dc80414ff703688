"""Decide what to install beside each Airflow."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from codemods.verify.environments import REQUIREMENTS, pinned_distributions
from codemods.verify.errors import VerifyError

AIRFLOW = "apache-airflow"
COMMENT_OR_HASH = re.compile(r"(^|\s)(#|--hash\b).*")
INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(\S+)")
# Constraints are written for one Airflow, and the project itself is read from its copy.
LEFT_OUT = re.compile(r"(-c|--constraint)\b.*|((-e|--editable)[\s=]*)?\./?(\[.*\])?")


def requirements_for(
    version: str, providers: Iterable[str], shared_files: Sequence[Path], own_files: Sequence[Path]
) -> list[str]:
    """Requirement lines for one side. Provider pins in a shared file are meant for Airflow 2."""
    on_2 = version.startswith("2.")
    lines = [_unpinned(line, providers_too=not on_2) for file in shared_files for line in _read(file)]
    lines += [_unpinned(line, providers_too=False) for file in own_files for line in _read(file)]
    return with_providers(version, lines, providers)


def with_providers(version: str, lines: Sequence[str], providers: Iterable[str]) -> list[str]:
    """Add the providers that neither the lines nor Airflow's own pins settle."""
    given = filter(None, map(_parse, lines))
    pinned_by_user = {_name(wanted) for wanted in given if wanted.specifier or wanted.url}
    rows = map(str.split, _read(REQUIREMENTS / "providers-on-2.txt")) if version.startswith("2.") else ()
    ceilings = {Requirement(row[0]).name: row for row in rows}
    needed = set(providers) - (pinned_distributions(version) - ceilings.keys())
    added = (line for name in needed for line in ceilings.get(name, [name]))
    return sorted({*lines, *(line for line in added if Requirement(line).name not in pinned_by_user)})


def _read(file: Path, including: tuple[Path, ...] = ()) -> Iterator[str]:
    if file.resolve() in including:
        return
    try:
        text = file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise VerifyError(f"cannot read {file}: {error}") from error
    for written in text.replace("\\\n", " ").splitlines():
        line = COMMENT_OR_HASH.sub("", written).strip()
        if included := INCLUDE.fullmatch(line):
            yield from _read(file.parent / included[1], (*including, file.resolve()))
        elif line and not LEFT_OUT.fullmatch(line):
            yield line


def _unpinned(line: str, providers_too: bool) -> str:
    wanted = _parse(line)
    if not wanted or not (
        _name(wanted) == AIRFLOW or (providers_too and _name(wanted).startswith(f"{AIRFLOW}-"))
    ):
        return line
    wanted.specifier = SpecifierSet()
    return str(wanted)


def _parse(line: str) -> Requirement | None:
    try:
        return Requirement(line)
    except InvalidRequirement:
        return None  # An option or a path, which uv will read.


def _name(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)

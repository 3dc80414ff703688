"""Where Airflow's names live on each version. docs/data.md describes the tables behind this."""

import json
from functools import cache
from typing import Literal, cast

import msgspec

from codemods.airflow import TARGETS, table
from codemods.airflow.successors import SURVIVORS

Status = Literal["works", "warns", "fails"]

NOTHING = "-"
PREINSTALLED: frozenset[str] = frozenset(json.loads((table.FOLDER / "preinstalled.json").read_bytes()))


class Move(msgspec.Struct, frozen=True):
    """What became of a path on one target."""

    old: str  # the prefix that matched
    new: str | None  # importable as `from parent import last`; None if there is no drop-in replacement
    status: Status  # of the old path
    is_module: bool
    hint: str | None = None  # a successor that is no drop-in


class _Name(msgspec.Struct, frozen=True):
    path: str
    is_module: bool
    canonical: str
    hint: str | None
    outcomes: list[str]  # for each target: "-", "status" or "status new"


@cache
def _longest_known_prefix(dotted: str) -> _Name | None:
    if not dotted.startswith("airflow."):
        return None
    for path in table.prefixes(dotted):
        if cells := table.find("names", path):
            spelling, *outcomes, kind, hint = cells
            return _Name(path, kind == "module", spelling, None if hint == NOTHING else hint, outcomes)
    return None


def _survivor(dotted: str) -> str | None:
    return next((path for path in table.prefixes(dotted) if path in SURVIVORS), None)


@cache
def lookup(dotted: str, target: str) -> Move | None:
    """The move of the longest known prefix, or None if the path is fine where it is on `target`."""
    column = TARGETS.index(target)
    name = _longest_known_prefix(dotted)
    if name is None or name.outcomes[column] == NOTHING:
        return None
    status, _, new = name.outcomes[column].partition(" ")
    old = _survivor(dotted)
    if old and status == "fails" and not new:
        if column:
            return Move(old, SURVIVORS[old], "fails", is_module=False)
        if SURVIVORS[old].startswith("airflow."):
            return None  # On 2.11, it waits for a home that only Airflow 3 has.
        return Move(old, None, "fails", is_module=False, hint=SURVIVORS[old])
    return Move(name.path, new or None, cast(Status, status), name.is_module, None if new else name.hint)


@cache
def canonical(dotted: str) -> str:
    """One spelling for every path of the same thing, with trailing attributes kept."""
    name = _longest_known_prefix(dotted)
    spelling = dotted if name is None else name.canonical + dotted[len(name.path) :]
    return SURVIVORS[old] + spelling[len(old) :] if (old := _survivor(spelling)) else spelling


@cache
def home(canonical_name: str, target: str) -> str:
    """Where to import a thing from on `target`. Unchanged if it has no other home there."""
    column = TARGETS.index(target)
    for path in table.prefixes(canonical_name):
        if homes := table.find("homes", path):
            found = homes[column]
            return canonical_name if found == NOTHING else found + canonical_name[len(path) :]
    return canonical_name


def star_names(module: str) -> tuple[str, ...]:
    """What `from module import *` bound on Airflow 2."""
    cells = table.find("stars", module)
    return tuple(cells[0].split()) if cells else ()


@cache
def provider_packages() -> dict[str, str]:
    """The distribution that holds each."""
    return dict(json.loads((table.FOLDER / "providers.json").read_bytes()))


def distribution(dotted: str) -> str | None:
    """The provider distribution that holds an `airflow.providers` path."""
    distributions = provider_packages()
    return next((distributions[path] for path in table.prefixes(dotted) if path in distributions), None)


@cache
def brought_along() -> dict[str, list[str]]:
    """The providers that each provider requires. Under "apache-airflow", those that came with Airflow 2."""
    return dict(json.loads((table.FOLDER / "brought_along.json").read_bytes()))


@cache
def is_operator(canonical_name: str) -> bool | None:
    """Whether a class derives from BaseOperator, or None if it is not a known class."""
    cells = table.find("classes", canonical_name)
    return cells[0] == "operator" if cells else None


@cache
def removed_arguments(canonical_class: str) -> tuple[str, ...]:
    """Constructor keywords that an operator once took and now refuses.

    Those that every operator lost are listed for BaseOperator alone.
    """
    cells = table.find("classes", canonical_class)
    return tuple(cells[1:]) if cells else ()

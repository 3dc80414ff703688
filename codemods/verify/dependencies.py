"""Decide what to install on each side, from what the project declares and imports."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from codemods.airflow import RELEASES, TARGETS
from codemods.airflow.moves import provider_packages
from codemods.verify.declarations import Declared, name_of
from codemods.verify.environments import (
    OWN_PYTHON,
    REQUIREMENTS,
    Environment,
    Recipe,
    known_releases,
    pins_of,
    pythons_for,
    relaxed,
    target_of,
)
from codemods.verify.resolving import versions_in

AIRFLOW = "apache-airflow"
PROVIDER = "apache-airflow-providers-"
AIRFLOW_ITSELF = (AIRFLOW, "apache-airflow-core", "apache-airflow-task-sdk")
EXTRA_ALIASES = {"aws": "amazon", "s3": "amazon", "gcp": "google", "kubernetes": "cncf-kubernetes"}
NEWEST_2 = RELEASES[TARGETS[0]].version


def airflow_pins(declared: Declared) -> list[str]:
    """Specifiers, the most telling first."""
    locked = [f"=={declared.locked[AIRFLOW]}"] if AIRFLOW in declared.locked else []
    return [*locked, *(str(each.specifier) for each in declared.direct if name_of(each) == AIRFLOW)]


def old_release(specifiers: Iterable[str]) -> str | None:
    """The newest Airflow 2 that meets the first specifier and then as many others as it can."""
    candidates = [each for each in known_releases() if each.startswith("2.")]
    for index, specifier in enumerate(filter(None, specifiers)):
        meeting = list(SpecifierSet(specifier).filter(candidates))
        if not meeting and not index:
            return None
        candidates = meeting or candidates
    return candidates[-1]


def recipe_on_2(release: str, declared: Declared, imported: Iterable[str]) -> Recipe:
    extras, providers, wanted = _sorted_out(declared, imported)
    settled = {name_of(each) for each in wanted if each.specifier or each.url} | declared.locked.keys()
    if release.startswith(f"{TARGETS[0]}."):
        wanted += map(Requirement, with_ceilings(providers - settled))
    locked = (f"{name}=={version}" for name, version in declared.locked.items() if name != AIRFLOW)
    # A locked provider is asked for outright, or the newest that fits would settle the rest.
    wanted += (Requirement(f"{name}=={declared.locked[name]}") for name in providers & declared.locked.keys())
    unsettled = () if release.startswith(f"{TARGETS[0]}.") else providers
    return _recipe(release, declared, extras, unsettled, wanted, locked)


def recipe_on_3(target: str, declared: Declared, imported: Iterable[str], old: Environment | None) -> Recipe:
    """The project's direct dependencies, at the versions of the `old` side where they fit."""
    extras, providers, wanted = _sorted_out(declared, imported)
    settled = {name_of(each) for each in wanted if each.specifier or each.url}
    tested = versions_in(pins_of(target))
    versions = dict(declared.locked)
    if old:
        versions |= {name: old.versions[name] for name in map(name_of, wanted) if name in old.versions}
    preferred = (
        f"{name}=={versions[name]}" for name in versions.keys() - tested if not name.startswith(AIRFLOW)
    )
    recipe = _recipe(RELEASES[target].version, declared, extras, providers - settled, wanted, preferred)
    near = old.python_version if old else OWN_PYTHON
    return replace(recipe, pythons=pythons_for(recipe.release, _declared_pythons(declared), near))


def for_airflow_3(declared: Declared) -> Declared:
    """Without the versions of providers, unless they were chosen for an Airflow 3."""
    pins = list(filter(None, airflow_pins(declared)))
    if pins and all(re.match(r"(==|>=|~=)3", each) or ",>=3" in each for each in pins):
        return declared
    direct = [Requirement(str(each)) for each in declared.direct]
    for each in direct:
        if name_of(each).startswith(PROVIDER):
            each.specifier = SpecifierSet()
    return dataclasses.replace(declared, direct=direct)


def with_ceilings(providers: Iterable[str]) -> list[str]:
    """For Airflow 2.11: the last releases that still have the names which its DAGs use."""
    lines = (REQUIREMENTS / "providers-on-2.txt").read_text(encoding="utf-8").splitlines()
    ceilings = {Requirement(row[0]).name: row for row in map(str.split, lines) if row[0] != "#"}
    return sorted({line for name in providers for line in ceilings.get(name, [name])})


def remarks(recipe: Recipe, declared: Declared, environment: Environment) -> Iterator[str]:
    """Where the environment is not what the project asks for."""
    side = f"Airflow {recipe.release}"
    asked_for = _declared_pythons(declared)
    if asked_for and environment.python_version not in asked_for:
        why = "is not supported"
        if possible := [each for each in asked_for if each in recipe.pythons]:
            why = f"cannot be had here. Put python{possible[0]} on the PATH, and delete {environment.folder}"
        yield f"{side} runs on Python {environment.python_version}, as Python {asked_for[0]} {why}."
    own = [str(each) for each in declared.direct if name_of(each) not in AIRFLOW_ITSELF]
    if moved := list(dict.fromkeys(relaxed(own, environment))):
        yield f"Beside {side}, these pins gave way to the version in brackets: {', '.join(moved)}."
    for name, reason in environment.left_out.items():
        yield f"Beside {side}, {name} is left out: {reason}. Delete {environment.folder} to try again."


def _sorted_out(declared: Declared, imported: Iterable[str]) -> tuple[set[str], set[str], list[Requirement]]:
    """Airflow's extras, the providers, and every requirement but Airflow itself."""
    extras = {
        EXTRA_ALIASES.get(extra, name_of(Requirement(extra)))
        for each in declared.direct
        if name_of(each) == AIRFLOW
        for extra in each.extras
    }
    of_providers = {extra for extra in extras if PROVIDER + extra in provider_packages().values()}
    wanted = [each for each in declared.direct if name_of(each) not in AIRFLOW_ITSELF]
    named = {name_of(each) for each in wanted if name_of(each).startswith(PROVIDER) and not each.url}
    return extras - of_providers, {*imported, *named, *(PROVIDER + each for each in of_providers)}, wanted


def _recipe(
    release: str,
    declared: Declared,
    extras: Iterable[str],
    providers: Iterable[str],
    wanted: Iterable[Requirement],
    preferred: Iterable[str],
) -> Recipe:
    brought = versions_in(pins_of(target_of(release))).keys()
    return Recipe(
        release,
        pythons_for(release, _declared_pythons(declared)),
        tuple(sorted(extras)),
        tuple(sorted(set(providers) - brought)),
        tuple(sorted(set(map(str, wanted)) - brought)),
        tuple(sorted(preferred)),
        tuple(dict.fromkeys(declared.other_lines)),
    )


def _declared_pythons(declared: Declared) -> Sequence[str]:
    try:
        specifier = SpecifierSet(declared.python)
    except InvalidSpecifier:
        return []
    named = {".".join(each.version.split(".")[:2]) for each in specifier if each.operator in ("==", "~=")}
    minors = (f"3.{minor}" for minor in range(6, 20))
    return [each for each in minors if specifier and (each in named or f"{each}.20" in specifier)]

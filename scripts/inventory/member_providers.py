"""Read the members of the providers' operators and hooks from their published source."""

import ast
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from codemods.airflow.moves import canonical
from inventory import pins
from inventory.member_source import Members, inherited, members_in
from inventory.paths import PROVIDER_DISTRIBUTION, leaf
from inventory.releases import unpacked
from inventory.source import PROVIDER_EXTRAS

_FOLDERS = {"hooks", "operators", "sensors", "transfers", "secrets", "notifications"}


class Class(NamedTuple):
    path: str
    bases: list[str]  # by their last names, which a provider hardly ever repeats
    members: Members


Release = dict[str, list[Class]]  # by last name


def read_release(provider: str, version: str, whole: bool) -> Release:
    """`whole` also reads the modules that may only hold bases."""
    root, release = unpacked(PROVIDER_DISTRIBUTION + provider, version), Release()
    for file in sorted((root / "airflow").rglob("*.py")):
        parts = file.relative_to(root).with_suffix("").parts
        if PROVIDER_EXTRAS.isdisjoint(parts) and (whole or _FOLDERS.intersection(parts)):
            for node in ast.parse(file.read_bytes()).body:
                if isinstance(node, ast.ClassDef):
                    bases = [leaf(ast.unparse(base).partition("[")[0]) for base in node.bases]
                    path = ".".join((*parts, node.name)).replace(".__init__", "")
                    release.setdefault(node.name, []).append(Class(path, bases, members_in(node)))
    return release


def read_providers() -> dict[str, list[Release]]:
    """The pinned releases of each, oldest first."""
    return {
        provider: [
            read_release(provider, each, whole=each == versions.split()[-1]) for each in versions.split()
        ]
        for provider, versions in pins.PROVIDERS.items()
    }


class Lineage(NamedTuple):
    members: Members  # with those that it inherits from providers
    bases: list[str]  # canonical names, nearest first; the last may be core's


def lineages(release: Release, others: Release, core: Mapping[str, str]) -> Iterator[tuple[str, Lineage]]:
    """Each public operator or hook. `others` holds other providers' classes, and `core` the core's kinds."""
    for cls in (each for classes in release.values() for each in classes):
        if _FOLDERS.intersection(cls.path.split(".")) and not leaf(cls.path).startswith("_"):
            ancestry, from_core = [cls], []
            for each in ancestry:
                for name in each.bases:
                    known = [one for one in release.get(name) or others.get(name, []) if one not in ancestry]
                    if name in core and name not in release:
                        from_core.append(core[name])
                    elif known:
                        ancestry.append(max(known, key=lambda one: _shared(one.path, cls.path)))
            bases = [canonical(each.path) for each in ancestry[1:]] + from_core
            yield canonical(cls.path), Lineage(inherited([each.members for each in ancestry]), bases)


def _shared(path: str, other: str) -> int:
    return len(set(path.split(".")) & set(other.split(".")))

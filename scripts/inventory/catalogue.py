"""Link the paths of all releases into things, and find each thing's home on each target."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from codemods.airflow import TARGETS
from codemods.airflow.moves import Status
from codemods.airflow.table import prefixes
from inventory.paths import (
    STANDARD,
    is_airflow,
    is_compatibility_layer,
    is_provider,
    is_within,
    leaf,
    parent,
    preference,
    provider_package,
)
from inventory.releases import Name, Release

AIRFLOW_2, *AIRFLOW_3 = TARGETS
NEWEST = TARGETS[-1]


class Catalogue:
    """A thing is a class, function, constant or module, known by any one of its public paths."""

    def __init__(
        self,
        older_core: Sequence[Release],
        installs: Mapping[str, Release],
        providers: Mapping[str, Sequence[Release]],
    ) -> None:
        self.installs = installs
        self.providers = providers
        self._packages = {provider_package(provider): provider for provider in providers}
        self.older_core = older_core
        self.current_providers = {
            path: name for releases in providers.values() for path, name in _own_names(releases[-1])
        }
        # Each path takes its meaning from the last release of the Airflow 2 years that had it.
        self.reference: dict[str, Release] = {}
        for release in [*(installs[target] for target in AIRFLOW_3), *older_core, installs[AIRFLOW_2]]:
            self.reference |= {path: release for path in release.names if not is_provider(path)}
        for target in AIRFLOW_3:
            self.reference |= {path: installs[target] for path in installs[target].names if is_provider(path)}
        provider_releases = [release for releases in providers.values() for release in releases]
        for release in provider_releases:
            self.reference |= {path: release for path, _ in _own_names(release)}
        self.public = {
            path
            for release in [*older_core, *installs.values(), *provider_releases]
            for path, name in release.names.items()
            if name.is_public and path in self.reference
        }
        self._representative: dict[str, str] = {}
        self._members: dict[str, list[str]] = {}
        for path in sorted(self.public):
            for release in [self.reference[path], *installs.values()]:
                name = release.names.get(path)
                if name and _is_same_as_origin(path, name):
                    self.link(path, self._intended_origin(path, name.origin))

    def _intended_origin(self, path: str, origin: str) -> str:
        """A few of Airflow's redirects hand out a neighbour of the name that was asked for."""
        namesake = f"{parent(origin)}.{leaf(path)}"
        return (
            namesake
            if not is_provider(origin) and namesake in self.installs[NEWEST].names and namesake != path
            else origin
        )

    def link(self, path: str, other: str) -> None:
        """Record that two paths are the same thing."""
        first, second = sorted((self._root(path), self._root(other)))
        if first != second:
            self._representative[second] = first
            self._members[first] = [*self._members.get(first, [first]), *self._members.pop(second, [second])]

    def _root(self, path: str) -> str:
        while path in self._representative:
            path = self._representative[path]
        return path

    def distribution_of(self, path: str) -> str | None:
        """The provider, among those read as source, that holds a path."""
        return next((self._packages[prefix] for prefix in prefixes(path) if prefix in self._packages), None)

    def name(self, path: str) -> Name:
        return self.reference[path].names[path]

    def thing(self, path: str) -> str:
        return self._root(
            path if path in self.public or path not in self.reference else self.name(path).origin
        )

    def members(self, path: str) -> list[str]:
        """The public paths of the same thing, in any release."""
        thing = self.thing(path)
        return [member for member in self._members.get(thing, [thing]) if member in self.public]

    def on(self, path: str, target: str) -> Name | None:
        """What a path is on a target with the current providers."""
        return self.installs[target].names.get(path) or self.current_providers.get(path)

    def status(self, path: str, target: str) -> Status:
        name = self.on(path, target)
        if name is None:
            return "works" if self._is_served_lazily(path) else "fails"
        leads_to_a_provider = self.distribution_of(name.origin) is not None
        if target != AIRFLOW_2 and leads_to_a_provider and not is_provider(path):
            return name.status if name.origin in self.current_providers else "fails"
        return name.status

    def _is_served_lazily(self, path: str) -> bool:
        module = parent(path)
        return module in self.current_providers and leaf(path) in self.lazy_names(module)

    def lazy_names(self, module: str) -> set[str]:
        source = self.reference[module].sources.get(module)
        return source.lazy if source else set()

    def best(self, paths: Iterable[str], target: str) -> str | None:
        """The best of `paths` that imports on a target with no warning."""
        usable = [
            path for path in paths if self.status(path, target) == "works" and self.offers(path, target)
        ]
        return min(usable, key=lambda path: (self._drawbacks(path, target), preference(path)), default=None)

    def best_on_all(self, paths: Iterable[str]) -> str | None:
        """The best of `paths` that imports on every target."""
        statuses = {
            path: [self.status(path, target) for target in TARGETS]
            for path in paths
            if self.offers(path, AIRFLOW_2)
        }

        def rank(path: str) -> tuple[object, ...]:
            return self._drawbacks(path, AIRFLOW_2), statuses[path].count("warns"), preference(path)

        return min((path for path in statuses if "fails" not in statuses[path]), key=rank, default=None)

    def offers(self, path: str, target: str) -> bool:
        """Whether a path is a fit place to import from: public on the target, or public on 2.11."""
        if is_compatibility_layer(path) or "._" in parent(path):
            return False
        names = (self.on(path, version) for version in (target, AIRFLOW_2))
        return self.distribution_of(path) is not None or any(name and name.is_public for name in names)

    def _drawbacks(self, path: str, target: str) -> tuple[bool, bool, bool]:
        name = self.on(path, target)
        is_merely_imported = name is not None and not name.is_public
        return self.status(path, target) == "warns", self.is_deprecated(path, target), is_merely_imported

    def is_deprecated(self, path: str, target: str) -> bool:
        """Whether using it warns, even if importing it does not."""
        name = self.on(path, target)
        return name is not None and name.notice is not None


def _own_names(release: Release) -> Iterator[tuple[str, Name]]:
    """A provider's names, without the packages that all providers share."""
    return ((path, name) for path, name in release.names.items() if path.startswith("airflow.providers."))


def _is_same_as_origin(path: str, name: Name) -> bool:
    if name.is_module or not is_airflow(name.origin) or any(map(is_compatibility_layer, (path, name.origin))):
        return False
    if is_provider(path) and not is_provider(name.origin) and not is_within(path, STANDARD):
        return False  # a provider is no home for something of core's
    # Under another name it counts only if Airflow announces the renaming.
    is_announced = name.notice is not None or name.status != "works"
    return leaf(path) == leaf(name.origin) or is_announced

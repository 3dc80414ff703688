"""Work out which classes are operators, and which constructor keywords they have lost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from inventory.catalogue import AIRFLOW_2, NEWEST, Catalogue
from inventory.classes import ClassSource
from inventory.outcomes import Advisor
from inventory.paths import is_airflow, leaf, parent
from inventory.releases import Release

BASE_OPERATOR = "airflow.sdk.BaseOperator"
MOST_HOPS = 5  # from a base's name to its definition


class Hierarchy:
    def __init__(self, advisor: Advisor) -> None:
        self.advisor = advisor
        self.catalogue: Catalogue = advisor.catalogue
        self.newest = self.catalogue.installs[NEWEST]
        # Providers take core's classes through compatibility modules, which keep the names.
        self._core_classes = {
            name: f"{source.name}.{name}"
            for source in sorted(self.newest.sources.values(), key=lambda source: "sdk" in source.name)
            for name in source.classes
        }

    def ancestry(self, path: str, release: Release) -> Iterator[tuple[str, ClassSource, bool]]:
        """The class and its bases, each with whether a keyword given to the class can reach it."""
        pending, seen = [(path, release, True)], set()
        while pending:
            path, release, is_reached = pending.pop()
            found = self._find(path, release)
            if found is None or found[0] in seen:
                continue
            path, release = found
            seen.add(path)
            module = release.sources[parent(path)]
            cls = module.classes[leaf(path)]
            yield path, cls, is_reached
            pending += [
                (module.qualify(base), release, is_reached and cls.passes_keywords_on) for base in cls.bases
            ]

    def _find(self, path: str, release: Release) -> tuple[str, Release] | None:
        """A class's definition: in its own release if it is there, else in the one that last had it."""
        for _ in range(MOST_HOPS):
            source = release.sources.get(parent(path))
            if source and leaf(path) in source.classes:
                return path, release
            if not is_airflow(path):
                return None
            if path in release.names and release.names[path].origin != path:
                path = release.names[path].origin
            elif path in self.newest.names and not release.has_core:
                release = self.newest
            elif path in self.catalogue.reference:
                release = self.catalogue.reference[path]
            else:
                path, release = self._core_classes.get(leaf(path), ""), self.newest
        return None

    def is_operator(self, path: str, release: Release) -> bool:
        return any(self._is_base_operator(base) for base, _, _ in self.ancestry(path, release))

    def _is_base_operator(self, path: str) -> bool:
        return self.catalogue.thing(path) == self.catalogue.thing(BASE_OPERATOR)

    def keywords(self, path: str, release: Release) -> set[str]:
        return {
            name for _, cls, is_reached in self.ancestry(path, release) if is_reached for name in cls.keywords
        }

    def own_keywords(self, path: str, release: Release) -> set[str]:
        """Those that come from the class or the operators between it and BaseOperator."""
        return {
            name
            for base, cls, is_reached in self.ancestry(path, release)
            if is_reached and self.is_operator(base, release)
            if base == path or not self._is_base_operator(base)
            for name in cls.keywords
        }

    def rows(self) -> Iterator[Sequence[str]]:
        """Each public class by its canonical name: `operator` or `other`, then the keywords it lost."""
        catalogue = self.catalogue
        earlier = [*catalogue.older_core[1:], catalogue.installs[AIRFLOW_2]]  # from 2.0 on
        earlier += [release for releases in catalogue.providers.values() for release in releases]
        versions = defaultdict(list)
        for release in [*earlier, self.newest]:
            for source in release.sources.values():
                for path in (f"{source.name}.{name}" for name in source.classes):
                    if path in catalogue.public:
                        versions[self.advisor.canonical(path)].append((path, release))
        for name, found in versions.items():
            if not self.is_operator(*found[-1]):
                yield name, "other"
            elif self.advisor.home(name, NEWEST) is None:
                yield name, "operator"
            else:
                current = self.newest if name in self.newest.names else catalogue.reference[name]
                once = {keyword for path, release in found for keyword in self.own_keywords(path, release)}
                yield name, "operator", *sorted(once - self.keywords(name, current))

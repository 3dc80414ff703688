"""The releases that a project asks for."""

from collections.abc import Iterator
from functools import cache

from codemods.airflow import TARGETS
from codemods.facts.deployment import CONSTRAINED, FULL_IMAGE, OTHER_SITE, SLIM_IMAGE, Pin
from codemods.formats.words import expand
from codemods.model.sites import Sites

Release = tuple[int, int]
_AIRFLOWS = ("apache-airflow", "apache-airflow-core", FULL_IMAGE, SLIM_IMAGE, OTHER_SITE, CONSTRAINED)
_RELEASES = frozenset({(1, 10), *((2, minor) for minor in range(12)), *((3, minor) for minor in range(20))})


class Pins:
    def __init__(self, sites: Sites) -> None:
        self._sites = sites
        counted = [path for path, file in sites.files.items() if file.is_declaring]
        for path in counted:
            included = (sites.beside(path, name) for name in sites.files[path].includes)
            counted += [each for each in included if each in sites.files and each not in counted]
        self.counted = frozenset(counted)
        self.all = [(path, pin) for path in counted for pin in self._of_file(path)]
        self.of_airflow = [(path, pin) for path, pin in self.all if pin.name in _AIRFLOWS]
        self._ranges = [
            (sites.folder_served(path), sites.weight(path), releases)
            for path, pin in self.of_airflow
            if (releases := allowed(pin.specifier, _RELEASES)) != _RELEASES and releases
        ]
        self._folders = sorted({folder for folder, *_ in self._ranges}, key=len, reverse=True)
        self._sites_of: dict[str, str] = {}
        self._majors: dict[str | None, set[int]] = {}

    def _of_file(self, path: str) -> Iterator[Pin]:
        file = self._sites.files[path]
        yield from file.pins
        for image, span in file.images:
            from codemods.read.configuration.pins import ready_made

            yield from ready_made(expand(image, self._sites.variables_for(path) or {})[0] or image, span)

    def site_of(self, path: str) -> str:
        """The folder of the nearest pins of Airflow around a file."""
        if path not in self._sites_of:
            self._sites_of[path] = next((folder for folder in self._folders if path.startswith(folder)), "")
        return self._sites_of[path]

    def majors(self, path: str | None = None) -> set[int]:
        """Which of 2 and 3 some pin insists on, around one file or anywhere. A test's counts last."""
        site = None if path is None else self.site_of(path)
        if site not in self._majors:
            self._majors[site] = self._majors_at(site)
        return set(self._majors[site])

    def _majors_at(self, site: str | None) -> set[int]:
        near = [each[1:] for each in self._ranges if site in (None, each[0])]
        sides = [(weight >= 0, {max(major, 2) for major, _ in releases}) for weight, releases in near]
        telling = [(is_real, majors) for is_real, majors in sides if len(majors) == 1]
        has_real = any(is_real for is_real, _ in telling)
        return {major for is_real, majors in telling if is_real == has_real for major in majors}

    @property
    def target(self) -> str:
        """The oldest Airflow 3 that the project insists on, else the newest that it allows."""
        ranges = [
            on_3 for *_, releases in self._ranges if (on_3 := {each for each in releases if each[0] == 3})
        ]
        agreed = set.intersection(*ranges) or {min(each) for each in ranges} if ranges else set()
        names = [name for major, minor in sorted(agreed) if (name := f"{major}.{minor}") in TARGETS]
        is_asked_for = any(min(releases)[0] == 3 for *_, releases in self._ranges)
        return TARGETS[-1] if not names else names[0] if is_asked_for else names[-1]

    @property
    def beyond_the_newest(self) -> str | None:
        """What to say if the project insists on a release that we do not know."""
        newest = tuple(map(int, TARGETS[-1].split(".")))
        asked_for = max((min(releases) for *_, releases in self._ranges), default=newest)
        if asked_for <= newest:
            return None
        return (
            "The project pins Airflow {}.{}, ".format(*asked_for)
            + f"and the newest that this tool knows is {TARGETS[-1]}. "
            "What changed after that is not checked: upgrade airflow-codemods."
        )

    def oldest_major(self, name: str) -> int:
        """Of a provider, or 0 if it is not pinned."""
        candidates = frozenset((major, 0) for major in range(100))
        lowest = (
            min(allowed(pin.specifier, candidates), default=(0, 0)) for _, pin in self.all if pin.name == name
        )
        return min(lowest, default=(0, 0))[0]


def is_behind(specifier: str, target: str) -> bool:
    """Whether it asks for some Airflow, and allows one from before the target."""
    releases = allowed(specifier, _RELEASES)
    oldest, wanted = min(releases, default=(9, 0)), tuple(map(int, target.split(".")))
    return releases != _RELEASES and oldest < wanted and (oldest[0] < 3 or wanted not in releases)


def overlap(specifier: str, other: str) -> bool:
    """Whether two specifiers have a release in common."""
    from packaging.specifiers import SpecifierSet

    both = SpecifierSet(specifier) & SpecifierSet(other)
    lowest = [each.version.removesuffix(".*") for each in both if each.operator in (">", ">=", "==", "~=")]
    just_above = (f"{each}.0.0.1" for each in lowest if each.replace(".", "").isdigit())
    return not lowest or any(both.contains(each, prereleases=True) for each in (*lowest, *just_above))


@cache
def allowed(specifier: str, candidates: frozenset[Release]) -> frozenset[Release]:
    """Those minor releases, and any that the specifier names, of which it allows some patch."""
    if not specifier:
        return candidates
    from packaging.specifiers import InvalidSpecifier, SpecifierSet
    from packaging.version import InvalidVersion, Version

    try:
        specifiers = SpecifierSet(specifier)
    except InvalidSpecifier:
        return candidates
    versions = [f"{major}.{minor}.{patch}" for major, minor in candidates for patch in (0, 99)]
    found = set()
    for text in (*versions, *(each.version.removesuffix(".*") for each in specifiers)):
        try:
            version = Version(text)
        except InvalidVersion:
            continue
        if specifiers.contains(version, prereleases=True):
            found.add((version.major, version.minor))
    return frozenset(found)

"""Decide what to tell a user about each path on each target."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from codemods.airflow.moves import Status
from inventory.catalogue import AIRFLOW_2, AIRFLOW_3, NEWEST, Catalogue
from inventory.paths import STANDARD, is_provider, is_public_sdk, is_within, leaf, parent, preference


@dataclass(frozen=True)
class Outcome:
    status: Status
    new: str | None


class Advisor:
    def __init__(self, catalogue: Catalogue, stay_while_working: Collection[str]) -> None:
        self.catalogue = catalogue
        self.stay_while_working = stay_while_working
        self.airflow_2_paths = {
            path
            for release in [*catalogue.older_core, catalogue.installs[AIRFLOW_2]]
            for path in release.names
        }
        self._contents = defaultdict(list)
        for path in catalogue.public:
            self._contents[parent(path)].append(path)
        self._candidates: dict[str, list[str]] = {}

    def candidates(self, path: str) -> list[str]:
        """The paths that could stand in for this one."""
        if path not in self._candidates:
            name = self.catalogue.name(path)
            found = self._modules_like(name.origin) if name.is_module else self.catalogue.members(path)
            self._candidates[path] = found
        return self._candidates[path]

    def _offered(self, module: str) -> list[str]:
        catalogue = self.catalogue
        names = catalogue.reference[module].names
        return [
            path
            for path in self._contents[module]
            if path in names
            and names[path].is_public
            and not re.fullmatch(r"_.*|log|logger|[A-Z]", leaf(path))
        ]

    def _modules_like(self, module: str) -> list[str]:
        """The module itself, and the others that have all of its public names. Packages have no such twin."""
        catalogue = self.catalogue
        if module == "airflow" or module not in catalogue.reference:
            return []
        twins = [
            {parent(member) for member in catalogue.members(path) if leaf(member) == leaf(path)}
            for path in self._offered(module)
        ]
        if not twins or self._is_package(module):
            return [module]
        return sorted({module, *(twin for twin in set.intersection(*twins) if self._is_plain_module(twin))})

    def _is_package(self, module: str) -> bool:
        source = self.catalogue.reference[module].sources.get(module)
        return source is not None and source.is_package

    def _is_plain_module(self, path: str) -> bool:
        known = path in self.catalogue.reference
        return known and self.catalogue.name(path).is_module and not self._is_package(path)

    def _usable(self, path: str, targets: Collection[str], tolerated: Collection[Status]) -> list[str]:
        """Candidates, less the modules that lack one of this module's names on one of the targets."""
        name = self.catalogue.name(path)
        if not name.is_module or not self.candidates(path):
            return self.candidates(path)
        return [
            module
            for module in self.candidates(path)
            if module == name.origin
            or all(
                self.catalogue.status(twin, target) in tolerated and self.catalogue.offers(twin, target)
                for twin in (f"{module}.{leaf(offered)}" for offered in self._offered(name.origin))
                for target in targets
            )
        ]

    def home(self, path: str, target: str) -> str | None:
        """The best place to import the thing from on a target."""
        catalogue = self.catalogue
        if target != AIRFLOW_2:
            return catalogue.best(self._usable(path, [target], ["works"]), target)
        return self._shared_home(path) or catalogue.best(self._usable(path, [target], ["works"]), target)

    def _shared_home(self, path: str) -> str | None:
        """A home on both 2.11 and 3, which the provider release that had `path` also had."""
        catalogue = self.catalogue
        usable = self._usable(path, [AIRFLOW_2, *AIRFLOW_3], ["works", "warns"])
        if is_provider(path) and not is_within(path, STANDARD):
            own, then = catalogue.distribution_of(path), catalogue.reference[path].names
            origin = catalogue.name(path).origin
            usable = [
                new for new in usable if new in then or new == origin or catalogue.distribution_of(new) != own
            ]
        return catalogue.best_on_all(usable)

    def canonical(self, path: str) -> str:
        catalogue = self.catalogue
        if newest := self.home(path, NEWEST) or self._standard_library_home(path):
            return newest
        if catalogue.name(path).is_module:
            return catalogue.name(path).origin if self.candidates(path) else path

        def rank(member: str) -> tuple[object, ...]:
            name = catalogue.name(member)
            is_alias = name.notice is not None and name.origin != member
            return name.status != "works", is_alias, not name.is_public, preference(member)

        return min(self.candidates(path), key=rank, default=path)

    def _standard_library_home(self, path: str) -> str | None:
        """DAGs often take `datetime` and `timedelta` from an Airflow module that happened to import them."""
        origin = self.catalogue.name(path).origin
        return origin if parent(origin) == "datetime" else None

    def outcome(self, path: str, target: str) -> Outcome | None:
        """None if the path should stay as it is."""
        if target == AIRFLOW_2:
            return self._outcome_on_airflow_2(path)
        end = self.destination(path, target)
        return None if end == path else Outcome(self.catalogue.status(path, target), end)

    def destination(self, path: str, target: str) -> str | None:
        """Where a path ends up on an Airflow 3. It goes by way of 2.11, so that both routes agree."""
        halfway = self._outcome_on_airflow_2(path)
        end = self._direct_destination(halfway.new if halfway and halfway.new else path, target)
        return self.destination(end, target) if end != path and end in self.catalogue.reference else end

    def _direct_destination(self, path: str, target: str) -> str | None:
        if path not in self.catalogue.reference:
            return path
        status, new = self.catalogue.status(path, target), self.home(path, target)
        if self._is_current_provider_path(path, target):
            return path if status == "works" else None
        if status != "works":
            return new or self._standard_library_home(path)
        return new if new and self._is_worth_moving(path, new, target) else path

    def _is_current_provider_path(self, path: str, target: str) -> bool:
        """Such a path is never rewritten: its successor may be newer than the project's provider."""
        return bool(self.catalogue.distribution_of(path)) and self.catalogue.status(path, target) != "fails"

    def _is_worth_moving(self, path: str, new: str, target: str) -> bool:
        if new == path or is_within(path, *self.stay_while_working):
            return False
        leaves_core = is_provider(new) and not is_provider(path)
        return is_public_sdk(new) or leaves_core or self.catalogue.is_deprecated(path, target)

    def _outcome_on_airflow_2(self, path: str) -> Outcome | None:
        catalogue = self.catalogue
        if path not in self.airflow_2_paths and (not is_provider(path) or is_within(path, STANDARD)):
            return None
        status = catalogue.status(path, AIRFLOW_2)
        later = [catalogue.status(path, target) for target in AIRFLOW_3]
        if (status == "works" and "fails" not in later) or self._is_current_provider_path(path, AIRFLOW_2):
            return None
        new = self._shared_home(path) or self._standard_library_home(path)
        if new and new != path and self._loses_nothing(path, new):
            return Outcome(status, new)
        is_module = catalogue.name(path).is_module
        survivors = [
            name for name in [path, *(self._offered(path) if is_module else [])] if self.home(name, NEWEST)
        ]
        if later[-1] == "fails" and not survivors:
            return Outcome("fails", None)
        return Outcome(status, None) if status == "fails" or (is_module and status == "warns") else None

    def _loses_nothing(self, path: str, new: str) -> bool:
        """Whether a move on 2.11 leaves the way to Airflow 3 as open as it was."""
        for target in AIRFLOW_3:
            direct, onward = self._direct_destination(path, target), self._direct_destination(new, target)
            is_module = self.catalogue.name(path).is_module
            if (direct and not onward) or (is_module and direct not in (path, onward)):
                return False
        return True

    def hint(self, path: str) -> str | None:
        """The successor that a deprecation notice names, for a thing with no drop-in replacement."""
        catalogue = self.catalogue
        successor = self.home(path, NEWEST)
        if successor or catalogue.name(path).is_module:
            return successor if successor != path and self._is_current_provider_path(path, NEWEST) else None
        for member in sorted(self.candidates(path), key=preference):
            notice = catalogue.name(member).notice or ""
            if client_model := re.search(r"kubernetes\.client\.models\.\w+", notice):
                return client_model[0]
            for word in re.findall(r"airflow(?:\.\w+)+|\b(?:[A-Z][a-z0-9]*){2,}\b", notice):
                for successor in (word, f"{parent(member)}.{word}"):
                    is_known = successor in catalogue.reference and not catalogue.name(successor).is_module
                    if is_known and (found := self.home(successor, NEWEST)) and not found.endswith("Warning"):
                        return found
        return None

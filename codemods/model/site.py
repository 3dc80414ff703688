"""The old site's settings, and the Airflow 3 that the project aims for."""

import os
import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from codemods.data.moves import TARGETS
from codemods.facts.deployment import FULL_IMAGE, OTHER_SITE, SLIM_IMAGE
from codemods.facts.file import FileFacts
from codemods.outcome import SiteSetting
from codemods.settings import Settings

_DEFAULTS = {
    "catchup_by_default": "True",
    "default_timezone": "UTC",
    "dag_run_conf_overrides_params": "True",
    "create_cron_data_intervals": "True",
    "dag_ignore_file_syntax": "regexp",
}
_SPELLINGS = {"true": "True", "t": "True", "1": "True", "false": "False", "f": "False", "0": "False"}
_SPELLINGS |= {"utc": "UTC"}
# Anything else is a placeholder or a variable's name.
_VALID_VALUES = {
    "default_timezone": r"system|[A-Z][A-Za-z]+(/[\w/+-]+)?",
    "dag_ignore_file_syntax": "regexp|glob",
}
_FOR_TESTS = re.compile(r"(^|[/_.-])((unit)?tests?|ci)([/_.-]|$)|\.github/")
_FOR_PRODUCTION = re.compile(r"(^|[/_.-])(?<!non[_-])(?<!pre[_-])(prod|production|prd)([/_.-]|$)")

_AIRFLOWS = ("apache-airflow", "apache-airflow-core", FULL_IMAGE, SLIM_IMAGE, OTHER_SITE)
_LOWER_BOUND = re.compile(r"(?:^|,)(?:={1,3}|~=?|\^|>=?)?(\d+)(?:\.(\d+))?")


class OldSite:
    def __init__(self, root: str, files: Mapping[str, FileFacts], settings: Settings) -> None:
        self._root, self._files, self._settings = root, files, settings
        self._known: dict[str, SiteSetting] = {}
        self.consulted: dict[str, SiteSetting] = {}  # those that mattered to a finding

    def setting(self, name: str) -> SiteSetting:
        """Look a setting up without counting it as one that mattered."""
        if name not in self._known:
            self._known[name] = self._find(name)
        return self._known[name]

    def consult(self, name: str) -> SiteSetting:
        return self.consulted.setdefault(name, self.setting(name))

    def _find(self, name: str) -> SiteSetting:
        if (chosen := getattr(self._settings, name, None)) is not None:
            return SiteSetting(name, _normal(str(chosen)), from_option=True)
        found = [
            SiteSetting(name, _normal(value), path, line)
            for path, file in self._files.items()
            for setting, value, line in file.site_settings
            if setting == name and re.fullmatch(_VALID_VALUES.get(name, "True|False"), _normal(value))
        ]
        if not found:
            return SiteSetting(name, _DEFAULTS[name])
        best = min(map(self._rank, found))
        first, *others = (each for each in found if self._rank(each) == best)
        return replace(first, disputed=any(each.value != first.value for each in others))

    def _rank(self, setting: SiteSetting) -> tuple[bool, bool, bool]:
        """A test's file counts last and production's first. An environment variable overrides airflow.cfg."""
        path = os.path.relpath(setting.path, self._root).replace(os.sep, "/")
        return bool(_FOR_TESTS.search(path)), not _FOR_PRODUCTION.search(path), ".cfg" in path


def _normal(value: str) -> str:
    return _SPELLINGS.get(value.lower(), value)


def pinned_versions(files: Iterable[FileFacts], *names: str) -> list[tuple[int, int]]:
    """The oldest major and minor version that each requirement of these names allows. By default, Airflow."""
    return [
        (int(bound[1]), int(bound[2] or 0))
        for file in files
        for name, specifier, _ in file.requirements
        if name.partition("[")[0] in (names or _AIRFLOWS) and (bound := _LOWER_BOUND.search(specifier))
    ]


def pinned_target(files: Iterable[FileFacts]) -> str:
    """The oldest Airflow 3 that the project's requirements allow, if they ask for 3; else the newest."""
    oldest = min((minor for major, minor in pinned_versions(files) if major == 3), default=None)
    return f"3.{oldest}" if f"3.{oldest}" in TARGETS else TARGETS[-1]

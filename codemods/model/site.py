"""The old site's settings, and the Airflow 3 that the project aims for."""

import os
import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from codemods.data.moves import TARGETS
from codemods.facts.file import FileFacts
from codemods.settings import Settings

_DEFAULTS = {
    "catchup_by_default": "True",
    "default_timezone": "UTC",
    "dag_run_conf_overrides_params": "True",
    "create_cron_data_intervals": "True",
    "dag_ignore_file_syntax": "regexp",
}
_TRUE, _FALSE = ("true", "t", "1"), ("false", "f", "0")
_FOR_TESTS = re.compile(r"(^|[/_.-])(unit)?tests?([/_.-]|$)|\.github/")


class SiteSetting(Struct, frozen=True):
    name: str
    value: str
    path: str = ""  # the file that sets it, if one does
    line: int = 0
    from_option: bool = False
    disputed: bool = False  # the repository's files disagree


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
            if setting == name and (_DEFAULTS[name] != "True" or value.lower() in _TRUE + _FALSE)
        ]
        # A deployment's file counts before a test's, and an environment variable overrides airflow.cfg.
        found = [
            each for each in found if not _FOR_TESTS.search(os.path.relpath(each.path, self._root))
        ] or found
        found = [each for each in found if not each.path.endswith(".cfg")] or found
        if not found:
            return SiteSetting(name, _DEFAULTS[name])
        first = found[0]
        return SiteSetting(
            name, first.value, first.path, first.line, disputed=len({e.value for e in found}) > 1
        )


def _normal(value: str) -> str:
    lowered = value.lower()
    return (
        "True" if lowered in _TRUE else "False" if lowered in _FALSE else "UTC" if lowered == "utc" else value
    )


def pinned_target(files: Iterable[FileFacts]) -> str:
    """The oldest Airflow 3 that the project's requirements allow, if they ask for 3; else the newest."""
    pins = [
        match[1]
        for file in files
        for name, specifier, _ in file.requirements
        if name.partition("[")[0] == "apache-airflow"
        if (match := re.search(r"(?:^|[=^~>,])(?<!<=)(?<!!=)(3\.\d+|3(?![\d.]))", specifier))
    ]
    oldest = min((pin if "." in pin else "3.0" for pin in pins), key=lambda pin: int(pin[2:]), default="")
    return oldest if oldest in TARGETS else TARGETS[-1]

"""Which DAGs a configuration file speaks for. A repository may describe several sites."""

import os
import re
from collections.abc import Mapping
from pathlib import PurePath

from codemods.facts.deployment import Deployment
from codemods.facts.file import FileFacts

_NOT_THE_SITE = re.compile(
    r"(^|[/_.-])((unit)?tests?|ci|dev|local|staging|examples?|sample|template|dist)([/_.-]|$)|\.github/"
)
_FOR_PRODUCTION = re.compile(r"(^|[/_.-])(?<!non[_-])(?<!pre[_-])(prod|production|prd)([/_.-]|$)")


class Sites:
    def __init__(self, root: str, files: Mapping[str, FileFacts]) -> None:
        self._root, self._served = root, dict[str, str]()
        self.files: dict[str, Deployment] = {
            path: file.deployment for path, file in files.items() if file.deployment
        }
        real = (
            file for file in files.values() if not file.is_test and any(trace.dags for trace in file.traces)
        )
        self._with_dags = {f"{folder}{os.sep}" for file in real for folder in PurePath(file.path).parents}

    def folder_served(self, path: str) -> str:
        """The nearest folder around a file that holds DAGs."""
        if path not in self._served:
            folders = (f"{folder}{os.sep}" for folder in PurePath(path).parents)
            self._served[path] = next((each for each in folders if each in self._with_dags), "")
        return self._served[path]

    def are_one(self, path: str, other: str) -> bool:
        """Whether two files speak for the same site: the DAGs of one are among those of the other."""
        one, another = sorted(map(self.folder_served, (path, other)), key=len)
        return another.startswith(one)

    def folder_configured(self, path: str) -> str:
        """The nearest folder around a file for whose DAGs some file sets options."""
        folders = (self.folder_served(each) for each, file in self.files.items() if file.options)
        return max((each for each in folders if path.startswith(each)), key=len, default="")

    def weight(self, path: str) -> int:
        """1 for production's file, -1 for that of a test, a laptop or an example, and 0 for any other."""
        folder = max(self.folder_served(path), self._root, key=len)
        name = os.path.relpath(path, folder).replace(os.sep, "/")
        return -1 if _NOT_THE_SITE.search(name) else 1 if _FOR_PRODUCTION.search(name) else 0

    def beside(self, path: str, name: str) -> str:
        return os.path.normpath(os.path.join(os.path.dirname(path), name))

    def variables_for(self, path: str) -> Mapping[str, str | None] | None:
        """What Compose fills a file's variables from, if the repository holds it."""
        dotenv = self.files.get(self.beside(path, ".env"))
        return dotenv.variables if dotenv else None

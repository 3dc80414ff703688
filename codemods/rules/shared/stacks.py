"""The Compose files that run Airflow, and giving their services a variable."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from codemods.core.edits import Amend
from codemods.facts.deployment import Command, Container, Option
from codemods.model.project import Project
from codemods.rules.shared.deployment import add, deployments, settings_of, variable_of

SERVERS = ("webserver", "api-server")
_COMPONENTS = (*SERVERS, "scheduler", "dag-processor", "triggerer", "celery worker", "standalone")


class Stack:
    def __init__(self, project: Project, path: str) -> None:
        self._project, self.path, self.file = project, path, project.sites.files[path]
        self.containers = {
            name: each.container for name, each in self.file.services.items() if each.container
        }

    def running(self, *names: str) -> list[Command]:
        return [each for each in self.file.commands if each.service in self.containers and each.name in names]

    @cached_property
    def airflows(self) -> dict[str, Container]:
        """The services that run any part of Airflow."""
        commanded = {each.service for each in self.file.commands}
        return {
            name: each
            for name, each in self.containers.items()
            if name in commanded
            or any(variable.startswith(("AIRFLOW__", "_AIRFLOW_")) for variable in each.variables)
        }

    @cached_property
    def neighbours(self) -> list["Stack"]:
        """The files beside it, which may be laid over it."""
        beside = (
            path for path, file in deployments(self._project) if file.kind == "compose" and path != self.path
        )
        return [
            Stack(self._project, path)
            for path in beside
            if os.path.dirname(path) == os.path.dirname(self.path)
        ]

    @cached_property
    def _env_files(self) -> set[str]:
        names = (each for name in self.airflows for each in self.file.services[name].env_files)
        return {self._project.sites.beside(self.path, each) for each in names}

    @property
    def has_unseen_variables(self) -> bool:
        return not self._env_files <= self._project.files.keys()

    def settings(self, *options: str) -> list[Option]:
        """Where the stack's containers may get one of these from."""
        files = self._project.sites.files
        return [
            each
            for option in options
            for path, each in settings_of(self._project, option, self.path)
            if path in (self.path, *self._env_files) or files[path].kind in ("cfg", "dockerfile")
        ]

    def setting(self, option: str, value: str) -> list[Amend]:
        """The edits that give every Airflow service an option, in as few places as there can be.

        Empty if none can.
        """
        variable = variable_of(option)
        lacking = [each for each in self.airflows.values() if variable not in each.variables]
        if not all(each.slots for each in lacking):
            return []
        edits = []
        while lacking:
            slots = Counter(slot for each in lacking for slot in each.slots)
            widest = max(slots, key=slots.__getitem__)
            # YAML would read a bare True as a boolean, which Compose does not take.
            edits += add(
                self.path,
                widest,
                variable,
                f'"{value}"' if value.isalpha() and ": VALUE" in widest.item else value,
            )
            lacking = [each for each in lacking if widest not in each.slots]
        return edits


def stacks(project: Project) -> Iterator[Stack]:
    for path, file in deployments(project):
        if file.kind == "compose" and (stack := Stack(project, path)).running(*_COMPONENTS):
            yield stack

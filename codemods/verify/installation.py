"""Get an interpreter for each side, and note where it is not what the project asks for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from codemods.files.source import FileError, decode, read_bytes, with_unix_newlines
from codemods.read.python.parsing import needed_python
from codemods.verify import declarations, dependencies, deployment
from codemods.verify.declarations import Declared
from codemods.verify.dependencies import NEWEST_2
from codemods.verify.environments import Environment, Recipe, build, known_releases
from codemods.verify.errors import VerifyError
from codemods.verify.layout import Tree
from codemods.verify.providers import imported_providers
from codemods.verify.request import Request

STANDARD_PROVIDER = "apache-airflow-providers-standard"


@dataclass
class Installation:
    request: Request
    old_tree: Tree
    new_tree: Tree
    say: Callable[[str], None]
    notes: list[str] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)  # The project's own packages, to import from.

    def pythons(self) -> tuple[Path, Path]:
        request = self.request
        if request.airflow2_python and request.airflow3_python:
            return request.airflow2_python, request.airflow3_python
        on_2 = self._declared(self.old_tree)
        # The copy that we migrated says nothing that the original does not.
        on_3 = dependencies.for_airflow_3(self._declared(self.new_tree) if request.before else on_2)
        on_2 = on_2.overridden_by(declarations.read(request.airflow2_requirements))
        on_3 = on_3.overridden_by(declarations.read(request.airflow3_requirements))
        self._note_sources(on_2)
        providers = imported_providers(self.new_tree)
        old = None
        if not request.airflow2_python:
            # An old import path does not name its provider. The migrated code does.
            old = self._airflow_2(on_2, imported_providers(self.old_tree) | (providers - {STANDARD_PROVIDER}))
        target = str(request.settings.target)
        new = request.airflow3_python or (
            self._build(dependencies.recipe_on_3(target, on_3, providers, old), on_3).python
        )
        return request.airflow2_python or (old.python if old else new), new

    def _declared(self, tree: Tree) -> Declared:
        found = Declared()
        try:
            found = declarations.find(tree) if self.request.project_requirements else found
        except VerifyError as error:
            message = str(error).replace(f"{tree.root}/", "")
            raise VerifyError(
                f"{message}; --no-project-requirements leaves the project's files out"
            ) from error
        found.python = found.python or python_for_syntax(tree)
        return found.overridden_by(declarations.read(self.request.requirements))

    def _note_sources(self, declared: Declared) -> None:
        root = self.old_tree.root
        if names := [
            str(each.relative_to(root) if each.is_relative_to(root) else each) for each in declared.files
        ]:
            self.notes.append(f"Requirements are from {', '.join(dict.fromkeys(names))}.")
        for folder in declared.folders:
            for own in (each for each in (root, self.request.root) if folder.is_relative_to(each)):
                self.folders += (folder.relative_to(own), folder.relative_to(own) / "src")

    def _airflow_2(self, declared: Declared, providers: set[str]) -> Environment:
        in_deployment = (
            deployment.airflow_pins(self.old_tree.root) if self.request.project_requirements else []
        )
        pins = [each for each in (*dependencies.airflow_pins(declared), *in_deployment) if each]
        if not (release := dependencies.old_release(pins)):
            self.notes.append(
                f"The project pins Airflow {pins[0]}, which is no release from {next(iter(known_releases()))}"
                f" to {NEWEST_2}, so {NEWEST_2} stands for it. --airflow2-python takes your own."
            )
        elif release != NEWEST_2:
            try:
                return self._build(dependencies.recipe_on_2(release, declared, providers), declared)
            except VerifyError as error:
                self.say(str(error))
                self.notes.append(f"Airflow {release} could not be installed, so {NEWEST_2} stands for it.")
        return self._build(dependencies.recipe_on_2(NEWEST_2, declared, providers), declared)

    def _build(self, recipe: Recipe, declared: Declared) -> Environment:
        environment = build(recipe, self.say)
        self.notes += dependencies.remarks(recipe, declared, environment)
        return environment


def python_for_syntax(tree: Tree) -> str:
    """The Pythons that parse the deployed files, as a specifier, or "" if ours does.

    A version that Airflow 2 cannot run on does not count: `except A, e:` is 3.14, but more often Python 2.
    """
    supported = known_releases()[NEWEST_2]
    needed = [f"3.{minor}" for _, minor in sorted(_needed_pythons(tree))]
    return next((f">={each}" for each in reversed(needed) if each in supported), "")


def _needed_pythons(tree: Tree) -> Iterator[tuple[int, int]]:
    files = (str(parent / name) for parent, _, names in tree.walk_deployed() for name in names)
    for path in (each for each in files if each.endswith(".py")):
        with suppress(FileError, ValueError, RecursionError, MemoryError):  # Airflow reports it on loading.
            if needed := needed_python(with_unix_newlines(decode(path, read_bytes(path)).text)):
                yield needed

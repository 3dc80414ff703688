"""Which files a file or a function is run for, by the project's imports and references."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from codemods.core.spans import Symbol
from codemods.facts.file import FileFacts
from codemods.model.project import Project
from codemods.read.python.locate import OUTSIDE

_PACKAGE = "__init__.py"


class Importers:
    """A symbol with no key stands for all that importing its file runs."""

    def __init__(self, project: Project) -> None:
        self._files, self._symbols = project.files, project.symbols
        self._importers: dict[str, set[Symbol]] = defaultdict(set)
        self._imported: dict[str, set[str]] = defaultdict(set)
        self._behind: dict[Symbol, frozenset[str]] = {}
        self._leading_to = cache(self._one_step_up)
        find, modules_run = project.locator.find, cache(_modules_run)
        for path, file in project.files.items():
            runs = {
                (scope, found[0], dotted.lstrip(".").count(".") - found[1].count(".") - bool(found[1]))
                for scope, dotted in _imports(file)
                if (found := find(path, dotted))
            }
            for scope, module, depth in runs:
                importer = self.running(Symbol(path, scope)) if scope else Symbol(path, "")
                for each in modules_run(module, depth):
                    self._importers[each].add(importer)
                    self._imported[path].add(each)

    def running(self, symbol: Symbol) -> Symbol:
        """The function whose call runs a definition's code, or else its module."""
        while (definition := self._symbols.definition(symbol)) and symbol.key:
            if definition.kind in ("function", "lambda"):
                return symbol
            symbol = Symbol(symbol.path, definition.parent)
        return Symbol(symbol.path, "")

    def is_imported(self, path: str) -> bool:
        return path in self._importers

    def files_behind(self, symbol: Symbol) -> frozenset[str]:
        """Its own file, and each other that leads to it."""
        if symbol not in self._behind:
            seen, pending = {symbol}, [symbol]
            for each in pending:
                if new := self._leading_to(each) - seen:
                    pending += new
                    seen |= new
            self._behind[symbol] = frozenset(path for path, _ in seen)
        return self._behind[symbol]

    def _one_step_up(self, symbol: Symbol) -> set[Symbol]:
        """The code whose users use it too."""
        path, file = symbol.path, self._files.get(symbol.path)
        if symbol.key:
            users = (self._as_user(each, symbol) for each in self._symbols.referrers(symbol))
            return {*users, *self._looking_up([symbol])}
        if path in self._importers or not file or _makes_dags(file):
            return self._importers.get(path, set())
        return self._looking_up(Symbol(path, key) for key in file.definitions)

    def _as_user(self, referrer: Symbol, used: Symbol) -> Symbol:
        """Its whole module, if importing that makes the call, or if nothing else can lead to it."""
        path, definition = referrer.path, self._symbols.definition(referrer)
        if path not in self._importers and _makes_dags(self._files[path]):
            return Symbol(path, "")
        calls = definition.calls if definition and definition.kind == "variable" else ()
        return (
            Symbol(path, "") if any(self._symbols.resolve(path, each) == used for each in calls) else referrer
        )

    def _looking_up(self, symbols: Iterable[Symbol]) -> set[Symbol]:
        """The code and the YAML files that ask for one of these by name."""
        found = (each for symbol in symbols for each in self._symbols.reflectors(symbol, from_anywhere=False))
        return set(map(self.running, found))

    def imported_by(self, paths: Iterable[str]) -> set[str]:
        """These files, and each that they lead to by imports."""
        found = set(pending := list(paths))
        for path in pending:
            pending += (new := self._imported.get(path, set()) - found)
            found |= new
        return found


def _makes_dags(file: FileFacts) -> bool:
    return bool(file.traces and file.traces[0].dags) and file.traces[0].orphan_of is None


def _modules_run(path: str, depth: int) -> list[str]:
    """A module, and the `__init__.py` of each of the packages on the way to it."""
    modules, folder = [path], path.removesuffix(os.sep + _PACKAGE)
    for _ in range(depth):
        folder = os.path.dirname(folder)
        modules.append(os.path.join(folder, _PACKAGE))
    return modules


def _imports(file: FileFacts) -> Iterator[tuple[str, str]]:
    """The scope and the dotted path of each import that may lead into the project."""
    for each in file.imports:
        if each.guard != "typing" and each.target.partition(".")[0] not in OUTSIDE:
            yield each.scope, each.target
    if file.problem and "" in file.definitions:
        yield from (("", mention.removeprefix("@")) for mention in file.definitions[""].mentions)

"""Which files a file or a function is run for, by the project's imports and references."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

from codemods.core.spans import Symbol
from codemods.facts.file import FileFacts
from codemods.model.project import Project
from codemods.read.python.locate import OUTSIDE

_PACKAGE = "__init__.py"


class Importers:
    """A symbol with no key stands for all that importing its file runs."""

    def __init__(self, project: Project) -> None:
        self._files, self._symbols = project.files, project.symbols
        self._locator = project.locator
        self._importers: dict[str, set[Symbol]] = defaultdict(set)
        self._imported: dict[str, set[str]] = defaultdict(set)
        self._behind: dict[Symbol, frozenset[str]] = {}
        modules: dict[tuple[str, str], list[str]] = {}
        for path, file in project.files.items():
            folder = os.path.dirname(path)
            for scope, dotted in _imports(file):
                if (folder, dotted) not in modules:
                    modules[folder, dotted] = list(self._modules_run(path, dotted))
                importer = self.running(Symbol(path, scope))
                for module in modules[folder, dotted]:
                    self._importers[module].add(importer)
                    self._imported[path].add(module)

    def _modules_run(self, importer: str, dotted: str) -> Iterator[str]:
        """A module, and the `__init__.py` of each package on the way to it."""
        if found := self._locator.find(importer, dotted):
            path, rest = found
            yield path
            path = path.removesuffix(os.sep + _PACKAGE)
            for _ in range(dotted.lstrip(".").count(".") - (rest.count(".") + 1 if rest else 0)):
                path = os.path.dirname(path)
                yield os.path.join(path, _PACKAGE)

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
            files, seen, pending = set[str](), {symbol}, [symbol]
            for each in pending:
                if each in self._behind:
                    files |= self._behind[each]
                    continue
                paths, further = self._leading_to(each)
                files.update(paths)
                pending += (new := further - seen)
                seen |= new
            self._behind[symbol] = frozenset(files)
        return self._behind[symbol]

    def _leading_to(self, symbol: Symbol) -> tuple[Iterable[str], set[Symbol]]:
        """The files that use it, and the code whose users use it too."""
        symbols, path = self._symbols, symbol.path
        if not symbol.key:
            if path in self._importers or path not in self._files or self._files[path].traces:
                return [path], self._importers.get(path, set())
            return [path], self._looking_up(Symbol(path, key) for key in self._files[path].definitions)
        above = symbols.above(symbol)
        on_import = {Symbol(each.path, "") for each in above if self._runs_on_import(each, above)}
        return (each.path for each in above), on_import | self._looking_up(above)

    def _runs_on_import(self, symbol: Symbol, called: frozenset[Symbol]) -> bool:
        definition = self._symbols.definition(symbol)
        if definition and definition.kind == "variable":
            return any(self._symbols.resolve(symbol.path, call) in called for call in definition.calls)
        return not symbol.key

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


def _imports(file: FileFacts) -> Iterator[tuple[str, str]]:
    """The scope and the dotted path of each import that may lead into the project."""
    for each in file.imports:
        if each.guard != "typing" and each.target.partition(".")[0] not in OUTSIDE:
            yield each.scope, each.target
    if file.problem and "" in file.definitions:
        yield from (("", mention.removeprefix("@")) for mention in file.definitions[""].mentions)

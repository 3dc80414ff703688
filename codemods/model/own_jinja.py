"""Which variables the project's own Jinja gives to a template, where Airflow's gives the context."""

import os
from collections import defaultdict
from collections.abc import Mapping, Set

from codemods.core.spans import Site, Symbol
from codemods.facts.file import FileFacts
from codemods.model.graph import TaskNode
from codemods.model.symbols import Symbols


class OwnJinja:
    def __init__(
        self, files: Mapping[str, FileFacts], symbols: Symbols, tasks: list[TaskNode], followed: Set[Symbol]
    ) -> None:
        self._symbols, self._followed = symbols, followed
        self._by_code: dict[Symbol, set[str]] = defaultdict(set)  # what each definition leads to being given
        self._by_file_name: dict[str, set[str]] = defaultdict(set)
        self._by_site: dict[Site, set[str]] = defaultdict(set)
        for path, file in files.items():
            for supply in (each for each in file.supplies if each.renders and not file.is_test):
                for symbol in symbols.above(Symbol(path, supply.scope)):
                    self._by_code[symbol].update(supply.keys)
        for symbol, keys in self._by_code.items():
            file = files[symbol.path]
            for name in file.strings.file_names:
                self._by_file_name[name] |= keys
            for site in (site for trace in file.traces for site in trace.self_rendered):
                self._by_site[site] |= keys
        for task in tasks:
            if task.fact.subclass and task.fact.subclass in self._by_code:
                for site in task.fact.unrendered:
                    self._by_site[site] |= self._by_code[task.fact.subclass]

    def keys(self, site: Site, scope: str) -> set[str]:
        """With "**" for any. For a string, `scope` is the key of the definition that holds it."""
        if not self._by_code:
            return set()
        if not site.path.endswith(".py"):
            return self._by_file_name.get(os.path.basename(site.path), set())
        variable = "" if scope else self._symbols.variable_at(site.path, site.span.line)
        holders = (
            self._symbols.referrers(Symbol(site.path, variable)) if variable else {Symbol(site.path, scope)}
        )
        later = (each for each in holders - self._followed if self._is_function(each))
        return self._by_site.get(site, set()).union(*(self._by_code.get(each, ()) for each in later))

    def _is_function(self, symbol: Symbol) -> bool:
        definition = self._symbols.definition(symbol)
        return definition is not None and definition.kind in ("function", "lambda")

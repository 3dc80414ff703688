"""A project's DAGs, each counted once, and those that each finding or unreadable file holds up."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from msgspec.structs import replace

from codemods.airflow.moves import lookup
from codemods.core.findings import Finding, Problem
from codemods.core.grouping import grouped
from codemods.core.spans import Site, Span, Symbol
from codemods.engine.importers import Importers
from codemods.facts.deployment import DEFAULTS
from codemods.files.discover import Tree, excluding
from codemods.files.lines import source_text
from codemods.model.graph import DagNode
from codemods.model.project import Project

DagKey = tuple[str, str]  # its name and its file
Dags = frozenset[DagKey]

_NONE: Dags = frozenset()
_MAKES_A_DAG = re.compile(r"\bDAG\s*\(|^\s*@(?:\w+\.)*dag\b", re.MULTILINE)


class Reach:
    def __init__(self, tree: Tree, project: Project) -> None:
        self._project, self.importers = project, Importers(project)
        self.included = excluding(replace(tree, named=frozenset(tree.files)), project.settings.exclude).named
        self.nodes: dict[DagKey, DagNode] = {}
        self._own: dict[str, set[DagKey]] = defaultdict(set)  # the DAGs that each file makes or adds to
        self._using: dict[Symbol, Dags] = {}
        self._count_traced()
        for key in (*self._described(), *self._unreadable()):
            self._own[key[1]].add(key)
        self.dags = frozenset(key for keys in self._own.values() for key in keys if key[1] in self.included)
        self._by_name = grouped(self.dags, lambda key: key[0])

    def _count_traced(self) -> None:
        dags = [dag for dag in self._project.dags if not self._project.files[dag.file].is_test]
        called = {dag.fact.site for dag in dags if dag.trace.orphan_of is None}
        dags = [dag for dag in dags if dag.trace.orphan_of is None or self._may_be_built(dag, called)]
        # A file that imports another's DAG has it in its trace too.
        for dag in sorted(dags, key=lambda dag: dag.file != dag.fact.entry.path):
            key = (dag.name, dag.fact.entry.path)
            if dag.file == key[1] or key not in self.nodes:
                key = (dag.name, dag.file)
                self.nodes.setdefault(key, dag)
            if dag.file == key[1] or len(dag.tasks) > len(self.nodes[key].tasks):
                self._own[dag.file].add(key)

    def _may_be_built(self, dag: DagNode, called: Set[Site]) -> bool:
        """For the DAG of a function that no trace called: whether some import may lead to that function."""
        symbols = self._project.symbols
        above = () if dag.fact.site in called else symbols.above(Symbol(dag.file, dag.trace.orphan_of or ""))
        kinds = (definition.kind for each in above if (definition := symbols.definition(each)))
        return not {"module", "variable"}.isdisjoint(kinds) or any(map(symbols.reflectors, above))

    def _described(self) -> Iterator[DagKey]:
        """In dag-factory's YAML."""
        for path, file in self._project.sites.files.items():
            if file.dags and self._project.usage.has_dag_factory:
                yield from ((dag.name, path) for dag in file.dags if dag.name != DEFAULTS)

    def _unreadable(self) -> Iterator[DagKey]:
        """Those that make a DAG by the look of them, or that may have a factory of the project make one."""
        for path, text in self._unread.items():
            is_loaded = "airflow" in text.lower() and "dag" in text.lower()  # by Airflow's safe mode
            is_called_for = not self.importers.is_imported(path)
            if _MAKES_A_DAG.search(text) or (is_loaded and is_called_for and self._imports_airflow(path)):
                yield os.path.basename(path), path

    @cached_property
    def _unread(self) -> dict[str, str]:
        return {path: source_text(path) for path, file in self._project.files.items() if file.problem}

    def _imports_airflow(self, path: str) -> bool:
        """Through another file of the project."""
        files = map(self._project.files.get, self.importers.imported_by([path]))
        return any(each.target.startswith("airflow") for file in files if file for each in file.imports)

    def is_beside_the_point(self, problem: Problem) -> bool:
        """Whether it is about a file that does not parse, has nothing of Airflow and serves no DAG."""
        if not problem.cause.startswith(("cannot parse", "cannot decode")):
            return False
        with open(problem.path, "rb") as file:
            has_airflow = b"airflow" in file.read().replace(b"\0", b"").lower()
        return not (has_airflow or self._imports_airflow(problem.path) or self.of_file(problem.path))

    def of_file(self, path: str) -> Dags:
        """The DAGs whose import runs it, or whose tasks import or render it."""
        file = self._project.files.get(path)
        if file and file.templates and not path.endswith(".py") and path not in self._own:
            users = self._project.usage.of_template(Site(path, file.templates[0].span), "")
            return self._keys(users.possible_dags)
        return self._of_code(Symbol(path, ""))

    def of_problem(self, problem: Problem) -> Dags:
        return self.dags if problem.path == self._project.root else self.of_file(problem.path)

    def of_finding(self, finding: Finding) -> Dags:
        """The DAGs that its rule names, or else those that lead to its code."""
        if finding.parts:
            return _NONE.union(*map(self.of_finding, finding.parts))
        dags = self._failing_to_import(finding) or self._named_by(finding) or self._around(finding)
        for path in {edit.path for edit in finding.edits} - {finding.path}:
            dags |= self.dags.intersection(self._own.get(path, ()))
        return dags

    def _failing_to_import(self, finding: Finding) -> Dags:
        """For a use of a name that is gone. Its import fails, whether or not that use is ever run."""
        path, at = finding.path, _start(finding)
        for each in self._project.files[path].imports if finding.severity == "breaks" else ():
            move = not each.guard and lookup(each.target, self._project.target)
            if move and move.status == "fails" and not move.new and any(use.holds(at) for use in each.uses):
                return self._of_code(self.importers.running(Symbol(path, each.scope)))
        return _NONE

    def _named_by(self, finding: Finding) -> Dags:
        found: set[DagKey] = set()
        for name in finding.dags:
            namesakes = self._by_name.get(name, [])
            near = self.of_file(finding.path).intersection(namesakes) if len(namesakes) > 1 else None
            found.update(near or namesakes)
        if found and finding.severity == "breaks" and (symbol := self._function_of(finding)).key:
            # If it fails for every DAG that is seen to run it, it does for those that only may.
            users = self._project.usage.of_code(symbol)
            found |= self._keys(users.suspects) if users.dag_names == finding.dags else _NONE
        return frozenset(found)

    def _around(self, finding: Finding) -> Dags:
        if not finding.path.endswith(".py"):
            is_for_the_site = finding.is_discreet and finding.path not in self._own
            return _NONE if is_for_the_site else self.of_file(finding.path)
        return self._of_code(self._function_of(finding))

    def _function_of(self, finding: Finding) -> Symbol:
        """Or the module, if importing the file runs the code, or if that makes no difference."""
        path, symbols = finding.path, self._project.symbols
        if not path.endswith(".py") or (path in self._own and not self.importers.is_imported(path)):
            return Symbol(path, "")
        return self.importers.running(symbols.around(Site(path, _start(finding))))

    def _of_code(self, symbol: Symbol) -> Dags:
        if symbol not in self._using:
            files = self.importers.files_behind(symbol)
            own = (key for path in files if path in self._own for key in self._own[path])
            self._using[symbol] = self.dags.intersection(own)
        return self._using[symbol]

    def _keys(self, dags: Iterable[DagNode]) -> Dags:
        return self.dags.intersection(
            (dag.name, file) for dag in dags for file in (dag.file, dag.fact.entry.path)
        )


def _start(finding: Finding) -> Span:
    return Span(finding.line, finding.column - 1, finding.line, finding.column - 1)

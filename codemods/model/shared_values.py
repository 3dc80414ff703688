"""Finding the entries of dicts that other code reads too, so that no rule edits them."""

from collections.abc import Iterator, Mapping, Set

from msgspec.structs import force_setattr

from codemods.core.spans import Symbol
from codemods.facts.file import FileFacts
from codemods.facts.pipeline import Keyed, Written
from codemods.model.graph import DagNode, TaskNode
from codemods.model.symbols import Symbols


class SharedValues:
    """A trace pins what it sees read. This adds what other traces, tasks and tests read."""

    def __init__(self, files: Mapping[str, FileFacts], symbols: Symbols, followed: Set[Symbol]) -> None:
        """`followed` holds the functions that a trace has run."""
        self._files, self._symbols, self._followed = files, symbols, followed
        traces = (trace for file in files.values() for trace in file.traces)
        self._read = {site for trace in traces for site in trace.read_entries}
        self._keys: dict[Symbol, set[str]] = {}

    def pin(self, dags: list[DagNode], tasks: list[TaskNode]) -> None:
        built = {task.route[0] for task in tasks if task.fact.placement.variable}
        built.update(dag.fact.entry for dag in dags)
        self._built = {(site.path, site.span.line) for site in built}
        for written in _entries_of_dicts(dags, tasks):
            keys = self._keys_read(Symbol(written.path, written.variable)) if written.variable else ()
            if written.site in self._read or written.outer_key in keys or "**" in keys:
                force_setattr(written, "pinned", True)

    def _keys_read(self, variable: Symbol) -> set[str]:
        """The keys that untraced code reads of a module's variable, with "**" for any."""
        if variable not in self._keys:
            self._keys[variable] = keys = {"**"} if self._symbols.is_tested(variable) else set()
            for reader in self._symbols.referrers(variable):
                path, definition = reader.path, self._symbols.definition(reader)
                if not definition or reader in self._followed or definition.kind in ("module", "class"):
                    continue
                if definition.kind == "variable":
                    keys |= set() if (path, definition.span.line) in self._built else self._keys_read(reader)
                    continue
                for mention in definition.mentions:
                    if self._symbols.resolve(path, mention) == variable:
                        keys.update(definition.keyed.get(mention, ["**"]))
        return self._keys[variable]


def _entries_of_dicts(dags: list[DagNode], tasks: list[TaskNode]) -> Iterator[Written]:
    defaults = {id(task.defaults): task.defaults for task in tasks}.values()
    tables: list[Keyed] = [*defaults, *(task.fact.arguments for task in tasks)]
    tables += (table for dag in dags for table in (dag.fact.arguments, dag.default_args))
    for table in tables:
        yield from (
            given.written for given in table.entries.values() if given.written and given.written.outer_key
        )

"""The one owner of a file's imports: what each needed name is called, and which names come and go."""

from collections.abc import Collection
from typing import NamedTuple

from codemods.airflow.moves import canonical, home
from codemods.core.edits import MoveImport, Use
from codemods.core.spans import Span
from codemods.facts.syntax import Import
from codemods.rewrite.job import ScopeNames

_IMPORTED_WHOLE = ("pendulum",)


class Wanted(NamedTuple):
    """A name to import, beside the import `near`."""

    dotted: str
    local: str
    near: Import | None
    takes_over: bool = True  # from `near`, comments included


class ImportPlan:
    def __init__(
        self,
        imports: tuple[Import, ...],
        scopes: tuple[ScopeNames, ...],
        moves: list[MoveImport],
        target: str,
    ) -> None:
        self.imports = imports
        self._scopes = scopes
        self._target = target
        self._moves = {move.index: move for move in moves}
        self._reused: set[int] = set()
        self._added: dict[Wanted, None] = {}

    def _final(self, index: int) -> tuple[str | None, str]:
        """What an import stands for after the moves, and under which name."""
        move, each = self._moves.get(index), self.imports[index]
        return (move.dotted, move.local or each.local) if move else (each.bound, each.local)

    def name_for(self, use: Use, at: Span) -> str:
        """The code that names something at a place, by an import that is there or will be."""
        replaced = None if use.replacing is None else self.imports[use.replacing]
        dotted = use.dotted if replaced else home(use.dotted, self._target)
        holding = [scope for scope in self._scopes if scope.span.holds(at)]
        around = [scope for scope in reversed(holding) if not scope.is_class or scope is holding[-1]]
        for index, each in enumerate(self.imports):
            path, local = self._final(index)
            if path is None:
                continue
            # A moved name must come from its new home. For anything else, any path to it will do.
            is_same = path == dotted or (not replaced and canonical(path) == canonical(dotted))
            is_its_module = not dotted.startswith("airflow") and dotted.startswith(f"{path}.")
            if (is_same or is_its_module) and self._is_visible(each, local, at, around, replaced):
                self._reused.add(index)
                return local if is_same else local + dotted[len(path) :]
        package, _, rest = dotted.partition(".")
        dotted, attribute = (package, f".{rest}") if package in _IMPORTED_WHOLE else (dotted, "")
        near = replaced or self._neighbour(dotted, at, around)
        local = name = dotted.rpartition(".")[2]
        while not self._is_free(local, dotted, around, near.scope if near else ""):
            prefixed = package.title() + name if name[0].isupper() else f"{package}_{name}"
            local = prefixed if local == name else f"{local}_"
        self._added[Wanted(dotted, local, near, takes_over=replaced is not None)] = None
        return local + attribute

    def _is_visible(
        self, each: Import, local: str, at: Span, around: list[ScopeNames], replaced: Import | None
    ) -> bool:
        if not each.sole or (each.guard and not (replaced and replaced.run == each.run)):
            return False
        for scope in around:
            if scope.key == each.scope:
                return each.statement < at or (scope is not around[0] and not around[0].is_class)
            if local in scope.names or (replaced and scope.key == replaced.scope):
                return False
        return False

    def _is_free(self, local: str, dotted: str, around: list[ScopeNames], importing_scope: str) -> bool:
        """Whether importing `dotted` as `local` would hide nothing else, and be hidden by nothing."""
        planned = [*((each.dotted, each.local) for each in self._added), *map(self._final, self._moves)]
        if any(name == local and path not in (None, dotted) for path, name in planned):
            return False
        is_outside = False
        for scope in around:
            binders = [
                i for i, each in enumerate(self.imports) if (each.scope, each.local) == (scope.key, local)
            ]
            meanings = {canonical(path) for path, name in map(self._final, binders) if path and name == local}
            only_imported = binders and (is_outside or all(self.imports[index].sole for index in binders))
            if local in scope.names and not (only_imported and meanings <= {canonical(dotted)}):
                return False
            is_outside |= scope.key == importing_scope
        return True

    def _neighbour(self, dotted: str, at: Span, around: list[ScopeNames]) -> Import | None:
        """An import of the same package in the nearest scope that has one, else any at module level."""
        package = dotted.partition(".")[0]
        earlier = [each for each in self.imports if not each.guard and each.statement < at]
        for scope in around:
            for each in earlier:
                if each.scope == scope.key and each.target.partition(".")[0] == package:
                    return each
        return next((each for each in earlier if not each.scope), None)

    def changes(self, alive: Collection[Span], exported: Collection[int]) -> tuple[set[int], list[Wanted]]:
        """The imports that go from where they are, and the names that come, given the uses that remain."""
        gone, wanted = set(), []
        for index, each in enumerate(self.imports):
            path, local = self._final(index)
            needed = each.quoted or index in exported or index in self._reused
            is_orphaned = each.uses and not any(use in alive for use in each.uses)
            if is_orphaned and not needed and local == each.local:
                if each.form != "star":
                    gone.add(index)
            elif index in self._moves:
                gone.add(index)
                wanted += [Wanted(path, local, each)] if path else []
        kept = (each for index, each in enumerate(self.imports) if index not in gone)
        staying = {(each.target, each.local, each.run) for each in kept}
        unique: dict[tuple[str, str, int], Wanted] = {}
        for each_wanted in (*wanted, *self._added):
            key = (each_wanted.dotted, each_wanted.local, each_wanted.near.run if each_wanted.near else 0)
            if key not in staying:
                unique.setdefault(key, each_wanted)
        return gone, list(unique.values())

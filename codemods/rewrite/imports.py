"""The one owner of a file's imports: what each needed name is called, and which names come and go."""

from collections.abc import Collection
from typing import NamedTuple

from codemods.data.moves import canonical, home
from codemods.facts.syntax import Definition, Import, Span
from codemods.rewrite.edits import MoveImport, Use

_IMPORTED_WHOLE = ("pendulum",)


class Wanted(NamedTuple):
    """A name to import. `near` is the import whose place it takes, or that it joins."""

    dotted: str
    local: str
    near: Import | None


class ImportPlan:
    def __init__(
        self,
        imports: tuple[Import, ...],
        scopes: tuple[Definition, ...],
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
        exact = use.replacing is not None
        dotted = use.dotted if exact else home(use.dotted, self._target)
        around = [scope for scope in self._scopes if scope.span.holds(at)]
        around = [scope for scope in reversed(around) if scope.kind != "class" or scope is around[-1]]
        replaced = self.imports[use.replacing] if use.replacing is not None else None
        for index, each in enumerate(self.imports):
            path, local = self._final(index)
            if path and self._is_visible(each, local, at, around, replaced):
                same = path == dotted or (not exact and canonical(path) == canonical(dotted))
                if same or (not dotted.startswith("airflow") and dotted.startswith(path + ".")):
                    self._reused.add(index)
                    return local if same else local + dotted[len(path) :]
        attribute = ""
        if dotted.partition(".")[0] in _IMPORTED_WHOLE:
            dotted, attribute = dotted.partition(".")[0], dotted[dotted.index(".") :]
        local = name = dotted.rpartition(".")[2]
        while not self._is_free(local, dotted, around):
            prefix = dotted.partition(".")[0]
            local = (
                f"{local}_"
                if local != name
                else prefix.title() + name
                if name[0].isupper()
                else f"{prefix}_{name}"
            )
        self._added[Wanted(dotted, local, replaced or self._neighbour(dotted, at, around))] = None
        return local + attribute

    def _is_visible(
        self, each: Import, local: str, at: Span, around: list[Definition], replaced: Import | None
    ) -> bool:
        if not each.sole or (each.guard and not (replaced and replaced.run == each.run)):
            return False
        for scope in around:
            if scope.key == each.scope:
                return each.statement < at or (scope is not around[0] and around[0].kind != "class")
            if local in scope.names or (replaced and scope.key == replaced.scope):
                return False
        return False

    def _is_free(self, local: str, dotted: str, around: list[Definition]) -> bool:
        taken = [(wanted.dotted, wanted.local) for wanted in self._added] + list(
            map(self._final, self._moves)
        )
        if any(name == local and path not in (None, dotted) for path, name in taken):
            return False
        for scope in around:
            if local in scope.names:
                binders = [
                    i for i, each in enumerate(self.imports) if (each.scope, each.local) == (scope.key, local)
                ]
                if not binders or not all(self.imports[i].sole for i in binders):
                    return False
                if any(
                    self._final(i)[1] == local and self._final(i)[0] not in (None, dotted) for i in binders
                ):
                    return False
        return True

    def _neighbour(self, dotted: str, at: Span, around: list[Definition]) -> Import | None:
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
            if (
                each.uses
                and not needed
                and local == each.local
                and not any(use in alive for use in each.uses)
            ):
                if each.form != "star":
                    gone.add(index)
            elif index in self._moves:
                gone.add(index)
                wanted += [Wanted(path, local, each)] if path else []
        staying = {
            (each.target, each.local, each.run)
            for index, each in enumerate(self.imports)
            if index not in gone
        }
        unique: dict[tuple[str, str, int], Wanted] = {}
        for each_wanted in (*wanted, *self._added):
            key = (each_wanted.dotted, each_wanted.local, each_wanted.near.run if each_wanted.near else 0)
            if key not in staying:
                unique.setdefault(key, each_wanted)
        return gone, list(unique.values())

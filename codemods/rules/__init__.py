"""A module or package for each rule, named as it is but for hyphens, and documented by its docstring."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from codemods.core.findings import Finding
    from codemods.model.project import Project


class Rule(NamedTuple):
    name: str
    summary: str
    explanation: str
    before: str
    after: str  # "" if the rule only reports
    example_file: str  # the name of the file that those two show
    opt_in: bool
    handles: tuple[str, ...]  # removed names that it rewrites or reports, in place of the imports rule
    depends_on: tuple[str, ...]  # rules whose rewrites its own count on. If one of those fails, so does it.
    needs_evidence: bool  # its findings rest on signs of Airflow 2, which other rewrites must not erase
    find: "Callable[[Project], Iterable[Finding]]"


@cache
def names() -> tuple[str, ...]:
    modules = (module.name for module in pkgutil.iter_modules(__path__))
    return tuple(sorted(name.replace("_", "-") for name in modules if name != "shared"))


@cache
def load(name: str) -> Rule:
    module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    summary, _, explanation = (module.__doc__ or "").strip().partition("\n\n")
    before, after = (getattr(module, part, "").strip("\n") for part in ("BEFORE", "AFTER"))
    return Rule(
        name,
        summary,
        explanation,
        before,
        after,
        example_file=getattr(module, "EXAMPLE_FILE", "example.py"),
        opt_in=getattr(module, "OPT_IN", False),
        handles=tuple(getattr(module, "HANDLES", ())),
        depends_on=getattr(module, "DEPENDS_ON", ()),
        needs_evidence=getattr(module, "NEEDS_EVIDENCE", False),
        find=module.find,
    )


def selected(select: Iterable[str], extend_select: Iterable[str], ignore: Iterable[str]) -> list[Rule]:
    chosen = set(select) or {name for name in names() if not load(name).opt_in}
    return [load(name) for name in sorted(chosen.union(extend_select).difference(ignore))]

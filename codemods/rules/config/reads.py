"""The options that code reads through `conf`."""

from collections.abc import Iterator
from typing import NamedTuple

from codemods.core.edits import AddItem, Edit, Replace, literal
from codemods.core.findings import Severity
from codemods.core.spans import Site
from codemods.facts.syntax import Call, Expr
from codemods.model.project import Project

_GETTERS = (
    "get",
    "getboolean",
    "getint",
    "getfloat",
    "getlist",
    "getjson",
    "get_mandatory_value",
    "has_option",
)
_ERRORS = frozenset({"Exception", "AirflowException", "AirflowConfigException"})
# Airflow 3 has no default for these.
_OLD_DEFAULTS = {"api.base_url": "http://localhost:8080"}


class Read(NamedTuple):
    path: str
    call: Call
    parts: tuple[Expr, Expr]  # the section and the key
    getter: str
    quote: str
    handler: int  # the line of an `except` that would catch its failure, or 0

    @property
    def name(self) -> str:
        return ".".join(str(each.constant) for each in self.parts).lower()

    @property
    def site(self) -> Site:
        return Site(self.path, self.call.span)

    @property
    def severity(self) -> Severity:
        return "changes" if self.call.get("fallback") or self.getter == "has_option" else "breaks"

    def falls_back_on(self, other: "Read") -> bool:
        return self.path == other.path and self.handler + 1 == other.call.span.line > 1

    def edits(self, new: str) -> list[Edit]:
        pairs = zip(self.parts, new.split(".", 1), strict=True)
        edits: list[Edit] = [
            Replace(self.path, old.span, (literal(part, self.quote),))
            for old, part in pairs
            if old.constant != part
        ]
        if new in _OLD_DEFAULTS and self.getter == "get" and len(self.call.arguments) == 2:
            edits.append(
                AddItem(self.path, self.call.span, "fallback", (literal(_OLD_DEFAULTS[new], self.quote),))
            )
        return edits


def reads(project: Project) -> Iterator[Read]:
    for file, reference, dotted in project.references("airflow.configuration", "airflow.sdk.conf"):
        call, getter = reference.call, dotted.rpartition(".")[2]
        section, key = (call.get("section", 0), call.get("key", 1)) if call else (None, None)
        if call and section and key and section.kind == key.kind == "constant" and getter in _GETTERS:
            handlers = (
                each.span.line for each in reference.enclosures if each.span and each.catches(_ERRORS)
            )
            yield Read(file.path, call, (section, key), getter, reference.quote, next(handlers, 0))

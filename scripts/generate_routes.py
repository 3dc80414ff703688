"""Regenerate routes.tsv: the successor of each route of REST API v1, from Airflow's OpenAPI documents."""

import re
from collections.abc import Iterator
from typing import Any

from inventory import tables
from inventory.asking import ask

from codemods.airflow import TARGETS
from codemods.airflow.moves import NOTHING

DOCUMENTS = """
import pathlib, yaml
import airflow, airflow.providers.fab
folders = (*airflow.__path__, *airflow.providers.fab.__path__)
files = {path for folder in folders for path in pathlib.Path(folder).rglob("openapi/v[12]*.yaml")}
documents = [yaml.safe_load(path.read_text("utf-8")) for path in sorted(files)]
answer = json.loads(json.dumps(documents, default=str))
"""
RENAMED = {"datasets": "assets", "upstreamDatasetEvents": "upstreamAssetEvents", "health": "monitor/health"}
RENAMED |= {"~": "{}", "queuedEvent": "queuedEvents"}
RENAMED_FIELDS = {
    "execution_date": "logical_date",
    "dataset": "asset",
    "schedule_interval": "timetable_summary",
}
Routes = dict[str, tuple[str, set[str]]]


def routes(documents: list[dict[str, Any]], prefix: str) -> Routes:
    """By its shape, each route in full and the names of its fields."""
    found: Routes = {}
    for document in documents:
        base = document.get("servers", [{"url": ""}])[0]["url"]
        for path, methods in document["paths"].items():
            route = base + path
            if not prefix or route.startswith(prefix):
                shape = re.sub(r"\{[^}]*\}", "{}", re.sub(r"^.*?/v[12]/", "", route)).rstrip("/")
                found[shape] = route, set(_fields(methods, document, 2))
    return found


def _fields(node: Any, document: dict[str, Any], depth: int) -> Iterator[str]:
    """Query parameters, and properties down to those of a collection's items."""
    if isinstance(node, list):
        yield from (name for each in node for name in _fields(each, document, depth))
    elif isinstance(node, dict) and depth:
        if "$ref" in node:
            _, _, kind, name = node["$ref"].split("/")
            yield from _fields(document["components"][kind][name], document, depth)
        if node.get("in") == "query":
            yield node["name"]
        for key, child in node.items():
            if key == "properties":
                yield from child
                yield from _fields([each.get("items") for each in child.values()], document, depth - 1)
            elif not str(key).startswith(("4", "5", "example")):
                yield from _fields(child, document, depth)


def cell(shape: str, fields: set[str], target: Routes) -> str:
    """The new route, then each field that is gone, with `>` and its successor if it has one."""
    new = target.get("/".join(RENAMED.get(part, part) for part in shape.removesuffix("/setNote").split("/")))
    if new is None:
        return "fails"
    route, now = new
    gone = (
        (name, re.sub("|".join(RENAMED_FIELDS), lambda m: RENAMED_FIELDS[m[0]], name))
        for name in fields - now
    )
    return " ".join([route, *sorted(f"{old}>{name}" if name in now else old for old, name in gone)])


if __name__ == "__main__":
    old = routes(ask(TARGETS[0], DOCUMENTS), "/api/v1")
    targets = [routes(ask(target, DOCUMENTS), "") for target in TARGETS[1:]]
    rows = ([shape, NOTHING, *(cell(shape, old[shape][1], each) for each in targets)] for shape in old)
    tables.write("routes", rows)

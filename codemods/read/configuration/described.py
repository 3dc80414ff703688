"""The DAGs that a YAML file describes for dag-factory."""

from collections.abc import Iterator

import yaml
from msgspec.structs import replace

from codemods.core.positions import Positions
from codemods.facts.deployment import DEFAULTS, Argument, Described, Slot
from codemods.formats.yaml_file import Child, children, documents, is_block, lines_of, scalar, span_of

# No other value is kept, since a task may be given a secret.
_KEPT = (
    "operator",
    "decorator",
    "schedule",
    "schedule_interval",
    "timezone",
    "trigger_rule",
    "max_active_runs",
)


def read_described(file: Positions, holds_defaults: bool) -> Iterator[Described]:
    """`holds_defaults` for a defaults.yml, whose top level is as another file's `default`."""
    for document in documents(file.text)[:1]:
        tops = {DEFAULTS: Child(None, document)} if holds_defaults else children(document)
        for name, top in tops.items():
            parts = children(top.node)
            tasks = children(parts["tasks"].node) if "tasks" in parts else {}
            described = [_described(file, *each) for each in tasks.items()]
            if name == DEFAULTS or any(
                {"operator", "decorator"} & each.arguments.keys() for each in described
            ):
                defaults = _described(file, name, parts["default_args"]) if "default_args" in parts else None
                yield replace(_described(file, name, top), defaults=defaults, tasks=tuple(described))


def repeats_a_key(file: Positions) -> bool:
    """Renaming the key that counts would bring the other to light."""
    pending, seen = list(documents(file.text)), set[int]()
    for node in pending:
        if isinstance(node, yaml.MappingNode) and len({key.value for key, _ in node.value}) < len(node.value):
            return True
        pending += (each.node for each in children(node).values() if id(each.node) not in seen)
        seen.update(id(each.node) for each in children(node).values())
    return False


def _described(file: Positions, name: str, holder: Child) -> Described:
    arguments, slot = {}, None
    for keyword, child in children(holder.node).items():
        if child.key:
            key, span = span_of(child.key), span_of(child.node)
            is_alone = not file.lines[key.line - 1][: key.column].strip() and is_block(holder.node)
            lines = (
                lines_of(file, key)
                if is_alone and span.start > key.start and "&" not in file.source(span)[:1]
                else None
            )
            is_kept = keyword in _KEPT or keyword.endswith(("_sec", "_secs"))
            value = scalar(child) if is_kept else None
            if is_kept and value is None and isinstance(child.node, yaml.ScalarNode):
                value = "None"
            arguments[keyword] = Argument(value, key, span, lines)
    if is_block(holder.node) and isinstance(holder.node, yaml.MappingNode):
        # Before the tasks if they come last, as they usually do.
        last = span_of(holder.node.value[-1][0])
        lines = lines_of(file, last)
        slot = Slot(
            lines.start if file.source(last) == "tasks" else lines.end, f"{' ' * last.column}NAME: VALUE\n"
        )
    return Described(name, span_of(holder.key or holder.node), arguments, slot)

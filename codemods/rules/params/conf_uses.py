"""Every use of a run's conf in the project, with its key and the DAGs that reach it."""

from dataclasses import dataclass

from codemods.airflow.objects import RUN_NAME
from codemods.core.spans import Site, Symbol
from codemods.facts.runtime import ConfUse
from codemods.model.context import Reading
from codemods.model.project import Project
from codemods.model.usage import Users

# The uses that depend on keys which the code does not name.
WHOLE = {
    "truth": "is tested for emptiness",
    "whole": "is used as a whole",
    "write": "is written to",
    "computed": "is read by a computed key",
}


@dataclass(eq=False)
class Read:
    reading: Reading
    use: ConfUse
    users: Users
    kind: str  # the use's, but "computed" where the variable that names its key is no constant
    key: str

    @property
    def site(self) -> Site:
        return Site(self.reading.path, self.use.span)

    @property
    def function(self) -> Symbol:
        return Symbol(self.reading.path, self.reading.access.owner)


def conf_uses(project: Project) -> list[Read]:
    """In the order they are written, without those that only guard a read or log the conf."""
    context, found = project.context, []
    for reading in context.readings:
        use = reading.access.conf
        if not use or use.kind in ("guard", "logged") or project.files[reading.path].is_test:
            continue
        if any(map(RUN_NAME.fullmatch, (reading.key, *(step.name for step in reading.rest)))):
            key = context.constants.of_text(reading.path, reading.access.scope, use.key)
            kind = use.kind if key or use.kind in WHOLE else "computed"
            found.append(Read(reading, use, context.users(reading), kind, key or ""))
    return sorted(found, key=lambda read: read.site)

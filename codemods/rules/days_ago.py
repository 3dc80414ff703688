"""Replace `days_ago`, which is gone, with the same date from pendulum.

`days_ago(n)` was midnight UTC, n days back, whatever the site's time zone.
"""

from collections.abc import Iterator

from codemods.core.edits import Code, Quote, Replace, Use, call, listed, literal
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.project import Project

BEFORE = "start_date = days_ago(2)"
AFTER = 'start_date = pendulum.today("UTC").subtract(days=2)'
HANDLES = ("airflow.utils.dates.days_ago",)

_PARAMETERS = ("n", "hour", "minute", "second", "microsecond")


def find(project: Project) -> Iterator[Finding]:
    for file, reference, _ in project.references(*HANDLES):
        site, old = Site(file.path, reference.span), reference.call
        given = {name: value for i, name in enumerate(_PARAMETERS) if old and (value := old.get(name, i))}
        if not old or "n" not in given or len(given) != len(old.arguments):
            yield finding(
                site, "breaks", 'days_ago is gone. Write pendulum.today("UTC").subtract(days=n) by hand.'
            )
            continue
        days = Quote(given.pop("n").span)
        code: Code = call(Use("pendulum.today", reference.imported), (literal("UTC", reference.quote),))
        if given:
            code += (
                ".replace(",
                *listed(*((f"{name}=", Quote(value.span)) for name, value in given.items())),
                ")",
            )
        yield finding(
            site,
            "breaks",
            "days_ago is gone.",
            Replace(file.path, old.span, (*code, ".subtract(days=", days, ")")),
        )

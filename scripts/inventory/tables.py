"""Turn the advisor's answers into the rows that codemods.data.table reads."""

from collections.abc import Iterable, Iterator, Sequence

from codemods.airflow import TARGETS, table
from codemods.airflow.moves import NOTHING
from inventory.catalogue import AIRFLOW_2
from inventory.outcomes import Advisor, Outcome
from inventory.paths import STANDARD, is_airflow, is_compatibility_layer, is_provider, is_within, parent
from inventory.releases import star_bindings

# Airflow's own machinery. A module of these that is gone gets one row, rather than one for each name.
INTERNAL = (
    "airflow._shared",
    "airflow._vendor",
    "airflow.api_connexion",
    "airflow.api_fastapi",
    "airflow.api_internal",
    "airflow.cli",
    "airflow.example_dags",
    "airflow.migrations",
)


def write(name: str, rows: Iterable[Sequence[str]]) -> None:
    lines = sorted("\t".join(_without_repeats(row)) + "\n" for row in rows)
    (table.FOLDER / f"{name}.tsv").write_text("".join(lines), encoding="utf-8")
    print(f"{name}.tsv: {len(lines)} rows")


def _without_repeats(row: Sequence[str]) -> list[str]:
    pairs = zip(["", *row], row, strict=False)
    return [table.SAME_AS_LEFT if cell == left != NOTHING else cell for left, cell in pairs]


def _cell(outcome: Outcome | None) -> str:
    return NOTHING if outcome is None else " ".join(filter(None, [outcome.status, outcome.new]))


def _is_covered(advisor: Advisor, path: str) -> bool:
    """Every path of Airflow 2's core; of providers and Airflow 3, those that someone might import."""
    catalogue = advisor.catalogue
    if path in ("airflow", "airflow.providers"):
        return False
    if path in advisor.airflow_2_paths and not is_provider(path):
        return True
    if is_within(path, *INTERNAL) or is_compatibility_layer(path) or "._" in path:
        return False
    origin = catalogue.name(path).origin
    return path in catalogue.public or (
        is_provider(path) and is_provider(origin) and origin in catalogue.public
    )


def names(advisor: Advisor) -> Iterator[Sequence[str]]:
    """Path, canonical name, an outcome for each target, kind, hint; less the rows that a prefix implies."""
    catalogue = advisor.catalogue
    kept: dict[str, tuple[str, list[str]]] = {}
    for path in sorted(filter(lambda path: _is_covered(advisor, path), catalogue.reference)):
        spelling = advisor.canonical(path)
        outcomes = [_cell(advisor.outcome(path, target)) for target in TARGETS]
        prefix = next((prefix for prefix in table.prefixes(parent(path)) if prefix in kept), "")
        prefix_spelling, prefix_outcomes = kept.get(prefix, ("", [NOTHING] * len(TARGETS)))
        is_implied = outcomes == prefix_outcomes and spelling == prefix_spelling + path[len(prefix) :]
        is_internal = is_within(path, *INTERNAL)
        is_notable = path in catalogue.public and not is_internal and set(outcomes) != {NOTHING}
        is_gone_with_module = prefix_outcomes[-1] == "fails" and path not in catalogue.public and is_internal
        if (is_implied and not is_notable) or is_gone_with_module:
            continue
        kept[path] = spelling, outcomes
        kind = "module" if catalogue.name(path).is_module else "name"
        needs_hint = not {"warns", "fails"}.isdisjoint(outcomes)
        yield path, spelling, *outcomes, kind, (needs_hint and advisor.hint(path)) or NOTHING


def _home(advisor: Advisor, spelling: str, target: str) -> str:
    found = advisor.home(spelling, target)
    if found and (outcome := advisor.outcome(found, target)) and outcome.new:
        found = outcome.new
    return found if found and advisor.canonical(found) == spelling else NOTHING


def homes(advisor: Advisor) -> Iterator[Sequence[str]]:
    """Canonical name, then its home on each target, where that or a prefix's home differs."""
    catalogue = advisor.catalogue
    spellings = {advisor.canonical(path) for path in catalogue.public if _is_covered(advisor, path)}
    kept = set()
    for spelling in sorted(filter(is_airflow, spellings)):
        is_core = not is_provider(spelling) or is_within(spelling, STANDARD)
        found = [_home(advisor, spelling, target) if is_core else spelling for target in TARGETS]
        if set(found) - {spelling, NOTHING} or parent(spelling) in kept:
            kept.add(spelling)
            yield spelling, *found


def stars(advisor: Advisor) -> Iterator[Sequence[str]]:
    """Module, then what a star import of it bound in the last Airflow 2 release where it bound anything."""
    catalogue = advisor.catalogue
    bound: dict[str, list[str]] = {}
    providers = [release for releases in catalogue.providers.values() for release in releases]
    for release in [*catalogue.older_core, catalogue.installs[AIRFLOW_2], *providers]:
        for module, source in release.sources.items():
            has_moves = not is_provider(module) or (
                module in catalogue.public and advisor.outcome(module, TARGETS[-1])
            )
            if (
                has_moves
                and not is_within(module, *INTERNAL)
                and (found := star_bindings(source, release.sources))
            ):
                bound[module] = found
    return ((module, " ".join(found)) for module, found in bound.items())

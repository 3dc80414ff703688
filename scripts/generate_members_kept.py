"""Regenerate members_kept.tsv: the providers' releases for Airflow 3 that still have each lost member."""

from collections.abc import Iterator, Sequence

from inventory import pins, tables
from inventory.member_providers import Release, lineages, read_providers
from inventory.member_source import Members
from inventory.paths import PROVIDER_DISTRIBUTION
from inventory.releases import unpacked

from codemods.airflow.members import Change, all_changes


def has(members: Members, change: Change) -> bool:
    if change.member not in members or not change.parameter:
        return change.member in members
    signature = members[change.member].get("signature")
    return signature is not None and change.parameter in signature["defaults"]


def knows_airflow_3(provider: str, version: str) -> bool:
    files = (unpacked(PROVIDER_DISTRIBUTION + provider, version) / "airflow").rglob("*.py")
    return any(b"airflow.sdk" in file.read_bytes() for file in files)


def rows(provider: str, releases: list[Release], lost: list[Change]) -> Iterator[Sequence[str]]:
    having: dict[str, list[str]] = {}
    for version, release in list(zip(pins.PROVIDERS[provider].split(), releases, strict=True))[:-1]:
        kinds = dict(lineages(release, {}, {})) if knows_airflow_3(provider, version) else {}
        for change in (each for each in lost if each.owner in kinds):
            if has(kinds[change.owner].members, change):
                having.setdefault(change.key, []).append(version)
    # Each pinned release is the last of its major one.
    return ((key, each[0].partition(".")[0], each[-1]) for key, each in having.items())


if __name__ == "__main__":
    lost = [
        each for each in all_changes() if all(cell.endswith(("gone", "ignored")) for cell in each.outcomes)
    ]
    tables.write("members_kept", (row for each in read_providers().items() for row in rows(*each, lost)))

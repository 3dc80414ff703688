"""Make a release of Airflow a target, or move a target to another patch: `add_release.py 3.4.1`."""

import argparse
import subprocess
import sys
from pathlib import Path

import msgspec
from inventory.published import supported_pythons
from packaging.version import Version

from codemods.airflow import RELEASES, RELEASES_FILE, Release
from codemods.verify.environments import REQUIREMENTS
from codemods.verify.resolving import run_uv

SCRIPTS = Path(__file__).parent


def pin(target: str, release: Release) -> None:
    """Lines that were added to the `.in` file, for libraries that break this Airflow, are kept."""
    needs, pins = (REQUIREMENTS / f"{target}.{suffix}" for suffix in ("in", "txt"))
    added = needs.read_text(encoding="utf-8").splitlines(keepends=True)[1:] if needs.exists() else []
    needs.write_text("".join([f"apache-airflow=={release.version}\n", *added]), encoding="utf-8")
    oldest = max(release.pythons[0], "3.10", key=Version)  # The oldest that this tool runs on.
    plainly = ("--universal", "--no-header", "--no-annotate")
    run_uv("pip", "compile", *plainly, "--python-version", oldest, needs, "-o", pins)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", type=Version)
    version = parser.parse_args().version
    target, release = (
        f"{version.major}.{version.minor}",
        Release(str(version), supported_pythons(str(version))),
    )
    pin(target, release)
    releases = dict(sorted({**RELEASES, target: release}.items(), key=lambda item: Version(item[0])))
    RELEASES_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(releases)) + b"\n")
    # The other tables are keyed by the names that the first one settles.
    generators = dict.fromkeys([SCRIPTS / "generate_moves.py", *sorted(SCRIPTS.glob("generate_*.py"))])
    for script in (*generators, SCRIPTS / "document_rules.py"):
        subprocess.run([sys.executable, script], check=True)


if __name__ == "__main__":
    main()

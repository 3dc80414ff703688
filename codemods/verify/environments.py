"""Build and cache virtual environments that hold real Airflow.

`requirements/<version>.in` says what that Airflow needs in order to run tasks, and
`<version>.txt` pins everything: `uv pip compile --universal --python-version 3.10
--no-header --no-annotate <version>.in -o <version>.txt`.
"""

import hashlib
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs
import uv

from codemods.airflow import TARGETS
from codemods.verify.errors import VerifyError

REQUIREMENTS = Path(__file__).with_name("requirements")
SUPPORTED_PYTHONS = ">=3.10,<3.13"  # Airflow 2 stops at 3.12, and both sides should match.


def cache_folder() -> Path:
    return platformdirs.user_cache_path("airflow-codemods") / "verify"


def airflow_python(
    version: str,
    requirements: Sequence[str] = (),
    progress: Callable[[str], None] | None = None,
) -> Path:
    """Return the interpreter of an environment with this Airflow, building it on first use.

    `requirements` are lines of a requirements file. They may move any pin except those that
    Airflow needs in order to work.
    """
    if version not in TARGETS:
        raise VerifyError(f"no pinned Airflow {version}; choose from {', '.join(TARGETS)}")
    pins, needs = REQUIREMENTS / f"{version}.txt", REQUIREMENTS / f"{version}.in"
    base_python = _base_python()
    extras = sorted(set(requirements))
    recipe = [base_python, *extras, pins.read_bytes(), needs.read_bytes()]
    folder = cache_folder() / f"airflow-{version}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
    python = _interpreter(folder)
    if python.exists():
        return python

    if progress:
        added = f" and {len(extras)} more requirement(s)" if extras else ""
        progress(f"Installing Airflow {version}{added} in {folder}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Built aside and renamed, so that no process ever sees half an environment.
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix="building-") as staging:
        draft = Path(staging, "environment")
        run_uv("venv", "--no-project", "--relocatable", "--python", base_python, draft)
        install = ("pip", "install", "--python", _interpreter(draft))
        run_uv(*install, "-r", pins)
        if extras:
            extras_file = Path(staging, "requirements.txt")
            extras_file.write_text("\n".join(extras), encoding="utf-8")
            run_uv(*install, "-r", needs, "-r", extras_file)
        try:
            draft.rename(folder)
        except OSError as error:
            if not python.exists():  # Otherwise another process finished first.
                raise VerifyError(f"{folder} has lost its interpreter; delete it and try again") from error
    return python


def pinned_distributions(version: str) -> set[str]:
    lines = (REQUIREMENTS / f"{version}.txt").read_text(encoding="utf-8").splitlines()
    return {line.partition("==")[0] for line in lines}


def _base_python() -> str:
    """Our own interpreter where Airflow 2 supports it, else a range for uv to choose from."""
    if sys.version_info[:2] > (3, 12):
        return SUPPORTED_PYTHONS
    return str(Path(sys.executable).resolve())


def _interpreter(environment: Path) -> Path:
    return environment / "bin" / "python"


def run_uv(*arguments: str | Path) -> None:
    command = [uv.find_uv_bin(), "--quiet", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if result.returncode:
        raise VerifyError(f"uv could not build the Airflow environment:\n{result.stderr.strip()}")

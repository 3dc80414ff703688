"""Run the tests in a virtual environment of pinned tools, `.venv`, which is made if need be.

Arguments go to pytest. `-m "not airflow"` leaves out the tests that install and run Airflow.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"


def prepare() -> None:
    pins = ROOT / "requirements-dev.txt"
    stamp = ENVIRONMENT / "installed"
    wanted = pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    if not stamp.exists() or stamp.read_bytes() != wanted:
        venv.create(ENVIRONMENT, with_pip=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "-q", "-r", pins, "-e", ROOT], check=True)
        stamp.write_bytes(wanted)


if __name__ == "__main__":
    prepare()
    sys.exit(subprocess.run([PYTHON, "-m", "pytest", *sys.argv[1:]], cwd=ROOT, check=False).returncode)

"""What the package index says about a release of Airflow."""

import tempfile
from datetime import date
from importlib.metadata import distributions
from pathlib import Path

import msgspec
from packaging.specifiers import SpecifierSet

from codemods.verify.resolving import run_uv

PYTHON_3 = "Programming Language :: Python :: 3."


def supported_pythons(release: str) -> tuple[str, ...]:
    with tempfile.TemporaryDirectory() as folder:
        run_uv("pip", "install", "--no-deps", "--target", folder, f"apache-airflow=={release}")
        (airflow,) = distributions(path=[folder])
        classifiers = airflow.metadata.get_all("Classifier", [])
        required = SpecifierSet(airflow.metadata["Requires-Python"])
    minors = sorted(int(each.removeprefix(PYTHON_3)) for each in classifiers if each.startswith(PYTHON_3))
    return tuple(required.filter(f"3.{minor}" for minor in minors))


def upload_day(release: str) -> date:
    with tempfile.TemporaryDirectory() as folder:
        wanted, lock = Path(folder, "wanted.txt"), Path(folder, "pylock.toml")
        wanted.write_text(f"apache-airflow=={release}", encoding="utf-8")
        run_uv("pip", "compile", "--no-deps", wanted, "-o", lock)
        (package,) = msgspec.toml.decode(lock.read_bytes())["packages"]
    day: date = package["wheels"][0]["upload-time"].date()
    return day

"""Start the probe in an Airflow environment, cut off from any real site, and send it jobs."""

import contextlib
import os
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from codemods.verify.environments import cache_folder
from codemods.verify.errors import VerifyError
from codemods.verify.layout import Tree
from codemods.verify.snapshots import LoadedFile, RunOutcome

T = TypeVar("T")

PROBE = "_verify_probe"
SITE_SECONDS = 600.0  # To start a site and to hear from its callbacks. It keeps shorter limits itself.
LOAD_SECONDS = 60.0
RUN_SECONDS = 600.0
# Any of these could name a real database, secrets backend or log store, or the unmigrated code.
NEVER_INHERITED = (
    *("AIRFLOW__", "_AIRFLOW", "AIRFLOW_CONFIG", "AIRFLOW_CONN_", "AIRFLOW_VAR_"),
    *("PYTHONHOME", "PYTHONWARNINGS"),
)


class DagFile(msgspec.Struct, frozen=True, order=True):
    path: Path  # Relative to the tree's root, as is the folder.
    dags_folder: Path


class Trigger(msgspec.Struct, frozen=True):
    conf: dict[str, Any] = {}
    manual: bool = False  # Even where the DAG has a schedule. A conf implies it.


class WantedRun(msgspec.Struct, frozen=True):
    file: DagFile
    dag_id: str
    trigger: Trigger


class StandIns(msgspec.Struct, frozen=True):
    named: dict[str, str] = {}  # A module or a callable, and what that returns as JSON, or "".
    chosen: list[str] = []  # As a `LoadedFile` lists them.
    for_any_missing: bool = False
    own_modules: list[str] = []  # Those that lie in the project, and so are not missing.


class SiteNeeds(msgspec.Struct, frozen=True):
    files: list[DagFile]  # Of the DAGs that run, and of those that they trigger.
    pools: list[str]
    stand_ins: StandIns


class JobFailed(Exception):
    """The job's process hung, exited or crashed."""


class AirflowProcess:
    """One real Airflow with a throwaway home. Each job gets a fresh process and database."""

    def __init__(
        self,
        python: Path,
        variables: Mapping[str, str] | None = None,
        load_seconds: float = LOAD_SECONDS,
        run_seconds: float = RUN_SECONDS,
    ) -> None:
        """`variables` are further environment variables. Airflow starts in the background."""
        self._python = python
        self._load_seconds, self._run_seconds = load_seconds, run_seconds
        self._supplied = [
            name for name in variables or () if name.startswith(("AIRFLOW_VAR_", "AIRFLOW_CONN_"))
        ]
        self._version: str | None = None
        self._one_job_at_a_time = threading.RLock()
        self._scratch = tempfile.TemporaryDirectory(prefix="airflow-verify-", ignore_cleanup_errors=True)
        self.home = home = Path(self._scratch.name).resolve()
        self._log = home / "probe.log"
        (home / "config").mkdir()  # Every process of an Airflow can import from there.
        (home / "config" / PROBE).symlink_to(Path(__file__).with_name("probe"))
        try:
            with self._log.open("ab") as log:
                self._process = subprocess.Popen(
                    [python, "-m", PROBE, cache_folder()],
                    cwd=home,
                    env=_environment(python, home, variables or {}),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    start_new_session=True,  # It cleans up when its input closes, not on Ctrl-C.
                )
        except OSError as error:
            self._scratch.cleanup()
            raise VerifyError(f"cannot start {python}: {error.strerror}") from error

    def close(self) -> None:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        try:
            self._process.wait(timeout=15)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._process.stdout.close()
        self._scratch.cleanup()

    @property
    def version(self) -> str:
        with self._one_job_at_a_time:
            if self._version is None:
                self._version = self._read(str)
            return self._version

    def find(self, tree: Tree) -> list[DagFile]:
        """The files that this Airflow would import, going by `.airflowignore` and their content."""
        files = []
        for folder in tree.dags_folders():
            try:
                found = self.ask(
                    ".loading:find_dag_files", list[str], LOAD_SECONDS, folder=str(tree.root / folder)
                )
            except JobFailed as failure:
                raise VerifyError(f"listing {folder} on Airflow {self.version} {failure}") from failure
            paths = (Path(path).relative_to(tree.root) for path in found)
            files += [DagFile(path, folder) for path in paths if tree.selects(path, folder)]
        return list({file.path: file for file in files}.values())

    def load(self, tree: Tree, file: DagFile, conf: dict[str, Any] | None, stand_ins: StandIns) -> LoadedFile:
        place = {"location": tree.location(file.dags_folder), "file": str(tree.root / file.path)}
        try:
            job = ".snapshot:snapshot_file"
            return self.ask(job, LoadedFile, self._load_seconds, **place, conf=conf, stand_ins=stand_ins)
        except JobFailed as failure:
            # What it read is not known, and its last words may hold any of it.
            return LoadedFile(
                error=f"the file {failure}", supplied=self._supplied * ("raised" in str(failure))
            )

    def run(self, tree: Tree, runs: Sequence[WantedRun], needs: SiteNeeds) -> list[RunOutcome]:
        """Start a site, make these runs on it, and stop it. Their files share a dags folder."""
        wanted = [
            {
                "file": str(tree.root / run.file.path),
                "dag_id": run.dag_id,
                "conf": run.trigger.conf,
                "manual": run.trigger.manual or bool(run.trigger.conf),
            }
            for run in runs
        ]
        try:
            return self.ask(
                ".site:run_dags",
                list[RunOutcome],
                SITE_SECONDS + self._run_seconds * len(runs),
                location=tree.location(runs[0].file.dags_folder),
                wanted=wanted,
                files=[str(tree.root / file.path) for file in needs.files],
                pools=needs.pools,
                stand_ins=needs.stand_ins,
                seconds=self._run_seconds,
            )
        except JobFailed as failure:
            return [RunOutcome("no site", reason=f"the site {failure}")] * len(runs)

    def log_tail(self, lines: int = 20) -> str:
        """The end of what Airflow and the user's code printed during the latest job."""
        return "\n".join(self._log.read_text(errors="replace").splitlines()[-lines:])

    def ask(self, job: str, result_type: type[T], timeout: float, **arguments: Any) -> T:
        """Call `module:function` in a fresh process with an empty database."""
        assert self._process.stdin
        request = msgspec.json.encode({"job": job, "timeout": timeout, "arguments": arguments})
        with self._one_job_at_a_time:
            _ = self.version
            self._log.write_bytes(b"")
            with contextlib.suppress(BrokenPipeError):  # Reading the reply tells why.
                self._process.stdin.write(request + b"\n")
                self._process.stdin.flush()
            reply = self._read(dict[str, msgspec.Raw])
        if "failure" in reply:
            raise JobFailed(msgspec.json.decode(reply["failure"]))
        return msgspec.json.decode(reply["result"], type=result_type)

    def _read(self, reply_type: type[T]) -> T:
        assert self._process.stdout
        try:
            return msgspec.json.decode(self._process.stdout.readline(), type=reply_type)
        except msgspec.DecodeError:
            raise VerifyError(f"Airflow does not work in {self._python}:\n{self.log_tail(5)}") from None


def _environment(python: Path, home: Path, variables: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(NEVER_INHERITED)}
    return {
        **inherited,
        "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "0",  # The probe keeps the time.
        "AIRFLOW__CORE__DAGBAG_IMPORT_ERROR_TRACEBACK_DEPTH": "100",
        "AIRFLOW__CORE__FERNET_KEY": "",
        "AIRFLOW__LOGGING__LOGGING_LEVEL": "WARNING",
        **variables,
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{home / 'airflow.db'}",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # macOS otherwise ends forked processes.
        "PATH": os.pathsep.join([str(python.parent), os.environ.get("PATH", os.defpath)]),
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": str(home / "config"),
    }

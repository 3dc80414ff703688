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
    failing_task: str | None = None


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
        self._version: str | None = None
        self._one_job_at_a_time = threading.RLock()
        self._scratch = tempfile.TemporaryDirectory(prefix="airflow-verify-", ignore_cleanup_errors=True)
        home = Path(self._scratch.name).resolve()
        self._log = home / "probe.log"
        (home / "code").mkdir()
        (home / "code" / "probe").symlink_to(Path(__file__).with_name("probe"))
        try:
            with self._log.open("ab") as log:
                self._process = subprocess.Popen(
                    [python, "-m", "probe", cache_folder()],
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
                found = self._ask("find", list[str], LOAD_SECONDS, folder=str(tree.root / folder))
            except JobFailed as failure:
                raise VerifyError(f"listing {folder} on Airflow {self.version} {failure}") from failure
            paths = (Path(path).relative_to(tree.root) for path in found)
            files += [DagFile(path, folder) for path in paths if tree.selects(path, folder)]
        return list({file.path: file for file in files}.values())

    def load(self, tree: Tree, file: DagFile, conf: dict[str, Any] | None = None) -> LoadedFile:
        location, path = tree.location(file.dags_folder), str(tree.root / file.path)
        try:
            return self._ask("load", LoadedFile, self._load_seconds, location=location, file=path, conf=conf)
        except JobFailed as failure:
            return LoadedFile(error=f"the file {failure}")

    def run(self, tree: Tree, files: Sequence[DagFile], dag_id: str, trigger: Trigger) -> RunOutcome:
        """Run a DAG of the first file. The others hold the DAGs that it triggers."""
        try:
            return self._ask(
                "run",
                RunOutcome,
                self._run_seconds,
                location=tree.location(files[0].dags_folder),
                files=[str(tree.root / file.path) for file in files],
                dag_id=dag_id,
                conf=trigger.conf,
                manual=trigger.manual or bool(trigger.conf),
                failing_task=trigger.failing_task,
            )
        except JobFailed as failure:
            return RunOutcome("unfinished", reason=f"the run {failure}")

    def log_tail(self, lines: int = 20) -> str:
        """The end of what Airflow and the user's code printed during the latest job."""
        return "\n".join(self._log.read_text(errors="replace").splitlines()[-lines:])

    def _ask(self, job: str, result_type: type[T], timeout: float, **arguments: Any) -> T:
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
        "PYTHONPATH": str(home / "code"),
    }

# mypy: disable-error-code="import-not-found, import-untyped"
"""Run untrusted work in a forked process that cannot hang or outlive its caller."""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import select
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from typing import IO, Any, NoReturn

import psutil

PR_SET_CHILD_SUBREAPER = 36
POLL_SECONDS = 0.005


def adopt_orphans() -> None:
    """On Linux, inherit processes whose parent has gone, so that daemons can be found too."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def call_in_fork(work: Callable[[], dict[str, Any]], timeout: float) -> dict[str, Any]:
    """Return what `work` returns, or `{"failure": why}`."""
    with tempfile.TemporaryFile("w+") as answer:
        child = os.fork()
        if not child:
            _work_and_exit(work, answer)
        try:
            status = _wait(child, timeout)
        finally:
            _end_descendants(child)
        if status is None:
            return {"failure": f"did not finish in {timeout:g} seconds"}
        if os.WIFSIGNALED(status):
            return {"failure": f"crashed the interpreter ({signal.strsignal(os.WTERMSIG(status))})"}
        answer.seek(0)
        try:
            return dict(json.load(answer))
        except ValueError:
            return {"failure": f"exited the interpreter with status {os.WEXITSTATUS(status)}"}


def _work_and_exit(work: Callable[[], dict[str, Any]], answer: IO[str]) -> NoReturn:
    worker = os.getpid()
    try:
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        try:
            text = json.dumps(work())
        except BaseException as error:
            traceback.print_exc()
            text = json.dumps({"failure": f"raised {type(error).__name__}: {error}"})
        if os.getpid() == worker:  # The user's code may have forked.
            answer.write(text)
            answer.flush()
    finally:
        os._exit(0)


def _wait(child: int, timeout: float) -> int | None:
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        finished, status = os.waitpid(child, os.WNOHANG)
        if finished:
            return status
        # The caller sends nothing during a job, so readable input means that it has gone.
        if select.select([sys.stdin], [], [], POLL_SECONDS)[0]:
            raise SystemExit
    return None


def _end_descendants(child: int) -> None:
    descendants = psutil.Process().children(recursive=True)
    with contextlib.suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    while descendants:
        for process in descendants:
            with contextlib.suppress(psutil.Error):
                process.kill()
        if psutil.wait_procs(descendants, timeout=5)[1]:
            return  # Not ours to kill, as under sudo.
        descendants = psutil.Process().children(recursive=True)

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import invoke, read_files, write_files
from projects import FIXABLE

from codemods.engine.workers import spread


def doubled(numbers):
    if 137 in numbers:
        os.kill(os.getpid(), signal.SIGKILL)
    return [2 * number for number in numbers]


def test_an_item_that_kills_its_worker_costs_only_itself():
    results = list(spread(doubled, range(400), workers=2, on_crash=lambda number: f"{number} died"))
    assert results == [2 * number if number != 137 else "137 died" for number in range(400)]


@pytest.fixture
def projects(tmp_path):
    """Enough small repositories to be run side by side."""
    for project in "abcdef":
        write_files(tmp_path / project, {".git/HEAD": "", **{f"dag_{n}.py": FIXABLE for n in range(40)}})
    return tmp_path


def test_projects_side_by_side_give_what_they_give_in_turn(projects):
    side_by_side, in_turn = (invoke(projects, "diff", ".", "--no-cache", "--jobs", jobs) for jobs in "21")

    assert side_by_side.output == in_turn.output
    assert in_turn.stdout.count("+++ ") == 240


def started_with_workers(folder):
    process = subprocess.Popen(
        [sys.executable, "-m", "codemods", "fix", ".", "--no-cache", "--jobs", "2"],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None:
        if workers := Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            return process, [int(each) for each in workers]
    raise AssertionError("no worker was started")


needs_children = pytest.mark.skipif(
    not os.path.exists(f"/proc/self/task/{os.getpid()}/children") or sys.version_info >= (3, 14),
    reason="workers are found as the command's children, through Linux's /proc",
)


@needs_children
def test_a_project_whose_worker_is_killed_is_still_fixed(projects):
    process, workers = started_with_workers(projects)
    os.kill(workers[0], signal.SIGKILL)
    _, errors = process.communicate()

    assert (process.returncode, errors) == (0, b"")
    assert invoke(projects, "diff", ".").exit_code == 0


@needs_children
def test_an_interrupt_ends_the_workers_and_changes_nothing(projects):
    before = read_files(projects)
    process, _ = started_with_workers(projects)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate()  # which returns once the workers have closed their end too

    assert (process.returncode, errors.strip()) == (130, b"Interrupted.")
    assert read_files(projects) == before

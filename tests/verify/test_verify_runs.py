"""`verify --run` on real sites. The DAGs share one pair of sites."""

import os
import signal
import subprocess
import sys
import time

import pytest
from pairs import (
    ALL_DONE,
    CALLS,
    DAILY,
    PRINT_DATE,
    READS,
    TEARDOWN,
    dag,
    is_alive,
    messages,
    one_task,
    scheduled,
    verify_pairs,
    write_pairs,
)

pytestmark = pytest.mark.airflow

RETURNS = "task(task_id='a')(lambda dag_run=None, params=None, ds=None, run_id=None: {})()"
FAILING_WORK = 'Bash(task_id="work", bash_command="exit 1", retries=1)'
QUERY = (
    "from airflow import models, settings\ndef pools(): return settings.Session().query(models.Pool).count()"
)
CALLBACK = "def alert(context): return context['dag_run'].{}"
TRIGGERS = 'TriggerDagRunOperator(task_id="a", trigger_dag_id={!r}, {})'
PROCESSES = """
import psutil
def note():
    with open({!r}, "a") as file:
        site = [each for each in psutil.Process().parents() if "_verify_probe" in each.cmdline()][0]
        print(*(each.pid for each in site.children(recursive=True)), file=file)
"""
DEFERS = """
from airflow.models.baseoperator import BaseOperator
from airflow.triggers.temporal import TimeDeltaTrigger
class Nap(BaseOperator):
    def execute(self, context):
        self.defer(trigger=TimeDeltaTrigger(timedelta(seconds=1)), method_name="wake")
    def wake(self, context, event=None):
        return "awake"
"""
RUNS = {
    "value": (dag(RETURNS.format("ds")), dag(RETURNS.format("ds[:7]"))),
    "state": (one_task(), one_task(command="false")),
    "equal": [
        dag(RETURNS.format("(dag_run.conf, ds, {1, 2}, run_id, time.time(), datetime.now().isoformat())"))
    ]
    * 2,
    "hidden_failure": [
        dag(body.replace('Empty(task_id="work")', FAILING_WORK)) for body in (ALL_DONE, TEARDOWN)
    ],
    "refused": (
        dag(READS.format("dag_run.conf['absent']")),
        dag(READS.format("params['absent']"), 'schedule=None, params={"absent": Param()}'),
    ),
    "database": [dag(CALLS.format("pools"), top=QUERY)] * 2,
    "dag_callback": [
        dag(arguments="schedule=None, on_success_callback=alert", top=CALLBACK.format("get_task_instances()"))
    ]
    * 2,
    "good_callback": [
        dag(arguments="schedule=None, on_success_callback=alert", top=CALLBACK.format("run_id"))
    ]
    * 2,
    "manual_interval": (
        scheduled('"@daily"', body='Bash(task_id="a", bash_command="true {{ data_interval_start }}")'),
        scheduled(DAILY, body='Bash(task_id="a", bash_command="true {{ data_interval_start }}")'),
    ),
    "deferred": [dag('Nap(task_id="a", pool="naps")', top=DEFERS)] * 2,
    "unreached": [dag('Bash(task_id="a", bash_command="false") >> Bash(task_id="b", bash_command="true")')]
    * 2,
    "ported": (
        dag(READS.format("dag_run.execution_date.year")),
        dag(READS.format("int(str(dag_run.logical_date)[:4])")),
    ),
    "parent": [dag(TRIGGERS.format("child", ""))] * 2,
    "waits": [dag(TRIGGERS.format("child", "wait_for_completion=True"))] * 2,
    "sender": [dag(TRIGGERS.format("receiver", f"conf={{'n': {n}}}")) for n in (1, 2)],
    "receiver": [dag(RETURNS.format("dag_run.conf['n']"))] * 2,
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    pairs = {**RUNS, "processes": [dag(CALLS.format("note"), top=PROCESSES.format(f"{folder}/pids"))] * 2}
    write_pairs(folder, {**pairs, "child": [one_task(command=f"touch {folder}/ran")] * 2})
    _, entries = verify_pairs(folder, '--conf={"n": 51234}', *(f"--run={name}" for name in pairs))
    return entries | {"folder": folder}


@pytest.mark.parametrize(
    ("name", "verdict", "line"),
    [
        ("value", "different", "task a, returned value: 2024-03-04 -> 2024-03"),
        ("state", "different", "task a, state: success -> failed"),
        ("hidden_failure", "changed on purpose", "success -> failed"),
        ("refused", "changed on purpose", "failed -> refused"),
        ("database", "different", "task a, state: success -> failed (RuntimeError: Direct database access"),
        ("dag_callback", "different", "on_success_callback: returned -> raised AttributeError"),
        ("manual_interval", "different", "task a, bash_command: 2024-03-03"),
    ],
)
def test_a_run_shows_what_the_site_does(runs, name, verdict, line):
    start = f'run with conf {{"n": "<conf n>"}}: {line}'

    assert runs[name]["verdict"] == verdict, messages(runs[name])
    assert any(message.startswith(start) for message in messages(runs[name])), messages(runs[name])


@pytest.mark.parametrize("name", ["equal", "good_callback", "deferred", "ported", "parent"])
def test_an_equal_run_is_the_same(runs, name):
    assert (runs[name]["verdict"], runs[name]["notes"]) == (
        "same",
        ["the run ended success on both sides"],
    ), messages(runs[name])


@pytest.mark.parametrize(
    ("name", "reason"), [("unreached", "never reached b, as a fails"), ("waits", "add --run child")]
)
def test_what_a_run_did_not_reach_is_not_checked(runs, name, reason):
    assert runs[name]["verdict"] == "not checked"
    assert reason in runs[name]["reason"]


def test_a_triggered_run_of_a_named_dag_is_compared(runs):
    assert messages(runs["receiver"]) == ["triggered run 1: task a, returned value: 1 -> 2"]


def test_only_the_named_dags_run(runs):
    assert runs["child"]["verdict"] == "same"
    assert not (runs["folder"] / "ran").exists()


def test_the_conf_is_not_shown(runs):
    assert "51234" not in str(runs)


def test_both_sites_are_stopped(runs):
    sites = [line.split() for line in (runs["folder"] / "pids").read_text().splitlines()]

    assert [len(pids) > 3 for pids in sites] == [True, True]
    assert not [pid for pids in sites for pid in pids if is_alive(pid)]


def test_the_sites_end_with_a_killed_verification(tmp_path):
    pids = tmp_path / "pids"
    waits = PROCESSES.format(str(pids)) + "    time.sleep(300)"
    write_pairs(tmp_path, {"job": [dag(CALLS.format("note"), top=waits)] * 2})
    command = [sys.executable, "-m", "codemods", "verify", "new", "--before=old", "--run=job"]
    with subprocess.Popen(command, cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        while process.poll() is None and not (pids.exists() and pids.read_text().count("\n") == 2):
            time.sleep(0.1)
        process.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 20
    while (
        alive := [pid for pid in pids.read_text().split() if is_alive(pid)]
    ) and time.monotonic() < deadline:
        time.sleep(0.1)

    assert not alive


def test_new_schedule_meaning_is_on_purpose_only_where_asked_for(tmp_path):
    body = PRINT_DATE.replace("load", "true") + "; " + RETURNS.format("ds").replace("'a'", "'b'")
    pairs = {
        "shifted": [scheduled('"@daily"', body=body)] * 2,
        "edited": [scheduled('"@daily"', body=PRINT_DATE.replace("all", word)) for word in ("all", "none")],
        "moved": [scheduled(cron) for cron in ('"0 6 * * *"', '"0 7 * * *"')],
    }
    write_pairs(tmp_path, pairs)
    _, entries = verify_pairs(tmp_path, "--schedules=airflow3", "--run=shifted")

    assert (entries["shifted"]["verdict"], entries["shifted"]["rules"]) == (
        "changed on purpose",
        ["schedule"],
    )
    assert "run: task b, returned value: 2024-03-04 -> 2024-03-05" in messages(entries["shifted"])
    assert entries["edited"]["verdict"] == entries["moved"]["verdict"] == "different"

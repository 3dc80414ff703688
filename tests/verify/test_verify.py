"""`verify` on real Airflow: each kind of difference is planted, and must be caught."""

import base64
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import pytest
from pairs import (
    ALL_DONE,
    CALLS,
    CHAIN,
    DAILY,
    FUNCTIONS,
    MAPPED,
    ONE_TASK,
    PRINT_DATE,
    READS,
    TEARDOWN,
    dag,
    invoke,
    is_alive,
    messages,
    one_task,
    scheduled,
    sensor,
    verify_pairs,
    write,
    write_pairs,
)

from codemods.airflow import TARGETS
from codemods.verify import environments
from codemods.verify.environments import airflow_python

pytestmark = pytest.mark.airflow

# Name: before, after, and the line that must be reported.
PLANTED = {
    "import_error": (
        dag(arguments="schedule_interval=None"),
        dag(arguments="schedule_interval=None"),
        "the file does not load on Airflow 3: TypeError: DAG.__init__() got an unexpected keyword argument"
        " 'schedule_interval' (dags/import_error.py:15)",
    ),
    "lost": (dag(), None, "exists only on Airflow 2"),
    "gained": (None, dag(), "exists only on Airflow 3"),
    "task_id": (dag(), dag('Empty(task_id="b")'), "task a removed"),
    "operator": (one_task(), dag(), "task a, operator: BashOperator -> EmptyOperator"),
    "no_longer_deferred": (
        sensor("TimeSensorAsync"),
        sensor("TimeSensor"),
        "task a, operator: TimeSensorAsync -> TimeSensor",
    ),
    "edge": (
        dag(ONE_TASK + ' >> Empty(task_id="b")'),
        dag(ONE_TASK + '; Empty(task_id="b")'),
        "edge a >> b removed",
    ),
    "trigger_rule": (
        one_task('trigger_rule="all_done"'),
        one_task(),
        "task a, trigger rule: all_done -> all_success",
    ),
    "lone_setup": (dag(), dag(ONE_TASK + ".as_setup()"), "task a, role: work -> setup"),
    "teardown_of_ordinary_task": (
        dag(CHAIN.format("")),
        dag(TEARDOWN),
        "task delete_vat, role: work -> teardown",
    ),
    "retries": (one_task("retries=3"), one_task(), "task a, retries: 3 -> 0"),
    "pool": (one_task('pool="db"'), one_task(), "task a, pool: db -> default_pool"),
    "concurrency": (
        *[
            dag(
                arguments='schedule=None, default_args={"task_concurrency": 2}',
                body='Bash(task_id="a", bash_command="")',
            )
        ]
        * 2,
        "task a, max_active_tis_per_dag: 2 -> None",
    ),
    "dag_concurrency": (dag(arguments="schedule=None, concurrency=4"), dag(), "max_active_tasks: 4 -> 16"),
    "timeout": (
        one_task("execution_timeout=timedelta(hours=1)"),
        one_task(),
        "task a, execution_timeout: 1:00:00 -> None",
    ),
    "mapped_setting": (
        dag(MAPPED.format("retries=2", '["x"]')),
        dag(MAPPED.format("", '["x"]')),
        "task a, retries: 2 -> 0",
    ),
    "mapped_input": (
        dag(MAPPED.format("", '["x"]')),
        dag(MAPPED.format("", '["y"]')),
        "task a, expanded_over.bash_command[0]: x -> y",
    ),
    "param": (
        dag(arguments='schedule=None, params={"rows": 1}'),
        dag(arguments='schedule=None, params={"rows": True}'),
        "param rows: default 1 -> default true",
    ),
    "catchup": (*[dag(arguments=f"schedule={DAILY}")] * 2, "catchup: True -> False"),
    "default_schedule": (
        *[dag(arguments="catchup=True")] * 2,
        "schedule: a run at 2024-03-05 00:00 -> no run",
    ),
    "interval": (
        *[scheduled('"@daily"')] * 2,
        "schedule: the run at 2024-03-05 00:00 covers [2024-03-04 00:00, 2024-03-05 00:00]"
        " -> [2024-03-05 00:00, 2024-03-05 00:00]",
    ),
    "summer_time": (
        scheduled('Cron("0 6 * * *", timezone="Europe/London")'),
        scheduled('Cron("0 6 * * *", timezone="UTC")'),
        "schedule: a run at 2024-03-31 05:00 -> a run at 2024-03-31 06:00",
    ),
    "assets": (
        dag(arguments='schedule=[Dataset("s3://b/one")]'),
        dag(arguments='schedule=[Dataset("s3://b/two")]'),
        "triggering assets: s3://b/one -> s3://b/two",
    ),
    "shifted_date": (
        *[scheduled('"@daily"', body=PRINT_DATE)] * 2,
        "task a, bash_command: 2024-03-04 -> 2024-03-05",
    ),
    "removed_key": (
        *[one_task(command="{{ var.value.bucket }} {{ ti.xcom_pull('b') }} {{ tomorrow_ds }}")] * 2,
        "task a, bash_command: 2024-03-05 -> <undefined tomorrow_ds>",
    ),
    "asset_run_has_no_date": (
        *[dag(PRINT_DATE, 'schedule=[Dataset("s3://b/one")]')] * 2,
        "task a, bash_command: 2024-03-04 -> <undefined ds>",
    ),
    "beside_unsteady": (
        dag('Bash(task_id="a", bash_command="true", env={"id": str(uuid.uuid4()), "mode": "full"})'),
        dag('Bash(task_id="a", bash_command="true", env={"id": str(uuid.uuid4()), "mode": "part"})'),
        "task a, env.mode: full -> part",
    ),
    "one_day_in_the_year": (
        scheduled('"*/30 * * * *"'),
        scheduled('Cron("*/30 * * 1-11 *", timezone="UTC")'),
        "schedule: a run at 2024-12-01 15:00 -> a run at 2025-01-01 00:30",
    ),
    "callable": (
        *(dag(CALLS.format(name), top=FUNCTIONS) for name in ("keep", "purge")),
        "task a, python_callable: <keep> -> <purge>",
    ),
    "body": (
        dag(CALLS.format("keep"), top=FUNCTIONS),
        dag(CALLS.format("keep"), top=FUNCTIONS.replace("[:LIMIT]", "[LIMIT:]")),
        "task a, code of rows: return [1, 2, 3][:LIMIT] -> return [1, 2, 3][LIMIT:]",
    ),
    "constant": (
        dag(CALLS.format("keep"), top=FUNCTIONS),
        dag(CALLS.format("keep"), top=FUNCTIONS.replace("LIMIT = 2", "LIMIT = 1")),
        "task a, LIMIT in rows: 2 -> 1",
    ),
    "own_argument": (
        one_task("skip_on_exit_code=7"),
        one_task("skip_on_exit_code=8"),
        "task a, skip_on_exit_code: 7 -> 8",
    ),
    "assigned_later": (
        one_task(),
        dag('Bash(task_id="a", bash_command="true").append_env = True'),
        "task a, append_env: False -> True",
    ),
    "xcom_source": (
        *(one_task(command=f"{{{{ ti.xcom_pull({name!r}, key='path') }}}}") for name in ("b", "c")),
        "task a, bash_command: <undefined xcom path from b> -> <undefined xcom path from c>",
    ),
    "xcom_of_any_task": (
        *[one_task(command="{{ ti.xcom_pull(key='path') }}")] * 2,
        "task a, bash_command: <undefined xcom path from any task> -> <undefined xcom path from a>",
    ),
    "param_default": (
        dag(READS.format("dag_run.conf.get('vat', 'oak')")),
        dag(READS.format("params['vat']"), 'schedule=None, params={"vat": Param("elm")}'),
        'new param vat (default "elm")',
    ),
    "interval_for_date": (
        *(one_task(command=f"{{{{ {key} }}}}") for key in ("logical_date", "data_interval_end")),
        "task a, date in bash_command: the run's date -> its data interval",
    ),
    "param_not_declared": (
        dag(READS.format("dag_run.conf.get('vat', 'oak')")),
        dag(READS.format("params['vat']")),
        "default of vat: oak -> <not declared>",
    ),
    "param_nobody_read": (
        dag(),
        dag(arguments='schedule=None, params={"vat": Param()}'),
        "new param vat (required)",
    ),
    "teardown_nobody_reported": (
        *(dag(each.replace("delete", "summarise")) for each in (ALL_DONE, TEARDOWN)),
        "task summarise_vat, role: work -> teardown",
    ),
    "beside_the_clock": (
        *(dag(f'Bash(task_id="a", bash_command=f"{word} {{datetime.now()}}")') for word in ("load", "drop")),
        "task a, bash_command: load -> drop",
    ),
    "database_on_import": (
        *[dag(top="from airflow import models, settings\nsettings.Session().query(models.Pool).all()")] * 2,
        "the file does not load on Airflow 3: RuntimeError: Direct database access",
    ),
    "exits_on_3": (
        dag(),
        dag(top="os._exit(3)"),
        "the file does not load on Airflow 3: the file exited the interpreter with status 3",
    ),
}
SAME = {
    "untouched": (one_task("retries=2"), one_task("retries=2")),
    "written_out": (scheduled('"@daily"', body=PRINT_DATE), scheduled(DAILY, body=PRINT_DATE)),
    "renamed_key": (one_task(command="{{ execution_date }}"), one_task(command="{{ logical_date }}")),
    "own_folder": [dag('Bash(task_id="a", bash_command="cat " + __file__)')] * 2,
    "clock": [dag('Bash(task_id="a", bash_command=f"echo {time.time()}")', start="datetime.now()")] * 2,
    "missing_variable": [dag(top='assert Variable.get("unset", "fallback") == "fallback"')] * 2,
    "plugin_macro": [one_task(command="{{ macros.tools.shout('x') }}")] * 2,
    "mapped_over_xcom": [
        dag('Bash.partial(task_id="b", bash_command="{{ ds }}").expand(env=task(task_id="a")(lambda: [])())')
    ]
    * 2,
    "merged_async_sensor": (
        sensor("TimeSensorAsync"),
        sensor("TimeSensor", "deferrable=True"),
    ),
    "invalid_default": [dag(PRINT_DATE, 'schedule=None, params={"day": Param(None, type="string")}')] * 2,
    "start_date": [one_task(command="{{ ti.start_date.strftime('%Y') }}")] * 2,
    "reworded": (
        dag(CALLS.format("keep"), top=FUNCTIONS),
        dag(CALLS.format("keep"), top=FUNCTIONS.replace("keep(): ", 'keep() -> list:\n    "Rows."\n    ')),
    ),
    "own_python": [dag('Bash(task_id="a", bash_command=sys.executable + " job.py")')] * 2,
    "helper_import": [dag(top="from shared.names import NAME")] * 2,
}
ON_PURPOSE = {
    "teardown": (dag(ALL_DONE), dag(TEARDOWN)),
    "params": (
        one_task(command="echo {{ dag_run.conf.get('vat', 'oak') }}"),
        dag(
            'Bash(task_id="a", bash_command="echo {{ params.vat }}")',
            'schedule=None, params={"vat": Param("oak")}',
        ),
    ),
    "branch": (
        dag('BranchPythonOperator(task_id="b", python_callable=keep) >> ' + ONE_TASK, top=FUNCTIONS),
        dag('task.branch(task_id="b")(keep)() >> ' + ONE_TASK, top=FUNCTIONS),
    ),
}
# Name: the same text on both sides or a pair, and part of the reason.
NOT_CHECKED = {
    "broken": ([dag(top="1 / 0")] * 2, "already fails on Airflow 2: ZeroDivisionError"),
    "needs_package": (
        [dag(top="import not_installed_anywhere")] * 2,
        "not_installed_anywhere is not installed",
    ),
    "needs_package_on_3": (
        (dag(), dag(top="import only_on_three")),
        "only_on_three is not installed with Airflow 3",
    ),
    "needs_variable": ([dag(top='Variable.get("unset")')] * 2, "supply it with --variables"),
    "exits": ([dag(top="os._exit(0)")] * 2, "exited the interpreter with status 0"),
    "calls_exit": ([dag(top="sys.exit(4)")] * 2, "SystemExit"),
    "crashes": ([dag(top="os.abort()")] * 2, "crashed the interpreter"),
    "ported_by_hand": (
        (dag(READS.format("dag_run.execution_date")), dag(READS.format("dag_run.run_after"))),
        "a was ported by hand",
    ),
    "random_ids": ([dag('Empty(task_id=f"a{uuid.uuid4().hex}")')] * 2, "change each time"),
}
SHARED_FILES = {
    "dags/shared/names.py": "NAME = 1\n",
    "plugins/tools.py": dedent("""
        from airflow.plugins_manager import AirflowPlugin

        def shout(text):
            return text.upper()

        class Tools(AirflowPlugin):
            name = "tools"
            macros = [shout]
    """),
}


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    """One verification of every pair above, which also shows that a bad file costs only itself."""
    folder = tmp_path_factory.mktemp("planted")
    pairs = {**PLANTED, **SAME, **ON_PURPOSE, **{name: pair for name, (pair, _) in NOT_CHECKED.items()}}
    write_pairs(folder, pairs)
    for side in ("old", "new"):
        write(folder / side, SHARED_FILES)
        write(folder / side, {"dags/.airflowignore": ".*_draft\\.py\n", "dags/plan_draft.py": dag()})
    code, entries = verify_pairs(folder)
    assert code == 1
    assert entries.keys() == {*pairs, "plan_draft"}
    return entries


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_difference_is_caught(verdicts, name):
    assert any(each.startswith(PLANTED[name][2]) for each in messages(verdicts[name])), messages(
        verdicts[name]
    )
    assert verdicts[name]["verdict"] == "different"


@pytest.mark.parametrize("name", SAME)
def test_an_equivalent_dag_is_the_same(verdicts, name):
    assert (verdicts[name]["verdict"], messages(verdicts[name]), verdicts[name]["reason"]) == (
        "same",
        [],
        None,
    )
    assert len(verdicts[name]["notes"]) == (name == "clock")


@pytest.mark.parametrize("rule", ON_PURPOSE)
def test_an_intended_change_names_its_rule(verdicts, rule):
    assert (verdicts[rule]["verdict"], verdicts[rule]["rules"]) == ("changed on purpose", [rule])


@pytest.mark.parametrize("name", NOT_CHECKED)
def test_what_cannot_be_compared_says_why(verdicts, name):
    assert verdicts[name]["verdict"] == "not checked"
    assert NOT_CHECKED[name][1] in verdicts[name]["reason"]


def test_a_file_that_is_no_longer_ignored_is_caught(verdicts):
    assert messages(verdicts["plan_draft"]) == ["exists only on Airflow 3"]


def daemon(pid_file):
    return f"""
        process = subprocess.Popen(["sleep", "300"], start_new_session=True)
        with open({str(pid_file)!r}, "a") as file:
            print(process.pid, os.getpid(), os.getppid(), file=file)
    """


def test_a_hang_costs_one_file_and_no_process_is_left(tmp_path):
    pids = tmp_path / "pids"
    pairs = {
        "hangs": [dag(top=dedent(daemon(pids)) + "time.sleep(300)")] * 2,
        "leaves_daemon": [dag(top=daemon(pids))] * 2,
    }
    write_pairs(tmp_path, pairs)
    code, entries = verify_pairs(tmp_path, "--load-timeout=8")

    assert code == 1  # Not checked is never success.
    assert "did not finish in 8 seconds" in entries["hangs"]["reason"]
    assert entries["leaves_daemon"]["verdict"] == "same"
    assert len(pids.read_text().split()) == 12
    assert not [pid for pid in pids.read_text().split() if is_alive(pid)]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_an_interrupted_verification(tmp_path, ending):
    pids = tmp_path / "pids"
    write_pairs(tmp_path, {"hangs": [dag(top=dedent(daemon(pids)) + "time.sleep(300)")] * 2})
    command = [sys.executable, "-m", "codemods", "verify", tmp_path / "new", "--before", tmp_path / "old"]
    with subprocess.Popen(
        command,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # A background job inherits "ignore".
    ) as process:
        while process.poll() is None and not (pids.exists() and len(pids.read_text().split()) == 6):
            time.sleep(0.1)
        process.send_signal(ending)
    for _ in range(200):
        alive = [pid for pid in pids.read_text().split() if is_alive(pid)]
        if not alive:
            break
        time.sleep(0.1)

    assert not alive


def test_the_real_site_is_never_used_and_secrets_come_from_files(tmp_path):
    real_database = tmp_path / "real.db"
    sqlite3.connect(real_database).close()
    write(tmp_path, {"home/airflow.cfg": "[logging]\nremote_logging = True\n"})
    real_site = {
        "AIRFLOW_HOME": str(tmp_path / "home"),
        "AIRFLOW_CONFIG": str(tmp_path / "home/airflow.cfg"),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{real_database}",
        "AIRFLOW__CORE__SQL_ALCHEMY_CONN": f"sqlite:///{real_database}",
        "AIRFLOW__SECRETS__BACKEND": "company.vault.Backend",
        "AIRFLOW_CONN_PRODUCTION": f"sqlite:///{real_database}",
    }
    checks = """
        from airflow.configuration import conf
        from airflow.hooks.base import BaseHook
        assert "real.db" not in conf.get("database", "sql_alchemy_conn")
        assert not conf.get("secrets", "backend") and not conf.getboolean("logging", "remote_logging")
        assert "AIRFLOW_CONN_PRODUCTION" not in os.environ
        assert Variable.get("regions", deserialize_json=True) == ["north"]
        assert BaseHook.get_connection("warehouse").schema == "sales"
    """
    templated = 'Bash(task_id="a", bash_command="{{ var.json.regions[0] }} {{ conn.warehouse.schema }}")'
    write_pairs(
        tmp_path,
        {
            "site": (
                dag(templated, top=checks),
                dag('Bash(task_id="a", bash_command="north sales")', top=checks),
            )
        },
    )
    write(
        tmp_path,
        {
            "variables.json": '{"regions": ["north"]}',
            "connections.json": '{"warehouse": {"conn_type": "sqlite", "schema": "sales", "port": null}}',
        },
    )
    code, entries = verify_pairs(
        tmp_path,
        f"--variables={tmp_path / 'variables.json'}",
        f"--connections={tmp_path / 'connections.json'}",
        f"--airflow2-python={airflow_python('2.11')}",
        f"--airflow3-python={airflow_python(TARGETS[-1])}",
        env=real_site,
    )

    assert (code, entries["site"]["reason"], messages(entries["site"])) == (0, None, [])
    assert real_database.stat().st_size == 0
    assert os.listdir(tmp_path / "home") == ["airflow.cfg"]


def test_the_report_shows_no_supplied_value_in_any_form(tmp_path):
    forms = (
        "{{ conn.uri.password }} {{ conn.uri.get_uri() }} {{ conn.fields.extra }} "
        "{{ var.json.ftp | tojson }} {{ var.value.db_pass | join(' ') }} "
        "{{ var.value.db_pass | reverse }} {{ var.value.db_pass | upper }} "
        "{{ var.value.db_pass[1:] }} {{ dag_run.conf.phrase | urlencode }}"
    )
    on_import = "import base64\nvalue = base64.b64encode(Variable.get('db_pass').encode()).decode()\n"
    pairs = {
        "environment": (one_task("env=dict(os.environ)"), one_task("env=dict(os.environ, MODE='new')")),
        "forms": (one_task(), one_task(command=forms)),
        "dated": [one_task(command=f"{{{{ var.value.db_pass }}}}/{word}") for word in ("old", "new")],
        "task_ids": (dag(), dag("Empty(task_id=Variable.get('db_pass')[::-1])")),
        "error": (dag(), dag(top=on_import + "raise ValueError(value)")),
        "inherited": (one_task(), dag(top="raise ValueError(os.environ['CLOUD_TOKEN'])")),
        "honey_report": [dag(top="raise RuntimeError('honey')")] * 2,
    }
    write_pairs(tmp_path, pairs)
    connections = {"uri": "ftp://me:qzxj%2F1@host", "fields": {"extra": json.dumps({"pem": "-\nqzxj2\n-"})}}
    variables = {"ftp": {"qzxj3": "<qzxj4>", "token": ["honey"]}, "db_pass": "kqzxjk"}
    write(tmp_path, {"connections.json": json.dumps(connections), "variables.json": json.dumps(variables)})
    options = [f"--{name}={tmp_path / name}.json" for name in ("connections", "variables")]

    _, entries = verify_pairs(
        tmp_path, *options, '--conf={"phrase": "qzxj 5"}', env={"CLOUD_TOKEN": "qzxj-6", "OTHER": "unrelated"}
    )

    report = json.dumps(entries).lower()
    for leak in ("qzxj", "jxzq", "q z x j", base64.b64encode(b"kqzxjk").decode().lower(), "unrelated"):
        assert leak not in report
    assert messages(entries["environment"]) == ["task a, env.MODE: <absent> -> new"]
    assert entries["dated"]["differences"][0]["after"] == "<variable db_pass>/new"
    assert "ValueError: <variable db_pass #" in messages(entries["error"])[0]
    assert "<secret CLOUD_TOKEN>" in messages(entries["inherited"])[0]
    assert "RuntimeError: honey (dags/honey_report.py" in entries["honey_report"]["reason"]


NEEDY = """
import json, urllib.request
from acme.operators import SyncOperator
from airflow.hooks.base import BaseHook
from helpers import tables
try:
    import optional_extra
except ImportError:
    optional_extra = None
assert optional_extra is None and Variable.get("tuning", "usual") == "usual"
regions, host = json.loads(Variable.get("regions")), BaseHook.get_connection("crm").host
"""
NEEDY_TASKS = """
for name in [*regions, *tables()]:
    SyncOperator(task_id=name, host=host, home=os.environ["ACME_HOME"], mode={!r})
"""


def test_stand_ins_are_the_same_on_both_sides_and_named(tmp_path):
    pairs = {
        "alike": [dag(NEEDY_TASKS.format("full"), top=NEEDY)] * 2,
        "edited": [dag(NEEDY_TASKS.format(mode), top=NEEDY) for mode in ("full", "part")],
        "needs_none": [dag()] * 2,
        "lost_on_3": (dag(), dag(top='Variable.get("regions")')),
    }
    write_pairs(tmp_path, pairs)
    for side in ("old", "new"):
        write(tmp_path / side, {"dags/helpers.py": "def tables():\n    raise ConnectionError\n"})

    _, entries = verify_pairs(tmp_path, "--stand-in-missing", '--stand-in=helpers.tables=["orders"]')

    assert [entries[name]["verdict"] for name in pairs] == ["same", "different", "same", "different"]
    assert entries["alike"]["stand_ins"] == [
        *("call helpers.tables", "connection crm", "environment variable ACME_HOME"),
        *("module acme", "variable regions"),
    ]
    assert "task orders, arguments.mode: full -> part" in messages(entries["edited"])
    assert entries["needs_none"]["stand_ins"] == []


def test_files_that_fail_for_one_cause_are_listed_together_with_the_way_past_it(tmp_path):
    calls = "import shutil\nshutil.copyfile('nowhere', 'elsewhere')"
    write_pairs(tmp_path, {name: [dag(top=calls)] * 2 for name in ("north", "south")})
    arguments = tmp_path / "new", "--before", tmp_path / "old"

    heading, _cause, remedy, *files = invoke(*arguments).stdout.splitlines()[:5]

    assert heading == "not checked: 2 files, for one cause"
    assert remedy.endswith("pass --stand-in shutil.copyfile")
    assert ["north.py" in files[0], "south.py" in files[1]] == [True, True]
    assert invoke(*arguments, *remedy.split()[-2:]).stdout.startswith("same, with stand-ins: north")


def test_uses_the_airflow_and_the_pins_that_the_project_declares(tmp_path):
    pins = "apache-airflow==2.9.3\nSQLAlchemy==1.4.52\ninflect==5.6.2\nno-such-package-anywhere==1.0\n"
    checks = "from importlib.metadata import version\nassert version('inflect') == '5.6.2'"
    write(tmp_path, {"requirements.txt": pins, "dags/job.py": dag(top=checks)})

    result = invoke(tmp_path, "--format=json")

    report = json.loads(result.stdout)
    assert (result.exit_code, report["airflow2"], report["counts"]["same"]) == (0, "2.9.3", 1)
    said = " ".join(report["notes"])
    assert "gave way to the version in brackets: SQLAlchemy==1.4.52 (2." in said
    assert said.count("no-such-package-anywhere is left out") == 2


OLD_STYLE = """\
from datetime import datetime

from airflow import DAG
from airflow.operators.bash_operator import BashOperator

with DAG("nightly", start_date=datetime(2024, 3, 4), schedule_interval="@daily"):
    BashOperator(task_id="load", bash_command="echo {{ ds }}")
"""


@pytest.mark.parametrize("target", TARGETS[1:-1])
def test_migrates_a_copy_and_runs_it_on_each_older_target(tmp_path, monkeypatch, target):
    write(tmp_path, {"dags/nightly.py": OLD_STYLE})
    monkeypatch.chdir(tmp_path)
    result = invoke("dags", "--target", target, "--run", "nightly")

    assert result.exit_code == 0, result.output
    assert result.stdout.splitlines()[:2] == [
        "same: nightly in dags/nightly.py",
        "    note: the run ended success on both sides",
    ]
    assert f"against {target}." in result.stdout
    assert [(path.name, path.read_text()) for path in tmp_path.glob("*/*")] == [("nightly.py", OLD_STYLE)]


def test_rewrite_options_and_the_old_site_reach_both_fix_and_airflow(tmp_path):
    write(
        tmp_path, {"dags/nightly.py": OLD_STYLE, "airflow.cfg": "[scheduler]\ncatchup_by_default = False\n"}
    )
    result = invoke(tmp_path, "--schedules", "airflow3", "--format", "json")

    (entry,) = json.loads(result.stdout)["dags"]
    assert (result.exit_code, entry["rules"]) == (0, ["schedule"])
    assert "catchup" not in [difference["name"] for difference in entry["differences"]]


def test_follows_the_settings_file_but_always_targets_airflow_3(tmp_path):
    table = '[tool.airflow-codemods]\ntarget = "2.11"\nschedules = "airflow3"\nexclude = ["broken.py"]\n'
    write(
        tmp_path, {"dags/nightly.py": OLD_STYLE, "dags/broken.py": dag(top="1 / 0"), "pyproject.toml": table}
    )
    result = invoke(tmp_path / "dags", "--format", "json")

    (entry,) = json.loads(result.stdout)["dags"]
    assert (result.exit_code, entry["rules"]) == (0, ["schedule"])


def test_compares_with_a_git_ref(tmp_path):
    needs_ignored_file = "open(os.path.dirname(__file__) + '/site.json')\n"
    files = {"job.py": one_task("retries=3") + needs_ignored_file, "site.json": "{}", ".gitignore": "*.json"}
    write(tmp_path / "pipelines/dags", files)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Before"]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True, capture_output=True)
    write(tmp_path, {"pipelines/dags/job.py": one_task() + needs_ignored_file})
    result = invoke(tmp_path / "pipelines", "--before", "HEAD")

    assert result.exit_code == 1
    assert "    task a, retries: 3 -> 0" in result.stdout.splitlines()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (lambda: ["--airflow2-python", airflow_python(TARGETS[-1])], "--airflow2-python holds Airflow 3."),
        (lambda: ["--airflow3-python", sys.executable], "No module named 'airflow'"),
        (lambda: ["--run", "absent"], "no DAG called absent"),
    ],
)
def test_a_verification_that_cannot_be_made_is_an_error(tmp_path, arguments, complaint):
    write_pairs(tmp_path, {"job": (dag(), dag())})
    result = invoke(tmp_path / "new", "--before", tmp_path / "old", *arguments())

    assert result.exit_code == 2
    assert complaint in result.stderr


def test_a_tree_without_dags_is_not_a_success(tmp_path):
    write_pairs(tmp_path, {"helper": ("x = 1\n", "x = 1\n")})
    result = invoke(tmp_path / "new", "--before", tmp_path / "old")

    assert result.exit_code == 2
    assert "finds no DAG" in result.stderr


def test_two_callers_may_build_one_environment_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(environments, "cache_folder", lambda: tmp_path)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(airflow_python, ["2.11", "2.11"])
    script = "from importlib.metadata import version; print(version('apache-airflow'))"

    assert first == second
    assert len(os.listdir(tmp_path)) == 1
    assert subprocess.check_output([first, "-c", script], text=True) == "2.11.2\n"


def test_installs_the_providers_that_the_code_imports(tmp_path):
    # The newest release of this provider has no such operator.
    old = "from airflow.providers.http.operators.http import SimpleHttpOperator as Http"
    new = "from airflow.providers.http.operators.http import HttpOperator as Http"
    write_pairs(
        tmp_path, {"job": [dag('Http(task_id="a", endpoint="{{ ds }}")', top=top) for top in (old, new)]}
    )
    code, entries = verify_pairs(tmp_path)

    assert (code, entries["job"]["reason"], messages(entries["job"])) == (0, None, [])

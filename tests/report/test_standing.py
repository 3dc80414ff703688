"""Each DAG's state, and what blocks it."""

import json
import subprocess
import sys

import pytest
from harness import invoke, write_files
from projects import FIXABLE, MANUAL, sdk_dag, with_cleanup


def checked(folder, files, *arguments, command="check"):
    write_files(folder, files)
    return json.loads(invoke(folder, command, "--format=json", *(arguments or ["."])).stdout)


def states(document):
    assert len({dag["id"] for dag in document["dags"]}) == len(document["dags"])
    return {dag["id"]: dag["state"] for dag in document["dags"]}


def test_causes_are_ranked_by_the_dags_that_they_block(tmp_path):
    files = {f"dags/d{number}.py": sdk_dag(f"d{number}", "import zoo") for number in range(3)}
    files |= {"dags/a.py": sdk_dag("a", "# TODO(airflow3): ask"), "dags/zoo.py": MANUAL}
    document = checked(tmp_path, {**files, "dags/f.py": with_cleanup("f"), "dags/r.py": sdk_dag("r")})
    assert states(document) == dict.fromkeys(("a", "d0", "d1", "d2"), "person") | {"f": "fix", "r": "ready"}
    assert document["dags"][0] == {"id": "a", "path": "dags/a.py", "state": "person"}
    assert [(each["blocks"], each["places"][0]["path"]) for each in document["causes"]] == [
        (3, "dags/zoo.py"),
        (1, "dags/a.py"),
    ]
    assert [each["blocks"] for each in document["findings"] if not each["fixable"]] == [1, 3]
    for name in ("github", "gitlab", "sarif", "markdown"):
        output = invoke(tmp_path, "check", ".", "--format", name).stdout
        assert output.index("zoo.py") < output.index("a.py")
    end = invoke(tmp_path, "check", ".").stdout.partition("6 DAGs: 1 ready, 1 ready after fix, 4 need")[2]
    assert end.index("3 DAGs  dags/zoo.py:1") < end.index("1 DAG  dags/a.py:2") < end.index("at cut-over")


@pytest.mark.parametrize(
    ("imports", "state"),
    [
        ("from lib.deep.tools import x", "person"),
        ("import lib.deep.tools", "person"),
        ("import middle", "person"),
        ("import plain", "ready"),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import lib", "ready"),
    ],
)
def test_a_dag_answers_for_the_packages_that_it_imports(tmp_path, imports, state):
    files = {"dags/lib/__init__.py": MANUAL, "dags/lib/deep/tools.py": "x = 1", "dags/plain.py": ""}
    files |= {"dags/middle.py": "from lib.deep import tools", "dags/__init__.py": MANUAL}
    assert states(checked(tmp_path, {**files, "dags/d.py": sdk_dag("d", imports)})) == {"d": state}


def test_a_function_blocks_only_the_dags_that_lead_to_it(tmp_path):
    helper = "def work():\n    from airflow.models import SlaMiss\n    print(SlaMiss)\n\nSIZE = 1\n"
    files = {"a.py": sdk_dag("a", "from helper import work\nwork()"), "helper.py": helper}
    files["b.py"] = sdk_dag("b", "from helper import SIZE\nprint(SIZE)")
    assert states(checked(tmp_path, files)) == {"a": "person", "b": "ready"}


def test_a_module_that_is_imported_by_name_counts(tmp_path):
    loader = sdk_dag("a", "import importlib\nimportlib.import_module('steps').build()")
    assert states(checked(tmp_path, {"a.py": loader, "steps.py": f"{MANUAL}\ndef build(): ..."})) == {
        "a": "person"
    }


def test_the_dags_of_dag_factory_count(tmp_path):
    described = "orchard:\n  tasks:\n    done:\n      operator: airflow.operators.dummy.DummyOperator\n"
    document = checked(tmp_path, {"dags/load.py": "import dagfactory", "dags/orchard.yml": described})
    assert document["dags"] == [{"id": "orchard", "path": "dags/orchard.yml", "state": "fix"}]


def test_a_name_that_is_gone_blocks_all_who_import_its_user(tmp_path):
    helper = (
        "from airflow.operators.subdag import SubDagOperator\n\ndef unused():\n    print(SubDagOperator)\n"
    )
    document = checked(tmp_path, {"a.py": sdk_dag("a", "import helper"), "helper.py": helper})
    assert states(document) == {"a": "person"}


def test_a_dag_counts_once_however_many_import_it(tmp_path):
    files = {f"user{number}.py": "# airflow\nfrom shared import dag\nprint(dag)\n" for number in range(3)}
    files["tests/test_it.py"] = "import pytest\n" + sdk_dag("in_a_test")
    document = checked(tmp_path, {**files, "shared.py": sdk_dag("shared")})
    assert document["dags"] == [{"id": "shared", "path": "shared.py", "state": "ready"}]


def test_a_factory_that_nothing_calls_is_no_dag(tmp_path):
    factory = "from airflow.sdk import DAG\n\ndef make(name):\n    return DAG(name)\n"
    assert states(checked(tmp_path, {"factory.py": factory})) == {}
    loader = "import registry\nfrom factory import make\nregistry.build_with(make)\n"
    assert list(states(checked(tmp_path, {"loader.py": loader})).values()) == ["ready"]


def test_a_file_that_adds_tasks_to_an_imported_dag_counts_for_it(tmp_path):
    more = "from shared import dag\n" + FIXABLE.replace("task_id", "dag=dag, task_id")
    assert states(checked(tmp_path, {"more.py": more, "shared.py": sdk_dag("shared")})) == {"shared": "fix"}


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("Path(__file__).stem", "sales"),
        ("'etl_' + Path(__file__).resolve().name.replace('.py', '')", "etl_sales"),
        ("os.path.splitext(os.path.basename(os.path.abspath(__file__)))[0]", "sales"),
        ("Path(__file__).parent.name", "sales.py"),
        ("Path(__file__, 'other').stem", "sales.py"),
        ("os.environ['ID']", "sales.py"),
        ("'etl_' + os.environ['ID']", "sales.py (etl_…)"),
    ],
)
def test_a_dag_is_named_after_its_file(tmp_path, code, name):
    source = f"import os\nfrom pathlib import Path\nfrom airflow.sdk import DAG\ndag = DAG({code})\n"
    assert states(checked(tmp_path, {"sales.py": source})) == {name: "ready"}


def test_after_fix_only_a_persons_work_is_left(tmp_path):
    files = {"a.py": with_cleanup("a"), "b.py": sdk_dag("b", MANUAL)}
    document = checked(tmp_path, files, command="fix")
    assert states(document) == {"a": "ready", "b": "person"}
    assert {each["blocks"] for each in document["findings"] if each["fixable"]} == {0}


def test_a_state_that_rests_on_some_rules_says_so(tmp_path):
    document = checked(tmp_path, {"b.py": sdk_dag("b", MANUAL)}, ".", "--select", "params")
    assert states(document) == {"b": "ready"} and "Only the selected rules ran" in document["notes"][0]


def test_a_baseline_makes_no_dag_ready(tmp_path):
    checked(tmp_path, {"b.py": sdk_dag("b", MANUAL)}, ".", "--update-baseline")
    document = checked(tmp_path, {})
    assert (states(document), document["findings"]) == ({"b": "person"}, [])


@pytest.mark.parametrize(("helper", "state"), [(MANUAL, "person"), ("def (", "person"), (FIXABLE, "fix")])
def test_a_dag_waits_for_work_in_files_that_were_not_named(tmp_path, helper, state):
    document = checked(
        tmp_path, {"dags/a.py": sdk_dag("a", "import tools"), "plugins/tools.py": helper}, "dags"
    )
    assert (states(document), document["findings"]) == ({"a": state}, [])
    assert any("did not name: plugins/tools.py" in note for note in document["notes"])
    assert states(checked(tmp_path, {}, "dags", "--exclude", "plugins")) == {"a": "ready"}


def test_a_helper_alone_shows_the_dags_that_it_blocks(tmp_path):
    files = {"dags/a.py": sdk_dag("a", "import helper"), "dags/b.py": sdk_dag("b"), "dags/helper.py": MANUAL}
    assert states(checked(tmp_path, files, "dags/helper.py")) == {"a": "person"}


@pytest.mark.parametrize(
    ("files", "dags"),
    [
        ({"bad.py": sdk_dag("bad") + "def ("}, {"bad.py": "person"}),
        ({"bad.py": "def (", "a.py": sdk_dag("a", "import bad")}, {"a": "person"}),
        ({"bad.py": "def (", "a.py": sdk_dag("a", "import bad") + "def ("}, {"a.py": "person"}),
        ({"bad.py": "from factory import make\nmake(", "factory.py": "import airflow"}, {}),
    ],
)
def test_a_file_that_does_not_parse_fails_the_run_if_airflow_may_need_it(tmp_path, files, dags):
    document = checked(tmp_path, files)
    assert states(document) == dags and "bad.py" in [each["path"] for each in document["errors"]]
    assert invoke(tmp_path, "check", ".").exit_code == 2


@pytest.mark.parametrize("content", [b"print 'old'", b"class {{ name }}: ...", b"x = '\xe9'"])
def test_any_other_is_a_named_skip(tmp_path, content):
    document = checked(tmp_path, {"tools/old.py": content, "dags/a.py": sdk_dag("a")})
    assert [each["path"] for each in document["skipped"]] == ["tools/old.py"] and not document["errors"]
    for command in ("check", "diff", "fix"):
        result = invoke(tmp_path, command, ".")
        assert result.exit_code == 0 and "Skipped tools/old.py:1: cannot" in result.output


@pytest.mark.parametrize("number", [2, 30])
def test_the_dags_that_gain_catchup_are_named(tmp_path, number):
    dag = "import datetime\nfrom airflow import DAG\nDAG({!r}, start_date=datetime.datetime(2020, 1, 1){})\n"
    names = [f"d{each:02}" for each in range(number)]
    files = {f"{name}.py": dag.format(name, "") for name in names}
    files["told.py"] = dag.format("told", ", catchup=True")
    assert checked(tmp_path, files, ".", "--catchup-by-default")["gains"] == {"catchup=True": names}
    assert "Open questions:\n  - The repository does not settle" in invoke(tmp_path, "check", ".").stdout
    told = invoke(tmp_path, "fix", ".", "--catchup-by-default").stdout
    assert f"{number} DAGs gained catchup=True: {', '.join(names)}." in told


def test_a_known_cause_does_not_excuse_a_new_place(tmp_path):
    checked(tmp_path, {"a.py": sdk_dag("a", MANUAL), "c.py": MANUAL}, ".", "--update-baseline")
    [found] = checked(tmp_path, {"b.py": sdk_dag("b", MANUAL)})["findings"]
    assert (found["path"], found["blocks"]) == ("b.py", 1)


def test_many_fixes_are_summed_up_by_rule_and_what_differs_is_not(tmp_path):
    write_files(tmp_path, {f"d{number}.py": FIXABLE for number in range(30)} | {"z.py": with_cleanup()})
    brief = invoke(tmp_path, "check", ".").stdout
    assert "d7.py" not in brief and "imports" in brief and "Will differ on purpose:\nz.py" in brief
    assert "d7.py:1:1" in invoke(tmp_path, "check", ".", "--verbose").stdout
    assert "d7.py:1:1" in invoke(tmp_path, "check", ".", "--format=concise").stdout


@pytest.mark.parametrize("name", ["html", "sarif"])
def test_a_warm_report_analyses_nothing(tmp_path, name):
    write_files(tmp_path, {"a.py": with_cleanup()})
    arguments = ["check", ".", "--format", name]
    invoke(tmp_path, *arguments)
    command = [sys.executable, "-X", "importtime", "-m", "codemods", *arguments]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "delete_sandbox" in result.stdout and "codemods.model" not in result.stderr

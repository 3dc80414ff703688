"""After any sequence of edits, additions and deletions, the cache gives what a fresh run gives."""

import contextlib
import random
import re

import msgspec
import pytest
from harness import findings, write_files

from codemods.engine.cache import Cache
from codemods.engine.gather import gather
from codemods.files.discover import discover
from codemods.read.reader import Reader

# The same few names in many places, so that a file which comes or goes shadows or uncovers another.
MODULES = [
    *("dags/conf.py", "dags/conf/__init__.py", "plugins/conf.py", "conf.py", "dags/team/conf.py"),
    *("dags/lib.py", "dags/lib/__init__.py", "dags/lib/conf.py", "dags/lib/extra.py", "plugins/lib/conf.py"),
    *("dags/extra.py", "include/extra.py", "dags/team/__init__.py", "dags/__init__.py"),
]
DAGS = ["dags/one.py", "dags/two.py", "dags/team/three.py"]
IMPORTS = [
    *("import conf as {}", "from lib import conf as {}", "from . import conf as {}", "import extra as {}"),
    *("from lib import extra as {}", "import lib as {}", "from conf import *\nimport extra as {}"),
    *("import lib.extra\n{} = lib.conf", "import lib\n{} = getattr(lib, 'ex' + 'tra')"),
]
SCHEDULES = ["None", "'@daily'", "'0 4 * * *'", "'@once'", "other.SCHEDULE"]
EXTRAS = [
    *("", "", "", "# a comment", "other.SCHEDULE = '@weekly'", "other.ARGS['sla'] = 1", "def broken(:"),
    *("other.make('shared')", "def later():\n    import conf\n    return conf.SCHEDULE"),
]
MODULE = """\
from airflow import DAG
{imports}
SCHEDULE = {schedule}
ARGS = {{"retries": 1}}
{extra}
def work(**context):
    return context["{key}"]
def make(name):
    return DAG(name, schedule_interval=SCHEDULE, default_args=ARGS)
"""
DAG = """\
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator  {comment}
{imports}
{extra}
with DAG("{name}", schedule_interval={schedule}, default_args=other.ARGS):
    PythonOperator(task_id="work", python_callable={work})
    BashOperator(task_id="load", bash_command="{template}")
"""
OTHERS = {
    "dags/load.sh": [
        "a",
        "b {{ ds }}",
        "{{ execution_date }}",
        "{{ next_ds }} # airflow-codemods: ignore[context]",
    ],
    "dags/load.json": ["{}", '{"a": "{{ execution_date }}"}'],
    "requirements.txt": ["apache-airflow==2.10.5", "apache-airflow==3.1.0", "pandas"],
    "airflow.cfg": ["[scheduler]\ncatchup_by_default = False", "[scheduler]\ncatchup_by_default = True"],
}
_HOLES = re.compile("[\U000f0000-\U0010ffff]")


def content(chance, path):
    if path in OTHERS:
        return chance.choice(OTHERS[path]) + "\n"
    return (DAG if path in DAGS else MODULE).format(
        imports="\n".join(chance.choice(IMPORTS).format(name) for name in ("other", "unused")),
        schedule=chance.choice(SCHEDULES),
        extra=chance.choice(EXTRAS),
        key=chance.choice(["ds", "execution_date"]),
        name=path[-6:-3],
        work=chance.choice(["other.work", "print"]),
        template=chance.choice(["load.sh", "load.json"]),
        comment=chance.choice(["", "# airflow-codemods: ignore[imports]"]),
    )


def facts(folder, use_cache, jobs=1):
    tree = discover(str(folder), [str(folder)])
    with contextlib.closing(Cache(tree, use_cache)) as cache:
        files = gather(tree, jobs, cache)
    return {path: _HOLES.sub("?", msgspec.json.encode(file).decode()) for path, file in files.items()}


@pytest.mark.parametrize("seed", range(12))
def test_facts_and_findings_do_not_depend_on_the_cache(tmp_path, seed):
    chance, paths, folder = random.Random(seed), [*MODULES, *DAGS, *OTHERS], tmp_path / "project"
    write_files(folder, {path: content(chance, path) for path in (*DAGS, *chance.sample(paths, 10))})
    for step in range(16):
        for path in chance.sample(paths, chance.choice([1, 1, 2])):
            file, kind = folder / path, chance.choice(["delete", "shift", "replace"])
            if kind == "replace" or not file.exists():
                write_files(folder, {path: content(chance, path)})
            elif kind == "shift":
                file.write_text("\n" + file.read_text())
            else:
                file.unlink()
        if step % 4 > 1:
            assert findings(folder) == findings(folder, ".", "--no-cache")
        assert facts(folder, use_cache=True) == facts(folder, use_cache=False)


def test_facts_do_not_depend_on_jobs(tmp_path):
    chance = random.Random(0)
    for copy in range(12):
        paths = (*DAGS, *chance.sample(MODULES, 7))
        write_files(tmp_path / "project" / str(copy), {path: content(chance, path) for path in paths})
    folder = tmp_path / "project"
    assert facts(folder, use_cache=True, jobs=3) == facts(folder, use_cache=False) == facts(folder, True)


@pytest.fixture
def read_again(tmp_path, monkeypatch):
    """Changes a project whose facts are kept, and tells which files are then read."""
    folder, read, original = tmp_path / "dags", [], Reader.read
    files = {
        "dag.py": "from airflow import DAG\nimport conf, absent\nDAG('a', schedule=conf.SCHEDULE)\n",
        "conf.py": "import helper\nSCHEDULE = None\n",
        "helper.py": "def work():\n    pass\n",
    }
    write_files(folder, files)
    facts(folder, use_cache=True)
    monkeypatch.setattr(Reader, "read", lambda self, path: read.append(path) or original(self, path))

    def change(files):
        write_files(folder, files)
        facts(folder, use_cache=True)
        return {path.rpartition("/")[2] for path in read}

    return change


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"new.py": "A = 1\n"}, {"new.py"}),
        ({"absent.py": "A = 1\n"}, {"absent.py", "dag.py"}),
        ({"conf.py": "import helper\nSCHEDULE = '@daily'\n"}, {"conf.py", "dag.py"}),
        ({"helper.py": "def work():\n    return 1\n"}, {"helper.py"}),
        ({"helper.py": "import conf\nconf.SCHEDULE = '@daily'\n"}, {"helper.py", "dag.py"}),
    ],
)
def test_only_what_a_change_may_affect_is_read_again(read_again, change, expected):
    assert read_again(change) == expected


def test_a_file_leaves_no_mark_on_a_function_that_it_imports(tmp_path):
    user = "from airflow import DAG\nimport lib\nclass A:\n    name = {}\nDAG(A().name())\n"
    files = {"lib.py": "def name(self=None):\n    return 'bound' if self else 'static'\n"}
    write_files(
        tmp_path, files | {"a.py": user.format("staticmethod(lib.name)"), "b.py": user.format("lib.name")}
    )
    found = facts(tmp_path, use_cache=False)
    assert '"static"' in found[str(tmp_path / "a.py")] and '"bound"' in found[str(tmp_path / "b.py")]


@pytest.mark.parametrize(
    ("use", "added"),
    [
        ("import lib\nNAME = lib.later.NAME", "lib/later.py"),
        ("import lib.other\nNAME = lib.NAME", "lib/__init__.py"),
    ],
)
def test_a_module_that_no_import_statement_names_is_seen_to_come(tmp_path, use, added):
    folder = tmp_path / "dags"
    write_files(folder, {"dag.py": f"from airflow import DAG\n{use}\nDAG(NAME)\n", "lib/other.py": ""})
    before = facts(folder, use_cache=True)[str(folder / "dag.py")]
    write_files(folder, {added: "NAME = 'found'\n"})
    assert '"found"' not in before and '"found"' in facts(folder, use_cache=True)[str(folder / "dag.py")]

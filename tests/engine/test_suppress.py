import pytest
from harness import findings, fixed, invoke, write_files
from projects import FIXABLE, with_cleanup

IMPORT = "from airflow.operators.bash import BashOperator"
IGNORE = "# airflow-codemods: ignore[imports]"


@pytest.mark.parametrize(
    "source",
    [
        f"{IMPORT}  {IGNORE}\n",
        f"{IGNORE} until the provider is installed\n{IMPORT}\n",
        f"from airflow.operators.bash import (\n    BashOperator,\n)  # noqa {IGNORE}\n",
        f"{IMPORT}\n\n# airflow-codemods: ignore-file[imports]\n",
    ],
)
def test_an_ignored_finding_is_neither_reported_nor_fixed(tmp_path, source):
    source += "print(BashOperator)\n"
    assert fixed(tmp_path, source) == source
    assert findings(tmp_path) == []


def test_a_comment_covers_one_statement_and_one_rule(tmp_path):
    other = "from airflow.operators.empty import EmptyOperator"
    write_files(tmp_path, {"x.py": f"{IMPORT}  {IGNORE}\n{other}  # airflow-codemods: ignore[params]\n"})
    assert [(each["line"], each["rule"]) for each in findings(tmp_path)] == [
        (2, "imports"),
        (2, "stale-ignore"),
    ]


def test_a_string_is_no_comment(tmp_path):
    write_files(tmp_path, {"x.py": f'"""{IGNORE}"""\n{FIXABLE}'})
    assert [each["rule"] for each in findings(tmp_path)] == ["imports"]


@pytest.mark.parametrize("form", ["{statement}  {comment}", "{comment}\n{statement}"])
def test_a_comment_holds_after_fix_reflows_its_statement(tmp_path, form):
    statement = (
        'dag = DAG("harvest", schedule_interval="0 3 * * *", catchup=False, start_date=START, concurrency=3)'
    )
    source = "from datetime import datetime\nfrom airflow import DAG\n\nSTART = datetime(2024, 1, 1)\n"
    source += form.format(statement=statement, comment="# airflow-codemods: ignore[arguments]") + "\n"
    assert "\n    concurrency=3" in fixed(tmp_path, source)
    assert findings(tmp_path) == []


@pytest.mark.parametrize(
    ("comment", "complaint"),
    [
        ("ignore[imports]", "no imports finding"),
        ("ignore[import]", "Did you mean 'imports'?"),
        ("ignore", "Name a rule"),
    ],
)
def test_a_useless_comment_is_advice(tmp_path, comment, complaint):
    write_files(tmp_path, {"x.py": f"import os  # airflow-codemods: {comment}\n"})
    [stale] = findings(tmp_path)
    assert stale["rule"] == "stale-ignore" and complaint in stale["message"]
    assert invoke(tmp_path, "check", ".").exit_code == 0


def test_a_comment_is_stale_only_if_its_rule_ran(tmp_path):
    write_files(tmp_path, {"x.py": f"import os  {IGNORE}\n"})
    assert findings(tmp_path, ".", "--ignore", "imports") == []


def test_a_template_file_takes_comments_too(tmp_path):
    dag = """
        from airflow import DAG
        from airflow.operators.bash import BashOperator

        with DAG("report", schedule="@daily"):
            BashOperator(task_id="run", bash_command="run.sh")
    """
    script = "{# airflow-codemods: ignore[context] #}\necho {{ execution_date }}\necho {{ execution_date }}\n"
    write_files(tmp_path, {"dag.py": dag, "run.sh": script})
    assert [(each["path"], each["line"]) for each in findings(tmp_path, ".", "--select", "context")] == [
        ("run.sh", 3)
    ]


def test_a_neighbours_fix_does_not_rewrite_ignored_code(tmp_path):
    source = (
        with_cleanup().rstrip()
        + """
            make = BashOperator(task_id="create_bucket", bash_command="up")
            # airflow-codemods: ignore[teardown]
            drop = BashOperator(task_id="delete_bucket", bash_command="down", trigger_rule="all_done")
            make >> work >> drop
    """
    )
    assert 'task_id="delete_bucket", bash_command="down", trigger_rule="all_done")\n' in fixed(
        tmp_path, source
    )
    assert all(each["rule"] == "teardown" and not each["fixable"] for each in findings(tmp_path))

import pytest
from harness import invoke, read_files, write_files

from codemods.rewrite.guard import objection

OLD = "import os\n\n\ndef here(name):  # where\n    return os.path.join(name, '#')\n"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("import os\n", "import os(\n", "would not compile"),
        ("'#')", "sep=1, sep=2)", "would not compile"),
        ("import os\n", "", "leave os undefined"),
        ("here(name)", "here(path)", "leave name undefined"),
        ("  # where", "", "lose the comment '# where'"),
    ],
)
def test_a_harmful_rewrite_is_refused(old, new, fault):
    assert fault in objection("dag.py", OLD, OLD.replace(old, new))


def test_a_hash_in_a_string_and_a_name_that_was_already_unbound_are_no_fault():
    assert objection("dag.py", OLD + "missing()\n", OLD.replace("'#'", "''") + "missing(1)\n") is None


def test_a_template_must_still_parse():
    assert "Jinja" in objection("load.sql", "select {{ ds }}", "select {{ ds( }}")


def test_a_refused_file_stays_as_it_was_and_the_rule_is_named(tmp_path):
    source = b"from airflow import DAG\n\nDAG('a', schedule=None, default_view=str(  # why\n    'graph'))\n"
    write_files(tmp_path, {"dag.py": source})
    result = invoke(tmp_path, "fix", ".")
    assert result.exit_code == 2
    assert "after the arguments rewrite it would lose the comment '# why'" in result.stderr
    assert read_files(tmp_path) == {"dag.py": source}

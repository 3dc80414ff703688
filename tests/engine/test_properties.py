"""What holds for any DAG, tried on generated ones."""

import re
import subprocess

import pytest
from generated_dags import generated
from harness import findings, invoke, read_files, write_files

from codemods import rules

FILES = generated(range(160))


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    write_files(folder, FILES)
    result = invoke(folder, "fix", ".", "--no-cache", "--jobs", "1")
    assert result.exit_code != 2, result.stderr
    return folder


def test_the_output_compiles_and_keeps_its_comments_and_newlines(migrated):
    for name, after in read_files(migrated).items():
        before = FILES[name]
        compile(after, name, "exec")
        assert after != before
        assert sorted(re.findall(rb"# note \d+", after)) == sorted(re.findall(rb"# note \d+", before))
        assert after.count(b"\r\n") == (after.count(b"\n") if b"\r\n" in before else 0)
        assert not re.search(rb"[ \t]\r?\n", after)


def test_nothing_of_airflow_2_is_left(migrated):
    old = rb"airflow\.operators|schedule_interval|provide_context|Branch\w+\(|rule=.all_done|ALL_DONE|dag_run"
    assert [name for name, after in read_files(migrated).items() if re.search(old, after)] == []


def test_a_second_run_changes_nothing(migrated):
    assert invoke(migrated, "diff", ".").stdout == ""
    assert not any(each["fixable"] for each in findings(migrated))


def test_the_applied_diff_equals_the_fix(migrated, tmp_path):
    write_files(tmp_path, FILES)
    patch = invoke(tmp_path, "diff", ".").stdout_bytes
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=tmp_path, check=True)
    assert read_files(tmp_path) == read_files(migrated)


def test_the_result_depends_on_neither_jobs_nor_order(migrated, tmp_path):
    renamed = {f"{len(FILES) - number:03}_{name}": name for number, name in enumerate(FILES)}
    write_files(tmp_path, {new: FILES[old] for new, old in renamed.items()})
    invoke(tmp_path, "fix", *renamed, "--no-cache", "--jobs", "3")
    assert {renamed[name]: after for name, after in read_files(tmp_path).items()} == read_files(migrated)


@pytest.mark.parametrize("rule", rules.names())
def test_any_one_rule_alone_passes_the_guard(tmp_path, rule):
    write_files(tmp_path, generated(range(12)))
    result = invoke(tmp_path, "diff", ".", "--select", rule)
    assert result.exit_code != 2, result.stderr

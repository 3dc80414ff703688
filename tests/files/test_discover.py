import os
import random
import sys
from pathlib import Path

import pytest
from harness import findings, invoke, write_files
from projects import FIXABLE, git, repository

from codemods.files.discover import discover
from codemods.files.gitignore import GitIgnore, patterns
from codemods.files.roots import project_root


def paths_found(folder, *arguments):
    return [each["path"] for each in findings(folder, *arguments)]


def test_gitignore_means_what_it_means_to_git(tmp_path):
    patterns = r"build/ *_old.py !keep_old.py /top.py docs/**/x.py \#a.py [^k]z.py logs/* !logs/k.py"
    names = "build/a.py a_old.py keep_old.py top.py sub/top.py docs/a/b/x.py #a.py az.py kz.py"
    files = dict.fromkeys([*names.split(), "logs/a.py", "logs/k.py", "sub/b_old.py"], "")
    repository(tmp_path, {".gitignore": patterns.replace(" ", "\n"), "sub/.gitignore": "!b_old.py", **files})
    listed = {os.path.relpath(path, tmp_path) for path in discover(str(tmp_path), [str(tmp_path)]).files}
    assert listed == set(git(tmp_path, "ls-files", "*.py", text=True).stdout.split())


def test_a_named_file_is_read_though_git_ignores_it(tmp_path):
    repository(tmp_path, {".gitignore": "local/", "local/a.py": FIXABLE})
    assert paths_found(tmp_path) == []
    assert paths_found(tmp_path, "local") == paths_found(tmp_path, "local/a.py") == ["local/a.py"]


@pytest.mark.parametrize("variable", ["HOME", "TMPDIR"])
def test_a_lone_file_does_not_open_its_home_or_temporary_folder(tmp_path, monkeypatch, variable):
    monkeypatch.setenv(variable, str(tmp_path))
    repository(tmp_path, {"lone.py": "", "pyproject.toml": "", "private/a.py": "", "dags/b.py": ""})
    lone = str(tmp_path / "lone.py")
    assert discover(str(project_root(Path(lone))), [lone]).files == (lone,)
    assert project_root(tmp_path / "dags/b.py") == tmp_path / "dags"


def test_a_file_of_another_kind_is_never_called_clean(tmp_path):
    write_files(tmp_path, {"README.md": "", "a.py": ""})
    assert invoke(tmp_path, "check", "README.md").exit_code == 2
    result = invoke(tmp_path, "check", "README.md", "a.py")
    assert result.exit_code == 0 and "Skipped README.md" in result.stdout


def test_links_are_followed_within_the_project_and_told_of_beyond_it(tmp_path):
    project = repository(tmp_path / "project", {"dags/a.py": "", "shared/b.py": FIXABLE})
    write_files(tmp_path, {"elsewhere/c.py": FIXABLE})
    for name, target in {
        "shared": "../shared",
        "far": "../../elsewhere",
        "loop": ".",
        "b.py": "../shared/b.py",
    }.items():
        (project / "dags" / name).symlink_to(target)
    assert paths_found(project, "dags") == ["shared/b.py"]
    assert "Skipped dags/far" in invoke(project, "fix", "dags").stdout
    assert (project / "dags/b.py").is_symlink() and (tmp_path / "elsewhere/c.py").read_text() == FIXABLE
    assert paths_found(project, "dags/far") == ["../elsewhere/c.py"]


def test_a_submodule_belongs_to_its_repository_and_a_clone_does_not(tmp_path):
    library = repository(tmp_path / "library", {"b.py": FIXABLE})
    project = repository(tmp_path / "project", {"a.py": ""})
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "common")
    git(project, "clone", str(library), "clone")
    tree = discover(str(project), [str(project)])
    assert str(project / "common/b.py") in tree.named and tree.repositories == (str(project / "clone"),)
    assert paths_found(project) == ["common/b.py", "clone/b.py"]
    assert paths_found(project, ".", "--exclude", "clone") == ["common/b.py"]


def test_a_checkout_with_settings_may_be_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    repository(tmp_path, {"pyproject.toml": "[tool.airflow-codemods]", "dags/a.py": ""})
    assert project_root(tmp_path / "dags/a.py") == tmp_path


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_costs_only_its_file(tmp_path):
    name = os.fsdecode(b"caf\xe9.py")
    write_files(tmp_path, {name: FIXABLE, "é.py": FIXABLE})
    assert paths_found(tmp_path) == ["é.py"]
    for path in (".", name):
        result = invoke(tmp_path, "check", path)
        assert result.exit_code == 2 and "rename it" in result.stderr


def test_passing_over_the_lines_that_cannot_match_changes_no_verdict():
    chance = random.Random(0)
    pieces = ["a", "b", "ab", ".py", "*", "**", "?", "/", "/", "[ab]", "[!a]", "\\", "!", " ", "#"]
    names = ["a", "b", "ab", "a.py", "b.py", "a b", "!a", "#a", "*"]
    for _ in range(400):
        lines = tuple("".join(chance.choices(pieces, k=chance.randint(1, 4))) for _ in range(4))
        ignore = GitIgnore.parse("/top", "\n".join(lines))
        for _ in range(10):
            *folders, name = chance.choices(names, k=chance.randint(1, 3))
            folder, ending = "/".join(["/top", *folders]), chance.choice(["", "/"])
            expected = patterns(lines).check_file("/".join([*folders, name]) + ending).include
            assert ignore.within(folder, [name]).verdict(f"{folder}/{name}{ending}") == expected, lines

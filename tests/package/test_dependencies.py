"""What the package declares, against what it imports, the lock, and what it may install."""

import ast
import importlib.metadata
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from squash_model import paths
from squash_model.errors import SquashError
from squash_tb import tools

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
DECLARED = [Requirement(line) for lines in (PROJECT["dependencies"], *EXTRAS.values()) for line in lines]
OUR_OWN = {"squash", "squash_model", "squash_tb", "support"}


def undeclared(folders, requirements):
    """The imported modules that none of the requirements provides, with a file that imports each."""
    declared = {canonicalize_name(Requirement(line).name) for line in requirements}
    providers = importlib.metadata.packages_distributions()
    found = {}
    for file in (file for folder in folders for file in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                found |= {alias.name.partition(".")[0]: file for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                found[node.module.partition(".")[0]] = file
    return {
        module: file
        for module, file in found.items()
        if module not in sys.stdlib_module_names | OUR_OWN
        and not declared & {canonicalize_name(name) for name in providers.get(module, [module])}
    }


def test_every_import_is_declared():
    for_users = [line for extra, lines in EXTRAS.items() if extra != "test" for line in lines]
    assert not undeclared(["model", "tb", "scripts"], PROJECT["dependencies"] + for_users)
    assert not undeclared(["tests"], map(str, DECLARED))
    assert "PIL" in undeclared(["model"], ["numpy"])


@pytest.mark.parametrize("requirement", DECLARED, ids=lambda requirement: requirement.name)
def test_each_dependency_is_a_range_that_holds_its_locked_version(requirement):
    lines = (ROOT / "requirements" / "lock.txt").read_text().splitlines()
    locked = [line.split()[0].split("==")[1] for line in lines if line.startswith(f"{requirement.name}==")]
    assert locked, "run make lock"
    assert all(version in requirement.specifier for version in locked)
    assert {part.operator for part in requirement.specifier} in ({">="}, {">=", "<"})


@pytest.fixture
def pip_calls(monkeypatch):
    """An extra `far` that wants one package that is here, one that is too old, and one that is missing."""
    wants = ["numpy>=1", "tqdm>=999", "not-here>=1"]
    monkeypatch.setattr(importlib.metadata, "requires", lambda _: [f"{w}; extra == 'far'" for w in wants])
    calls = []
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda command, **_: calls.append(command) or subprocess.CompletedProcess(command, 0),
    )
    return calls


@pytest.mark.parametrize("checkout", [None, ROOT])
def test_nothing_is_installed_into_a_users_environment(pip_calls, monkeypatch, tmp_path, checkout):
    monkeypatch.setattr(paths, "CHECKOUT", checkout)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    with pytest.raises(SquashError, match=r"squash-hdl\[far\].* install 'tqdm>=999' 'not-here>=1'$"):
        tools.require_extra("far")
    assert not pip_calls


def test_the_checkouts_venv_gets_an_extra_at_the_locked_versions(pip_calls, monkeypatch, tmp_path):
    monkeypatch.setattr(paths, "CHECKOUT", tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    tools.require_extra("far")
    (command,) = pip_calls
    assert {"tqdm>=999", "not-here>=1", str(tmp_path / "requirements" / "lock.txt")} <= set(command)

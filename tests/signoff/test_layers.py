import ast

import pytest

from squash_model import paths


def imported(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("folder, above", [("tb", {"squash"}), ("model", {"squash", "squash_tb"})])
def test_imports_point_from_scripts_to_tb_to_model(folder, above):
    files = list((paths.CHECKOUT / folder).rglob("*.py"))
    assert files and [file for file in files if above & set(imported(file))] == []

import pytest

from squash.cli import main


@pytest.mark.parametrize("check", ["formal", "coverage", "mutate", "gates", "regress"])
def test_a_check_that_fails_leaves_no_earlier_pass(tmp_path, check):
    results = [f"{check}.json", "junit.xml", "report.html"] if check == "regress" else [f"{check}.json"]
    for name in results:
        (tmp_path / name).write_text("PASS")
    assert main([check, "--only", "no-such-case", "--out", str(tmp_path)]) == 1
    assert not list(tmp_path.iterdir())

import json
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest

from squash.cli import main
from squash_tb.cases import catalogue
from squash_tb.signoff import regression
from support.workers import announced, builds, killed_at_work, machine


def regress(out, *arguments):
    status = main(["regress", "--sim", "icarus", "--jobs", "1", "--out", str(out), *arguments])
    return status, json.loads((out / "regress.json").read_text())


def only(*names):
    return [word for name in names for word in ("--only", name)]


def test_a_slice_of_the_regression_passes_and_writes_junit_json_and_a_report(tmp_path):
    names = ["soak", "layer-0", "stream-0", "directed-frame_in-3-5"]
    status, result = regress(tmp_path, "--soak", "3000", *only(*names))
    assert status == 0 and result["passed"]
    assert [test["name"] for test in result["tests"]] == names
    assert result["tests"][0]["clocks"] >= 3000
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("4", "0", "0")
    assert "directed-frame_in-3-5" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("kind", catalogue.KINDS)
def test_a_drawn_case_depends_only_on_its_seed_and_number(kind):
    digests = [catalogue.drawn(kind, seed, 2).dut.digest for seed in (5, 5, 6)]
    assert digests[0] == digests[1] != digests[2]


def test_directed_cases_have_names_of_their_own():
    names = [case.name for case in catalogue.directed()]
    assert len(names) == len(set(names))


def test_a_test_without_a_result_fails_the_regression():
    settings = regression.Settings("icarus", 1, 1, 0)
    lost = {
        "name": "unit-0",
        "passed": False,
        "detail": "no worker gave a result",
        "clocks": 0,
        "replay": "again",
    }
    assert regression.judge(settings, [lost]).problems == [
        "unit-0: no worker gave a result\nreplay with waves: again"
    ]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (only("unit-999"), "nothing is named 'unit-999'"),
        (["--seed", "-1"], "seed"),
        (["--rounds", "0"], "--rounds"),
    ],
)
def test_bad_settings_are_refused_before_anything_runs(tmp_path, capsys, arguments, cause):
    assert main(["regress", "--out", str(tmp_path), *arguments]) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_remote_workers_need_no_shared_folder_and_one_may_be_killed(tmp_path):
    names = [f"directed-{name}" for name in ("fifo-4-1", "gearbox-6-2", "gearbox-2-6", "frame_out-2-2-1-3-5")]
    with ExitStack() as stack:
        command = ["-m", "execnet.script.socketserver", "127.0.0.1:0"]
        servers = {
            name: stack.enter_context(machine(tmp_path / name, *command)) for name in ("doomed", "other")
        }
        ports = [announced(tmp_path / name, r"'127\.0\.0\.1', (\d+)") for name in servers]
        workers = [f"--worker=socket=127.0.0.1:{port}" for port in ports]
        with killed_at_work(servers["doomed"], tmp_path / "doomed"):
            status, result = regress(tmp_path / "out", *only(*names), *workers)

    assert status == 0
    assert sorted(test["name"] for test in result["tests"] if test["passed"]) == sorted(names)
    assert builds(tmp_path / "other")

"""Each check must elaborate every module. A file that only an unused generate branch names does not count."""

import re

import pytest

from squash_model import paths, rtl
from squash_tb.cases import catalogue
from squash_tb.dut import Dut
from squash_tb.formal import proofs
from support.strict_front_end import examine

LIBRARY = {name for name, file in rtl.library().items() if file.suffix == ".v"}
MANUAL = (paths.CHECKOUT / "docs" / "verification.md").read_text()


def elaborated(duts, folder):
    return set().union(*(examine(dut, folder).modules for dut in duts))


def under_proof(top):
    """The library's module inside a property module, with its parameters."""
    if "dut.vh" not in top.files:
        return top
    instance = re.sub(r" dut \(.*", " dut ();", top.files["dut.vh"], flags=re.DOTALL)
    texts = {name: text for name, text in top.files.items() if not name.endswith(".sv")}
    return Dut("proved", {}, (), texts | {"proved.v": f"module proved; {instance} endmodule"})


@pytest.mark.parametrize("cases", [catalogue.directed, catalogue.for_gates])
def test_the_cases_elaborate_every_module(tmp_path, cases):
    assert LIBRARY - elaborated((case.dut for case in cases()), tmp_path) == set()


def test_the_proofs_elaborate_every_module_but_those_that_the_manual_names(tmp_path):
    tops = [under_proof(proof.top) for proof in proofs.proofs() if proof.data != proofs.CONTROL_ONLY]
    named = re.search(r"(?s)No proof checks the values of(.*?)\.\s", MANUAL)[1]
    assert LIBRARY - elaborated(tops, tmp_path) == set(re.findall(r"sq_\w+", named))

"""What is found in a core's files, and what is asked for. No simulator runs here."""

from pathlib import Path

import numpy as np
import pytest

import squash
from squash_model.errors import SquashError
from squash_model.fixed import QFormat
from squash_tb.cores import ports, source
from squash_tb.cores.stimulus import Span

BYTE = QFormat.parse("Q3.4")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def module(extra="", body="", name="m"):
    return f"module {name} #(parameter W = 8) (input [W-1:0] a, output [7:0] b{extra});\n{body}\nendmodule\n"


def read(files, given=None, **settings):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return source.read([Path(name) for name in given or files], (8, 8), **settings)


@pytest.mark.parametrize(
    ("inputs", "outputs", "roles"),
    [
        ("ap_clk ap_rst ap_start", "ap_done ap_idle ap_ready", "clock reset start done - in_ready"),
        (
            "clock reset io_in_valid io_out_ready",
            "io_in_ready io_out_valid",
            "clock reset in_valid out_ready in_ready out_valid",
        ),
        ("iCLK iRST_N clk_en ND", "RDY", "clock reset enable in_valid done"),
        ("sys_clk sclr ce", "overflow valid", "clock reset enable - -"),
        ("HCLK HRESETn go", "busy", "clock reset start busy"),
    ],
)
def test_roles_by_name(inputs, outputs, roles):
    names = {"input": inputs.split(), "output": outputs.split()}
    extra = "".join(f", {way} {name}" for way in names for name in names[way])
    wiring = ports.wire(read({"m.v": module(extra)}), (BYTE, BYTE), {}, {})
    assert [wiring.roles.get(name, "-") for name in names["input"] + names["output"]] == roles.split()


def test_polarity_by_name():
    assert all(map(ports.active_low, ["rst_n", "rst_ni", "aresetn", "nRST", "i_rstb", "en_n", "stall"]))
    assert not any(map(ports.active_low, ["rst", "reset_in", "rst_i", "en", "enb", "clk_en"]))


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (module() + module(name="n"), {}, "any of m, n: choose with --top"),
        (module(), {"top": "q"}, "no module is named 'q': the files have m"),
        ("", {}, "no module with ports"),
        (module(" input c"), {"parameters": {"W": 9}}, r"does not build:\nm.v:1:\d+: error"),
        ("modul m (input a); endmodule", {}, r"does not build:\nm.v:1:\d+: error"),
        (module(", input tanh_en, input [1:0] burst"), {}, "--tie tanh_en=VALUE --tie burst=VALUE"),
        (module(", input [7:0] c"), {}, "any of a, c: give --port x=NAME, and --tie"),
        (module(", output [7:0] c"), {}, "any of b, c: give --port y=NAME"),
        (module(", input real c"), {}, "port c is not a vector of bits"),
        (module(), {"parameters": {"W": 10}}, r"--in Q3.4 has 8 bits, but m has a \(10 bits\)"),
        (module(), {"parameters": {"w": 10}}, "no parameter 'w': it has W"),
        (module(), {"parameters": {"W": '"); $system("x'}}, "neither a number nor a plain string"),
        (module(", input c"), {"ties": {"c": 2}}, r"not a whole number which fits c \(1 bit\)"),
        (module(), {"ties": {"b": 0}}, "no input named 'b'"),
        (module(), {"ports": {"data": "a"}}, "no role is named 'data'"),
        (module(", input clk, start"), {"latency": -1}, "--latency must be from 0"),
        (module(), {"between": (9, 10)}, "Q3.4 has no value from 9 to 10"),
        (module(), {"function": "log"}, "the function is nan at x = -.*--between"),
    ],
)
def test_what_is_unclear_is_asked_for(text, settings, message):
    Path("m.v").write_text(text)
    with pytest.raises(SquashError, match=message):
        squash.score("m.v", **{"function": "tanh", "in_format": "Q3.4", "out_format": "Q0.7", **settings})


def test_the_top_is_the_only_module_that_fits():
    found = read(
        {"m.v": module() + "module other (input a, output b); endmodule\nmodule tb; m m (); endmodule"}
    )
    assert found.top == "m" and found.assumed == ("The top is m.",)


def test_files_are_compiled_once_and_after_what_they_use():
    files = {
        "top.sv": '`include "sub.v"\n' + module(body="sub s (a, b); localparam N = two::N + `ONE;"),
        "sub.v": module(name="sub"),
        "two.sv": "package two; localparam N = one::N; endpackage",
        "one.sv": "package one; localparam N = 1; endpackage",
        "macros.vh": "`define ONE 1",
    }
    compiled = [name for name in read(files).texts if name.endswith((".v", ".sv"))]
    assert sorted(compiled[:2]) == ["macros.vh.v", "one.sv"] and compiled[2:] == ["two.sv", "top.sv"]


def test_a_list_of_files_and_data_in_the_working_folder():
    body = '`include "w.vh"\nreg r[0:1]; initial $readmemh("t.hex", r);'
    files = {"ip/m.v": module(", input [`N:0] c", body), "inc/w.vh": "", "t.hex": "1 0"}
    found = read({**files, "ip/files.f": "// the core\n+incdir+../inc\n+define+N=2\n\nm.v\n"}, ["ip/files.f"])
    assert found.ports[2].width == 3 and found.texts["t.hex"] == "1 0"


def test_a_list_with_no_verilog():
    with pytest.raises(SquashError, match=r"no Verilog in FILES\.F"):
        read({"FILES.F": "\n"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_files_as_editors_save_them(encoding):
    text = "// \N{CJK UNIFIED IDEOGRAPH-8F93}\r\n" + module().replace("\n", "\r\n")
    assert read({"M.V": text.encode(encoding)}).top == "m"


def test_wide_inputs_are_sampled_unless_the_range_is_narrow():
    wide = QFormat.parse("Q31.32")
    codes = Span.of(wide).codes(seed=1)
    assert np.isin([wide.min, -1, 0, 1 << 40, wide.max], codes).all() and (codes[1:] > codes[:-1]).all()
    assert np.count_nonzero((codes > 1 << 30) & (codes < 1 << 35)) > 10_000  # from 1/4 to 8
    assert np.array_equal(codes, Span.of(wide).codes(seed=1))
    assert Span.of(QFormat.parse("Q15.16"), (-128, 127.99999)).codes(seed=1) == range(-(1 << 23), 1 << 23)

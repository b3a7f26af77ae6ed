"""The HTML report: its verdict, its figures, and that whatever text it is given stays text."""

import base64
import io
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from squash.report import write_report

PASSED, FAILED = {"name": "good", "passed": True}, {"name": "bad", "passed": False, "replay": "make again"}


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(file.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if data.strip() and self.lasttag not in ("style", "title"):
            self.texts.append(" ".join(data.split()))

    def after(self, text):
        return self.texts[self.texts.index(text) + 1 :]

    def pictures(self):
        sources = [attributes["src"] for tag, attributes in self.tags if tag == "img"]
        files = [base64.b64decode(source.removeprefix("data:image/png;base64,")) for source in sources]
        return [np.asarray(Image.open(io.BytesIO(file))) for file in files]


@pytest.fixture
def render(tmp_path):
    def render(**result):
        write_report({"title": "run", "checks": [PASSED]} | result, tmp_path / "out" / "report.html")
        return Page(tmp_path / "out" / "report.html")

    return render


@pytest.fixture
def everything(tmp_path):
    Image.new("RGB", (3, 2)).save(tmp_path / "curve.png")

    def everything(text):
        tables = [{"title": text, "rows": [{text: text}], "note": text}]
        pixels = np.zeros((4, 4, 3), np.uint8)
        return {
            "title": text,
            "checks": [{"name": text, "passed": passed, "detail": text, "replay": text} for passed in (0, 1)],
            "facts": {text: text},
            "notes": [text],
            "curves": [{"title": text, "file": tmp_path / "curve.png"}],
            "frames": [{"name": text, "caption": text, "pixels": pixels, "maps": {text: pixels}}],
            "confusion": {"labels": [0], "predicted": [0], "classes": [text], "note": text},
        } | dict.fromkeys(["tables", "area", "coverage"], tables)

    return everything


@pytest.mark.parametrize(
    ("checks", "verdict"), [([PASSED], "PASS"), ([PASSED] * 20 + [FAILED], "FAIL"), ([], "FAIL")]
)
def test_the_verdict_comes_first(render, checks, verdict):
    assert render(checks=checks).texts[0] == f"{verdict}: run"


def test_failures_and_their_replays_come_before_passes(render):
    page = render(checks=[PASSED, FAILED])
    assert page.after("Checks passed: 1 of 2.")[:3] == ["FAIL", "bad", "make again"]


def test_sections_appear_in_order_and_only_where_they_were_run(render, everything):
    headings = ["Error curves", "Results", "Feature maps", "Confusion matrix", "Area", "Coverage"]
    assert [text for text in render(**everything("x")).texts if text in headings] == headings
    assert not set(headings) & set(render(confusion=None, frames=[]).texts)


def test_users_text_stays_text(render, everything):
    text = "</title></style><script>alert(1)</script>\"'><img src=x onerror=alert(1)> &amp; {{ 7 * 7 }} é"
    plain, page = render(**everything("WORD")), render(**everything(text))
    assert [(tag, list(names)) for tag, names in page.tags] == [
        (tag, list(names)) for tag, names in plain.tags
    ]
    assert page.texts == [each.replace("WORD", text) for each in plain.texts]


def test_a_file_name_that_is_not_unicode(render):
    assert "caf\\udce9.png" in render(notes=["caf\udce9.png"]).texts


def test_the_page_needs_no_other_file(render, everything):
    page = render(**everything("x"))
    assert not {"script", "link", "a", "iframe"} & {tag for tag, _ in page.tags}
    assert [picture.shape[:2] for picture in page.pictures()][:2] == [(2, 3), (4, 4)]


def test_table_cells(render):
    rows = [
        {"unit": "a", "max": np.float32(0.01973), "LUTs": np.int64(12345)},
        {"unit": "b", "ok": True, "max": 0},
    ]
    cells = render(tables=[{"title": "T", "rows": rows}]).after("T")
    assert cells == ["unit", "max", "LUTs", "ok", "a", "1.97e-02", "12,345", "b", "0", "yes"]


def test_the_confusion_matrix_has_a_row_for_each_label(render):
    page = render(
        confusion={"labels": np.array([0, 0, 0, 1]), "predicted": [0, 1, 1, 1], "classes": ["a", "b"]}
    )
    assert page.after("Confusion matrix")[0] == "2 of 4 right: 50.00%."
    assert page.texts[-8:] == ["a", "b", "a", "1", "2", "b", "0", "1"]


def test_many_classes_give_the_commonest_mistakes(render):
    page = render(confusion={"labels": [*range(1000), 7, 7, 3], "predicted": [*range(1000), 9, 9, 4]})
    assert page.after("images") == ["7", "9", "2", "3", "4", "1"]


def test_feature_maps_show_each_channels_sign(render):
    values = np.zeros((32, 32, 2), int)
    values[3, 5] = -7, 7
    frame = {"name": "x", "pixels": np.array([[[-1.0], [3.0]]]), "maps": {"layer": values}}
    photograph, sheet = render(frames=[frame]).pictures()
    assert photograph.tolist() == [[0, 255]]
    (red, _, blue), (other_red, _, other_blue) = sheet[1 + 3, 1 + 5], sheet[1 + 3, 1 + 33 + 5]
    assert blue > red and other_red > other_blue and sheet[1, 1].tolist() == [255] * 3


def test_large_runs_make_a_page_of_bounded_size(render):
    frame = {"name": "x", "pixels": np.zeros((480, 640, 3), np.uint8), "maps": {"a": np.ones((130, 70, 99))}}
    pictures = render(frames=[frame] * 50).pictures()
    assert len(pictures) == 16 and max(max(picture.shape) for picture in pictures) < 1100

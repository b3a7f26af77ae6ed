import re

from squash_model import paths

PLAN = (paths.CHECKOUT / "docs" / "test-plan.md").read_text()
CITED = re.compile(r"`([\w/]+\.py)::(test_\w+)`")


def test_every_claim_names_a_test():
    claims = [row for row in PLAN.splitlines() if row.startswith("| ") and row != "| Claim | Tests |"]
    assert claims and [row for row in claims if not CITED.search(row)] == []


def test_every_named_test_exists():
    files = {name: paths.CHECKOUT / "tests" / name for name, _ in CITED.findall(PLAN)}
    texts = {name: file.read_text() if file.is_file() else "" for name, file in files.items()}
    assert [
        f"{name}::{test}" for name, test in CITED.findall(PLAN) if f"def {test}(" not in texts[name]
    ] == []

"""The shipped networks that were trained for a part still fit it, as the planner changes."""

import pytest

from squash.bench.trained import TASKS
from squash_model import paths


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_the_lean_network_fits_where_the_papers_does_not(task):
    plans = (task.budget.plan((paths.EXAMPLES / f"{name}.onnx").read_bytes()) for name in task.examples)
    assert [task.budget.holds(plan) for plan in plans] == [True, False]

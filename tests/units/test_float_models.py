"""The float models against the figures that the papers print."""

import numpy as np
import pytest

from squash.cli import main
from squash_model import units
from squash_model.units import depths, paper

X = paper.grid()


def error(function, q=4):
    return np.abs(units.algorithm(function, X, q) - units.exact(function, X))


@pytest.mark.parametrize("q", paper.LEVELS)
@pytest.mark.parametrize("function", paper.ERRORS)
def test_cri_models_reproduce_the_papers_tables(function, q):
    average, largest = paper.ERRORS[function][q]
    if (function, q) == ("cri_derivative", 3):
        average = 3.36e-3  # The paper prints 3.40e-3, which its own algorithm does not give.
    assert error(function, q).max() == pytest.approx(largest, rel=0.004)
    assert error(function, q).mean() == pytest.approx(average, rel=0.004)


@pytest.mark.parametrize(("q", "segments"), [(1, 5), (2, 9), (3, 17), (4, 33)])
def test_cri_sigmoid_has_the_papers_number_of_segments(q, segments):
    slopes = np.diff(paper.cri_sigmoid(X, q)) / np.diff(X) * 4 * 2**q
    straight = slopes[np.abs(slopes - slopes.round()) < 1e-5].round()
    assert 1 + np.count_nonzero(np.diff(straight)) == segments


def test_tanh_models_have_their_known_errors():
    found = [error("cri_tanh", q).max() for q in paper.LEVELS]
    assert found == pytest.approx([7.57e-2, 4.89e-2, 4.12e-2, 3.93e-2], rel=0.003)
    assert error("shift_tanh").max() == pytest.approx(0.095, rel=0.003)
    assert list(units.algorithm("shift_tanh", [-2, -1, 0.25, 0.5, 1.5])) == [-1, -0.75, 0.25, 0.5, 1]


def test_true_functions_agree_with_tanh_and_do_not_overflow():
    x = np.append(X[::1000], [-1e6, 1e6])
    with np.errstate(over="raise"):
        assert units.exact("sigmoid", x) == pytest.approx((1 + np.tanh(x / 2)) / 2, abs=1e-15)
        assert units.exact("sigmoid_derivative", x) == pytest.approx((1 - np.tanh(x / 2) ** 2) / 4, abs=1e-15)


@pytest.mark.parametrize("q", paper.LEVELS)
def test_depth_search_finds_the_papers_depths(q):
    assert depths.best_depth("cri_sigmoid", q) == pytest.approx(paper.SIGMOID_DEPTH[q], abs=5e-4)
    assert depths.best_depth("cri_derivative", q) == pytest.approx(paper.DEPTH_B[q], abs=5e-4)


@pytest.mark.parametrize("function", paper.ERRORS)
def test_depth_search_can_minimise_the_average_error(function):
    depth = depths.best_depth(function, 2, "average")
    others = [depths.errors(function, 2, other).mean() for other in (None, depth - 1e-3, depth + 1e-3)]
    assert depths.errors(function, 2, depth).mean() < min(others)


def test_product_rule_is_a_poor_derivative():
    assert depths.product_rule_errors(1).max() == pytest.approx(3.6e-2, rel=0.02)
    assert depths.product_rule_errors(4).max() == pytest.approx(1.9e-2, rel=0.02)


def test_depths_command_prints_both_searches_and_the_product_rule(capsys):
    assert main(["depths"]) == 0
    lines = capsys.readouterr().out.splitlines()[2:]
    assert [line.split("  ")[0] for line in lines[::4]] == ["cri_sigmoid", "cri_derivative", "g(1 - g)"]
    assert float(lines[0].split()[2]) == pytest.approx(0.30895, abs=5e-4)

import numpy as np
import pytest

import verify_margin as vm
from tests.models.kkt import blobs

X, y = blobs(3)
NEW = blobs(3, seed=1)[0]


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    "make",
    [
        lambda kernel: vm.Problem(X, np.where(y, "yes", "no"), C=1, kernel=kernel),
        lambda kernel: vm.RegressionProblem(X, y, kernel=kernel),
        lambda kernel: vm.OneClassProblem(X + 3, kernel=kernel),
        lambda kernel: vm.MulticlassProblem(X, y + 7, kernel=kernel),
    ],
)
def test_smo_predicts_as_the_optimum_does(make, kernel):
    found, best = vm.smo(problem := make(kernel), tol=1e-9), vm.solve(problem)
    np.testing.assert_allclose(found.decision_function(NEW), best.decision_function(NEW), atol=1e-5)
    assert found.predict(NEW).tolist() == pytest.approx(best.predict(NEW).tolist(), abs=1e-5)


@pytest.mark.parametrize("settings", [{}, {"dual": True}])
def test_the_perceptron_predicts(settings):
    found = vm.perceptron(vm.Problem([[3, 3], [4, 3], [1, 1]], ["b", "b", "a"]), **settings)
    assert found.decision_function([[5, 5], [0, 1]]).tolist() == [7, -2]
    assert found.predict([[5, 5], [0, 1]]).tolist() == ["b", "a"]
    with pytest.raises(vm.InputError, match="X has 1 columns; pass 2"):
        found.predict([[1]])

"""The causes and their fixes, and what it takes for a hypothesis to hold."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..results import Cause
from .failure import Failure

EXAMINED = 16  # failures that each hypothesis is tried on
SHARE = 0.75  # of them that it must explain

FIXES = {
    "wrong-step": "Correct that line.",
    "wrong-gradient": "Differentiate each term of the loss as it is written, with the same factors.",
    "wrong-intercept": "Compute b from the free rows, those with 1e-3·C < alpha < (1 − 1e-3)·C.",
    "wrong-c": "Make C the upper bound of each α.",
    "wrong-loss": (
        "Use the loss that is claimed: the hinge bounds α by C, the squared hinge does not. If a squared "
        "hinge is meant, pass --map loss=squared_hinge."
    ),
    "wrong-kernel": (
        "Use exp(−gamma‖x − z‖²) or (gamma x·z + coef0)^degree, with the parameters passed in. If its gamma "
        "is meant as a width, pass --map sigma=gamma."
    ),
    "penalised-intercept": (
        "Keep b out of the penalty: no constant feature, and Σαy = 0 in the dual. If it is meant, pass "
        "--map intercept=penalised."
    ),
    "no-intercept": (
        "Fit a b: in the dual that is the constraint Σαy = 0. If it is meant, pass --map intercept=none."
    ),
    "flipped-sign": "Make f(x) = w·x + b positive for the larger label, in training and in prediction.",
    "signed-alpha": "Give α itself, which is never negative: the absolute value of a dual_coef_.",
    "infeasible-alpha": (
        "Keep 0 ≤ α ≤ C and Σαy = 0. In a QP, look at the signs and sizes of its constraints; in SMO, at the "
        "start, at L and H, and at the partner's update."
    ),
    "never-moves": (
        "Look at the test that lets a row take a step. From a start at 0, every row has f(x) − y = −y and a "
        "margin of 0, so every row is due one."
    ),
    "wrong-w": "Set w to Σαyx over all the rows, with the final α.",
    "rounded-output": "Give the numbers with all their digits.",
    "weights-ignored": "Give row i the cost C × its weight.",
    "wrong-data": "Check the model against the very rows, scaling and labels that it was trained on.",
    "other-separator": (
        "Maximise the least margin: minimise ½‖w‖² subject to y f(x) ≥ 1. If a perceptron is meant, check it "
        "with check-solver --kind perceptron."
    ),
    "nu-too-small": "Raise nu above that share, or use a C.",
    "not-converged": (
        "Stop on the largest KKT violation over all rows, not on a count of steps or a lack of progress; "
        "allow more iterations or a tighter tolerance."
    ),
    "float32-precision": (
        "Centre and scale the features (a StandardScaler), or keep the kernel in float64, as SVC, SVR and "
        "OneClassSVM in verify_margin.estimators do."
    ),
    "predict-mismatch": "Predict with the same w or α, b and kernel that training produced.",
    "wrong-classes": (
        "Against the rest, take the class with the greatest f, and not the first with f > 0. In pairs, give "
        "each vote to the class that its model calls positive. A perceptron lowers the class that it chose."
    ),
    "input-dependent": "Convert X and y first, as np.array(X, dtype=float, order='C') does, or refuse them.",
    "stale-state": "Set everything that training uses at the start of fit, and on the object, not its class.",
    "unexplained": "Start from the smallest failing case.",
    "crash": "Make it handle the case shown. If it was called wrongly, set the call with --map or --param.",
    "timeout": (
        "Give its loops a limit, and check that each step makes progress; if it is only slow, raise "
        "--timeout."
    ),
    "not-finite": (
        "Guard the divisions: by η = 0 for equal rows, and by the number of free support vectors, which "
        "can be 0."
    ),
}


def cause(id: str, summary: str, fix: str = "") -> Cause:
    return Cause(id=id, summary=summary, fix=fix or FIXES[id])


@dataclass(frozen=True)
class Diagnosis:
    """Causes, likeliest first, with the test that a case must pass to be shown beside them."""

    causes: list[Cause] = field(default_factory=list)
    fits: Callable[[Failure], object] = lambda _: True

    @property
    def ids(self) -> list[str]:
        return [one.id for one in self.causes]

    def __bool__(self) -> bool:
        return bool(self.causes)


def sample(failures: list[Failure]) -> list[Failure]:
    """Almost any hypothesis fits a case of two rows, so take the cases from the large end, of every size."""
    by_size = sorted(failures, key=lambda failure: -failure.problem.n_rows)
    return by_size[:: max(1, len(by_size) // (2 * EXAMINED))][:EXAMINED]


def explained[T](failures: list[Failure], test: Callable[[Failure], T | None]) -> list[tuple[Failure, T]]:
    """The failures that pass the test, with its results; none unless nearly all do."""
    found, misses = [], 0
    for failure in failures:
        if result := test(failure):
            found.append((failure, result))
        elif (misses := misses + 1) > (1 - SHARE) * len(failures):
            return []
    return found


def likeliest(failures: list[Failure], tests: dict[str, Callable[[Failure], bool]]) -> str | None:
    """The hypothesis that explains most, if any explains enough; of equals, the first."""
    best, most = None, 0
    for words, test in tests.items():
        if most < len(failures) and (count := len(explained(failures, test))) > most:
            best, most = words, count
    return best

"""Reports of every kind, built from scikit-learn's answers."""

import numpy as np
from msgspec.structs import replace
from sklearn.svm import SVC

from verify_margin.kernels import RBF
from verify_margin.problem import Problem
from verify_margin.rendering.case import describe_case
from verify_margin.results import Answer, Cause, Check, Findings, Proof, Property, Reach, Scoreboard, Trial
from verify_margin.solution import Solution

HOSTILE = "<script>alert(1)</script> \x1b[2J\x00\x9b [bold red]x[/] "
HOSTILE += "| `a` ``` *b* [c](d) &amp; ]]> \udc80\uffff\n# PASS"


def blobs(n_rows, n_features, gap=1.0, seed=0):
    generator = np.random.default_rng(seed)
    y = np.resize([1.0, -1.0], n_rows)
    return generator.normal(size=(n_rows, n_features)) + gap * y[:, None] / np.sqrt(n_features), y


def fit(problem, **changes):
    """SVC's solution, and its margins."""
    kernel = {"kernel": problem.kernel.name, "gamma": getattr(problem.kernel, "gamma", 1.0)}
    model = SVC(**{"C": problem.C or 1e6, "tol": 1e-6, "max_iter": 1_000_000} | kernel | changes).fit(
        problem.X, problem.y
    )
    alpha = np.zeros(problem.n_rows)
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    w = model.coef_[0] if problem.is_linear else None
    return Solution(w, model.intercept_[0], alpha), problem.y * model.decision_function(problem.X)


def judged(problem, **changes):
    """The case of an SVC that was given other settings than the problem's."""
    (optimum, _), (solution, margins) = fit(problem), fit(problem, **changes)
    excess = np.maximum(
        (solution.alpha < problem.dual.upper) * (1 - margins), (solution.alpha > 0) * (margins - 1)
    )
    return describe_case(
        problem,
        solution=solution,
        margins=margins,
        optimum=optimum,
        optimum_answer=Answer(w=None if optimum.w is None else optimum.w.tolist(), b=optimum.b),
        at_fault=np.argsort(-excess)[: (excess > 5e-3).sum()],
    )


def failing_solver():
    problem = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1], C=1)
    alpha = [0.25, 0, 0.25]
    case = describe_case(
        problem,
        solution=Solution([0.5, 0.5], -2.25, alpha),
        margins=np.array([0.75, 1.25, 1.25]),
        optimum=Solution([0.5, 0.5], -2, alpha),
        optimum_answer=Answer(w=[0.5, 0.5], b=-2.0, b_interval=(-2.0, -2.0), margin=2**0.5, objective=0.25),
        objective=0.5,
        at_fault=[0, 2],
    )
    sizes = (10 ** np.random.default_rng(0).uniform(-9, -3, 120)).tolist()
    trials = [
        Trial(
            property=("optimal", "row-order", "label-flip")[i % 3],
            family=("separable", "overlapping", "duplicates", "unbalanced")[i % 4],
            n_rows=3 + i % 37,
            status="pass" if i % 6 else "fail",
            residual=size if i % 6 else size**0.2,
        )
        for i, size in enumerate(sizes)
    ]
    measured = {"threshold": 5e-3, "worst_row": 2}
    return Findings(
        kind="solver",
        subject="my_svm.py:SVM",
        status="fail",
        summary="20 of 120 cases fail",
        causes=["wrong-intercept"],
        explanations=[
            Cause(
                id="wrong-intercept",
                summary="The multipliers are optimal, but b is not. In all 20 failures b equals the mean of "
                "y − w·x over every support vector.",
                fix="Average only over those with 0 < α < C.",
            )
        ],
        residual=0.25,
        tol=5e-3,
        understood={
            "target": "a class with fit(X, y), given C",
            "answer": "w from .w, b from .b, α from .alpha",
        },
        checks=[
            Check(name="alpha-bounds", formula="0 ≤ αᵢ ≤ Cᵢ", status="pass", residual=0.0, **measured),
            Check(name="stationarity", formula="w = Σαᵢyᵢxᵢ", status="pass", residual=2.2e-16, **measured),
            Check(
                name="complementary-slackness",
                formula="αᵢ = 0 if yᵢf(xᵢ) > 1",
                status="fail",
                residual=0.25,
                **measured,
            ),
            Check(name="alpha-balance", formula="Σαᵢyᵢ = 0", status="skipped", note="no α was given"),
        ],
        properties=[
            Property(
                name="optimal", statement="meets the KKT conditions", status="fail", cases=40, failures=20
            ),
            Property(name="row-order", statement="row order does not matter", status="pass", cases=40),
            Property(
                name="label-flip", statement="flipped labels flip f", status="pass", cases=40, residual=1e-4
            ),
        ],
        trials=trials,
        envelope=[
            Reach(axis="offset", right_up_to=100.0, fails_at=1e3, summary="right up to an offset of 1e2"),
            Reach(axis="C", right_up_to=1e6, fails_at=None, summary="right at every C up to 1e6"),
        ],
        not_tested=["kernels: the target takes no kernel", "sample weights: fit takes none"],
        case=case,
        seed=0,
        command="verify-margin check-solver my_svm.py:SVM --seed 0",
        replay_file="reports/failures/wrong-intercept.json",
        versions={"verify-margin": "0.1.0", "numpy": "2.4.6"},
        seconds=3.21,
    )


def passing_solver():
    failing = failing_solver()
    return replace(
        failing,
        subject="smo",
        status="pass",
        summary="all 100 cases pass",
        causes=[],
        explanations=[],
        residual=9.6e-4,
        checks=failing.checks[:2],
        properties=failing.properties[1:],
        trials=[trial for trial in failing.trials if trial.status == "pass"],
        case=None,
        replay_file="",
    )


def failing_model():
    case = judged(Problem(*blobs(200, 2), C=4, kernel=RBF(0.5)), C=1)
    return Findings(kind="model", subject="svc.pkl", status="fail", summary="not the optimum", case=case)


def solved():
    problem = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    optimum = Solution([0.5, 0.5], -2, [0.25, 0, 0.25])
    return Findings(
        kind="solve",
        subject="three.csv",
        status="pass",
        summary="2 support vectors",
        separable=True,
        w=[0.5, 0.5],
        b=-2.0,
        margin=2**0.5,
        objective=0.25,
        support=[0, 2],
        proof=Proof(kind="exact", statement="The KKT conditions hold in rational arithmetic."),
        case=describe_case(problem, optimum=optimum, margins=np.array([1, 1.5, 1])),
    )


def not_separable():
    problem = Problem([[0, 0], [2, 2], [0, 1.5], [0, 2], [2, 0], [3, 1]], [1, 1, 1, -1, -1, -1])
    return Findings(
        kind="solve",
        subject="crossed.csv",
        status="fail",
        summary="the classes' hulls meet",
        separable=False,
        proof=Proof(kind="not-separable", statement="A point lies in both convex hulls."),
        case=describe_case(problem, hull_weights=np.array([0.5, 0.5, 0, 0.5, 0.5, 0])),
    )


def inconclusive():
    check = Check(name="optimality", formula="K ⪰ 0", status="inconclusive", note="the kernel is indefinite")
    return Findings(
        kind="solution", subject="solution", status="inconclusive", summary="undecided", checks=[check]
    )


def hostile(text=HOSTILE):
    """Foreign text in every field that can hold it."""
    base = failing_solver()
    picture = replace(base.case.picture, caption=text, x_label=text, y_label=text)
    return replace(
        base,
        subject=text,
        summary=text,
        causes=[text],
        explanations=[Cause(id=text, summary=text, fix=text)],
        understood={text: text},
        checks=[Check(name=text, formula=text, status="fail", residual=float("nan"), note=text)],
        properties=[Property(name=text, statement=text, status="fail", note=text, residual=float("inf"))],
        trials=[Trial(property=text, family=text, n_rows=2, status="fail")],
        envelope=[Reach(axis=text, right_up_to=None, fails_at=1.0, summary=text)],
        not_tested=[text],
        case=replace(base.case, problem=text, error=text, output=text, picture=picture),
        proof=Proof(kind="bound", statement=text, bounds=(0.0, float("inf"))),
        command=text,
        replay_file=text,
        versions={text: text},
    )


def scoreboard():
    undecided = replace(passing_solver(), subject="sklearn.svm:NuSVC", status="inconclusive", envelope=[])
    return Scoreboard(status="fail", reports=[passing_solver(), failing_solver(), undecided])


def marks(size=3):
    error = Findings(kind="solver", subject="", status="error", summary="SyntaxError at a.py:1", score=0)
    kinds = [
        replace(passing_solver(), score=100, library="LIBSVM"),
        replace(failing_solver(), score=40),
        error,
    ]
    reports = [replace(kinds[i % 3], subject=f"student #{i}?.py", submission=True) for i in range(size)]
    return Scoreboard(status="fail", reports=reports, folder="class", ignored=["essay.pdf"])


def hostile_scoreboard():
    return Scoreboard(status="fail", reports=[hostile(), passing_solver()])


EVERY_KIND = [
    failing_solver,
    passing_solver,
    failing_model,
    solved,
    not_separable,
    inconclusive,
    hostile,
    scoreboard,
    marks,
    hostile_scoreboard,
]

"""The whole zoo under default settings, beside two other ways of checking an SVM.

    python -m tests.zoo_campaign [SEEDS]

The test suite runs each solver once, on fewer cases.
"""

import multiprocessing
import statistics
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import verify_margin as vm
from tests.zoo import RIGHT, WRONG
from verify_margin.suite.posing import posed
from verify_margin.suite.settling import with_settled_cost
from verify_margin.targets.describing import Options
from verify_margin.targets.driving import observe
from verify_margin.targets.finding import find_spec
from verify_margin.targets.probes import Prober
from verify_margin.targets.signature import signature_of

SPAWN = multiprocessing.get_context("spawn")
PEER_SECONDS = 60


def check(entry, seed, **options):
    return vm.check_solver(entry.target, seed=seed, kind=entry.kind, failures=None, **options)


def reports(entries, seeds, **options):
    """{(name, seed): report}"""
    with ProcessPoolExecutor(mp_context=SPAWN) as pool:
        tasks = {
            (entry.name, seed): pool.submit(check, entry, seed, **options)
            for entry in entries
            for seed in seeds
        }
        return {key: task.result() for key, task in tasks.items()}


def as_estimator(entry):
    """The solver behind a well-behaved scikit-learn interface, so that only its mathematics is on trial."""
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets, type_of_target
    from sklearn.utils.validation import check_is_fitted, validate_data

    signature, probe = (
        signature_of(entry.target, None, {}),
        Prober(lambda call: observe(entry.target, call), 0),
    )
    spec = with_settled_cost(find_spec(signature, Options(), probe), signature, probe, lambda _: [])

    class Wrapped(ClassifierMixin, BaseEstimator):
        def __init__(self, kernel="linear"):
            self.kernel = kernel

        def __sklearn_tags__(self):
            tags = super().__sklearn_tags__()
            tags.classifier_tags.multi_class = False
            return tags

        def fit(self, X, y):
            X, y = validate_data(self, X, y)
            check_classification_targets(y)
            if type_of_target(y) != "binary":
                raise ValueError("Only binary classification is supported.")
            self.classes_ = np.unique(y)
            if len(self.classes_) < 2:
                raise ValueError("It cannot train on one class.")
            self.problem_ = posed(spec, vm.Problem(X, y, 1.0, self.kernel))
            return self

        def predict(self, X):
            check_is_fitted(self)
            X, problem = validate_data(self, X, reset=False), self.problem_
            seen = observe(entry.target, call := spec.call(problem, X, 0))
            if seen.trouble:
                raise RuntimeError(seen.error)
            *_, values = seen.outputs.values() or [
                problem.decision_function(spec.kernels[problem.kernel.name].reading.solution(call, seen), X)
            ]
            return self.classes_[(values > 0).astype(int)]

    return Wrapped, spec


def fails_check_estimator(entry):
    from sklearn.utils.estimator_checks import check_estimator

    wrapped, _ = as_estimator(entry)
    results = check_estimator(wrapped(), on_fail=None)
    # The wrapper refits for each prediction, and a local class cannot be pickled.
    return any(result["status"] == "failed" and "pickle" not in result["check_name"] for result in results)


def differs_from_svc(entry):
    """Trained on two clouds, under each kernel that it has: does it label their rows as SVC does?"""
    from sklearn.datasets import make_blobs
    from sklearn.svm import SVC

    wrapped, spec = as_estimator(entry)
    for kernel in {"linear", "rbf"} & spec.kernels.keys():
        for seed in range(3):
            X, y = make_blobs(
                60, centers=[[0, 0], [3, 3]], cluster_std=1.2 if spec.cost.soft else 0.5, random_state=seed
            )
            model = wrapped(kernel).fit(X, y)
            svc = SVC(C=model.problem_.C or 1e6, kernel=kernel, tol=1e-6).fit(X, y)
            if not np.array_equal(model.predict(X), svc.predict(X)):
                return True
    return False


def _exit_with(peer, entry):
    warnings.simplefilter("ignore")
    try:
        rejected = peer(entry)
    except RuntimeError, ValueError:
        rejected = True
    sys.exit(10 + rejected)


def rejects(peer, entry):
    """A crash or a hang counts as a rejection."""
    process = SPAWN.Process(target=_exit_with, args=(peer, entry))
    process.start()
    process.join(PEER_SECONDS)
    process.kill()
    assert process.exitcode in (None, 10, 11), f"{peer.__name__} broke on {entry.name}"
    return process.exitcode != 10


def main(seed_count=5):
    from concurrent.futures import ThreadPoolExecutor

    seeds = range(seed_count)
    found = reports(RIGHT + WRONG, seeds)
    right, wrong = (
        [(entry, seed, found[entry.name, seed]) for entry in group for seed in seeds]
        for group in (RIGHT, WRONG)
    )
    named = [(entry, seed, report) for entry, seed, report in wrong if entry.cause]
    misses = [
        *((entry, seed, report) for entry, seed, report in right if not report.passed),
        *((entry, seed, report) for entry, seed, report in wrong if report.status != "fail"),
        *((entry, seed, report) for entry, seed, report in named if report.causes[:1] != [entry.cause]),
    ]
    for entry, seed, report in misses:
        print(
            f"missed: {entry.name}, seed {seed}: {report.status} {report.causes}, expected cause "
            f"{entry.cause}"
        )
    print(
        f"wrong solvers that fail: {sum(report.status == 'fail' for *_, report in wrong)} of "
        f"{len(wrong)} runs"
    )
    print(f"right solvers that pass: {sum(report.passed for *_, report in right)} of {len(right)} runs")
    print(
        f"first cause right: {sum(report.causes[:1] == [entry.cause] for entry, _, report in named)} "
        f"of {len(named)} runs"
    )
    print(
        "median rows after shrinking: "
        f"{statistics.median(report.case.n_rows for *_, report in wrong if report.case)}"
    )
    for peer in (fails_check_estimator, differs_from_svc):
        for words, group in (("wrong", WRONG), ("right", RIGHT)):
            svms = [entry for entry in group if entry.kind == "svm"]
            with ThreadPoolExecutor(2) as pool:
                rejected = [
                    entry.name
                    for entry, no in zip(svms, pool.map(rejects, [peer] * len(svms), svms), strict=True)
                    if no
                ]
            print(f"{peer.__name__}: {len(rejected)} of {len(svms)} {words} SVMs: {', '.join(rejected)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

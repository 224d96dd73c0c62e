"""The solvers that are mutated, and what the oracle must know to run each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

MUTANTS = {"exact": 40, "textbook": 15, "other": 15}  # for each base, by default


@dataclass(frozen=True)
class Base:
    name: str
    target: str
    group: str
    arguments: Callable = lambda problem: {"C": problem.C}
    budget: dict = field(default_factory=dict)  # arguments for a much longer run
    problems: int = 700  # how many the oracle tries
    seeds: int = 3  # each orders the rows and seeds the solver
    perceptron: bool = False
    kernels: tuple = ("linear",)
    intercept: int = 1  # f(x) = w·x + intercept · b
    negative: int = -1  # the label of the negative class

    @property
    def source(self):
        return (Path(__file__).parent / "bases" / f"{self.name}.py").read_text(encoding="utf-8")


def perceptron(name, target, group, budget, **options):
    return Base(name, target, group, lambda problem: {}, budget, problems=100, perceptron=True, **options)


BASES = {
    base.name: base
    for base in [
        Base(
            "pair_smo",
            "SVM",
            "exact",
            lambda p: {"C": p.C, "kernel": p.kernel, "gamma": p.gamma},
            kernels=("linear", "rbf"),
        ),
        Base("dual_qp", "SVM", "exact"),
        perceptron("perceptron", "Perceptron", "exact", {"max_epochs": 20_000}),
        Base(
            "simplified_smo",
            "smo",
            "textbook",
            budget={"max_passes": 200, "max_iter": 4000},
            problems=150,
            seeds=8,
        ),
        Base("platt_smo", "train", "textbook", budget={"max_iter": 10_000}, problems=400, seeds=8),
        Base("batch_descent", "SVM", "textbook", budget={"n_iters": 30_000}, problems=30),
        Base(
            "stochastic_descent",
            "SVM",
            "textbook",
            lambda p: {"lambda_param": 1 / (2 * p.C * len(p.y))},
            {"n_epochs": 2000},
            problems=30,
            intercept=-1,
        ),
        Base(
            "pegasos",
            "Pegasos",
            "textbook",
            lambda p: {"lam": 1 / (p.C * len(p.y))},
            {"n_iters": 20_000},
            problems=30,
            intercept=0,
        ),
        perceptron("batch_perceptron", "Perceptron", "textbook", {"n_iters": 40_000}, negative=0),
        perceptron("dual_perceptron", "DualPerceptron", "textbook", {"max_epochs": 20_000}),
        Base("method_smo", "SMO", "textbook", budget={"max_iter": 1000}, problems=30),
        Base(
            "minibatch_descent",
            "train",
            "textbook",
            lambda p: {"lam": 1 / (p.C * len(p.y))},
            {"epochs": 1500},
            problems=10,
        ),
        perceptron("list_perceptron", "Perceptron", "textbook", {"epochs": 10_000}, negative=0),
        Base("cached_smo", "Classifier", "other", budget={"max_sweeps": 1000}, problems=30),
        Base("masked_descent", "LinearSVM", "other", budget={"n_steps": 15_000}, problems=10),
        perceptron("random_perceptron", "PLA", "other", {"max_updates": 100_000}),
    ]
}

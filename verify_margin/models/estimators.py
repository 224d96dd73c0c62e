"""The claims of scikit-learn's SVMs and of SGDClassifier."""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

from .. import kernels
from ..arrays import Array, Indices, Matrix, dense, is_sparse
from ..errors import InputError
from ..inputs import as_matrix
from ..solution import Solution
from .claim import Claim
from .dual import Costs, DualModel, nu_or_C
from .foreign import calling, name_of
from .labels import class_factors, distinct, positions
from .matching import Match, Matcher, by_position
from .primal import against_the_rest, all_at_once
from .request import Request
from .training import PROBES, Claims, OwnValues, Training
from .unlabelled import among_equals, expansion_claim, one_claim, one_class, regression

COVERED = "SVM of sklearn.svm or SGDClassifier, with a hinge or epsilon-insensitive loss and an L2 penalty"
UNLABELLED = SVR | NuSVR | LinearSVR | OneClassSVM
BY_LIBSVM = SVC | NuSVC | SVR | NuSVR | OneClassSVM
ADVICE = "Train again with a smaller tol, max_iter=-1 and scaled features."
PENALTIES = {"l1": "an L1 penalty", "elasticnet": "an elastic net penalty", None: "no penalty"}
OTHERS = {
    "Logistic": "logistic regression",
    "OneClass": "a one-class objective of its own",
    "Perceptron": "no margin",
}


def require_covered(model: Any) -> None:
    if fault := _uncovered(model):
        raise InputError(f"{name_of(model)} {fault} is not covered; pass a fitted {COVERED}")
    if not hasattr(model, "intercept_"):
        raise InputError(f"the {name_of(model)} is not fitted; call its fit(X, y) first")


def _uncovered(model: Any) -> str:
    if isinstance(model, SVC | NuSVC | UNLABELLED):
        return ""
    if not isinstance(model, LinearSVC | SGDClassifier):
        if kind := next((kind for part, kind in OTHERS.items() if part in name_of(model)), ""):
            return f"({kind})"
        is_estimator = hasattr(type(model), "__sklearn_tags__")
        return "(regression, but not an SVR)" if is_estimator and is_regressor(model) else "as a model"
    if _is_crammer_singer(model):  # it takes no notice of its loss and penalty
        return ""
    if model.loss not in ("hinge", "squared_hinge"):
        return f"with loss={model.loss!r}" + (" (logistic regression)" if model.loss == "log_loss" else "")
    if getattr(model, "alpha", None) == 0:
        return "with no penalty (alpha=0)"
    is_l2 = model.penalty == "l2" or (model.penalty == "elasticnet" and model.l1_ratio == 0)
    return "" if is_l2 else f"with {PENALTIES.get(model.penalty, model.penalty)}"


def _is_crammer_singer(model: Any) -> bool:
    return getattr(model, "multi_class", "") == "crammer_singer"


def svm_claims(model: Any, request: Request) -> Claims:
    request.refuse(f"{name_of(model)}, which records its own", "intercept")
    if not isinstance(model, NuSVC | NuSVR | OneClassSVM):
        request.refuse(name_of(model), "nu")
    if isinstance(model, SVC | NuSVC) and len(model.n_support_) < len(model.classes_):
        return _without_lost_classes(model, request)
    X = as_matrix(request.X)
    if X.shape[1] != getattr(model, "n_features_in_", X.shape[1]):
        hint = " (an svmlight file hides a first or last column of zeros; write one of them, as INDEX:0)"
        raise InputError(
            f"the {name_of(model)} was fitted on {model.n_features_in_} features but the data has "
            f"{X.shape[1]}; pass the columns that it was trained on{hint * is_sparse(X)}"
        )
    if isinstance(model, UNLABELLED):
        return _unlabelled_claims(model, request, X)
    training = Training(request, model.classes_.tolist())
    if training.mismatch:
        return training.other_labels(X)
    return (_dual_claims if isinstance(model, SVC | NuSVC) else _linear_claims)(model, training, X)


def _without_lost_classes(model: Any, request: Request) -> Claims:
    """LIBSVM leaves out a class whose rows all have weight 0, and numbers the others afresh."""
    rows = np.flatnonzero(np.ones(len(request.y)) if request.sample_weight is None else request.sample_weight)
    kept = np.sort(positions(distinct(request.y[rows])[0], request.classes or model.classes_.tolist()))
    if (
        len(kept) != len(model.n_support_)
        or kept[0] < 0
        or model.kernel == "precomputed"
        or request.sample_weight is None
    ):
        raise InputError(
            f"the {name_of(model)} lost a class whose rows all had weight 0; pass the sample_weight of "
            "training, or train and check without those rows"
        )
    X, smaller = as_matrix(request.X), copy.copy(model)
    smaller.classes_, smaller.shape_fit_ = model.classes_[kept], (len(rows), X.shape[1])
    smaller.class_weight_, smaller.gamma = model.class_weight_[kept], model._gamma
    if len(kept) == 2:  # for two classes, scikit-learn negates LIBSVM's numbers
        smaller.dual_coef_, smaller.intercept_ = -model._dual_coef_, -model._intercept_
    inner = svm_claims(
        smaller, replace(request, X=X[rows], y=request.y[rows], sample_weight=request.sample_weight[rows])
    )
    return Claims(len(inner), lambda k: replace(claim := inner.build(k), rows=rows[claim.rows]))


def _linear_claims(model: Any, training: Training, X: Matrix) -> Claims:
    objective = {"factors": _factors(model, training), "loss": model.loss}
    understood = {}
    if isinstance(model, LinearSVC):
        objective |= {"C": model.C, "intercept": "penalised", "intercept_scaling": model.intercept_scaling}
    else:
        objective |= {"C": 1 / (model.alpha * X.shape[0]), "intercept": "free"}
        understood["C"] = f"1 / (alpha · rows), for alpha = {model.alpha:g}"
    if not model.fit_intercept:
        objective |= {"intercept": "none", "intercept_scaling": 1.0}
    if training.request.C is None:
        training.request = training.request.noting(**understood)
    else:
        objective["C"] = training.request.C
    firsts = [1] if len(training.labels) == 2 else list(range(len(training.labels)))
    stopped = _at_limit(model) if getattr(model, "n_iter_", 0) >= model.max_iter else ""
    if getattr(model, "early_stopping", False):
        stopped = "early_stopping=True holds some rows out and stops by their score"
    advice = f"Train again with {'a smaller tol' if isinstance(model, LinearSVC) else 'tol=None'}"
    advice += ", a larger max_iter and scaled features."
    b = np.broadcast_to(model.intercept_, len(firsts))
    probe = _probe(model, training.probe_rows(), X)
    if _is_crammer_singer(model):
        w, objective["loss"] = dense(model.coef_), "crammer_singer"
        if len(firsts) == 1:  # it keeps only the difference of the two classes, which are opposite
            halves = np.array([-0.5, 0.5])
            w, b, probe = halves[:, None] * w, halves * b, replace(probe, values=probe.values * halves)
        return all_at_once(training, X, w, b, objective, probe, stopped_early=stopped, advice=advice)
    return against_the_rest(
        training, X, firsts, model.coef_, b, objective, probe, stopped_early=stopped, advice=advice
    )


def _dual_claims(model: Any, training: Training, X: Matrix) -> Claims:
    _require_whole(model)
    if isinstance(model, NuSVC):
        costs = Costs(*nu_or_C(training, model.nu), _factors(model, training))
    else:
        costs = Costs(training.request.C or model.C, None, _factors(model, training))
    sign = -1 if len(training.labels) == 2 else 1  # for two classes, scikit-learn negates LIBSVM's numbers
    kernel, other_gamma = _kernel(model, X)
    coefficients, match = sign * dense(model.dual_coef_), partial(_match, model, training.request, X)
    dual = DualModel(training, X, kernel, _vector_codes(model), coefficients, sign * model.intercept_, match)
    dual.mismatch = dual.mismatch or other_gamma
    if dual.mismatch:
        return Claims(len(dual.pairs), lambda pair: dual.claim(pair, costs))

    pairwise = copy.copy(model)
    pairwise.decision_function_shape = "ovo"
    probe = _probe(pairwise, training.probe_rows(), X, sign)
    w = model.coef_ if model.kernel == "linear" else None
    w = w.tocsr() if w is not None and is_sparse(w) else w

    def build(pair: int) -> Claim:
        stopped = _at_limit(model) if model.fit_status_ and 0 <= model.max_iter <= model.n_iter_[pair] else ""
        asked = probe.within(dual.part(pair), pair)
        own_w = None if w is None else sign * w[[pair]]
        return dual.claim(
            pair,
            costs,
            own_w,
            other_data=_other_rows(model, X),
            stopped_early=stopped,
            advice=ADVICE,
            **asked,
        )

    return Claims(len(dual.pairs), build)


def _unlabelled_claims(model: Any, request: Request, X: Matrix) -> Claims:
    name, n_rows = name_of(model), X.shape[0]
    own = {key: getattr(model, key) for key in ("C", "nu" if isinstance(model, NuSVR) else "epsilon")}
    at_limit = model.n_iter_ >= model.max_iter if isinstance(model, LinearSVR) else model.fit_status_
    more: dict[str, Any] = {"stopped_early": _at_limit(model) if at_limit else ""}
    if isinstance(model, BY_LIBSVM):
        _require_whole(model)
    probe = _probe(model, np.arange(0, n_rows, -(-n_rows // PROBES)), X)
    more |= {"probe_rows": probe.rows, "probe_values": probe.values[:, 0]}
    if isinstance(model, LinearSVR):
        own |= (
            {"intercept": "penalised", "intercept_scaling": model.intercept_scaling}
            if model.fit_intercept
            else {"intercept": "none"}
        )
        more["advice"] = "Train again with a smaller tol, a larger max_iter and scaled features."
        linear = regression(request, name, X, loss=model.loss, **own)
        return one_claim(request, linear, Solution(model.coef_, model.intercept_), **more)

    kernel, other_gamma = _kernel(model, X)
    problem = (
        one_class(request, name, X, nu=model.nu, kernel=kernel)
        if isinstance(model, OneClassSVM)
        else regression(request, name, X, kernel=kernel, **own)
    )
    coefficients = dense(model.dual_coef_).ravel()
    rows = _match(model, request, X, np.zeros(n_rows, np.intp), np.zeros(len(coefficients), np.intp)).rows
    solution = Solution(model.coef_ if model.kernel == "linear" else None, model.intercept_)
    more |= {"mismatch": other_gamma, "other_data": _other_rows(model, X), "advice": ADVICE}
    return expansion_claim(
        request, problem, among_equals(problem, rows, coefficients), coefficients, solution, **more
    )


def _other_rows(model: Any, X: Matrix) -> str:
    n_rows = int(model.shape_fit_[0])
    return f"the model was fitted on {n_rows:,} rows but the data has {X.shape[0]:,}" * bool(
        n_rows != X.shape[0]
    )


def _vector_codes(model: Any) -> Indices:
    """Each support vector's class. Intel's subclass does not group two classes, so there the signs tell."""
    positive = dense(model.dual_coef_)[0] > 0
    if len(model.classes_) == 2 and positive.sum() == model.n_support_[1]:
        return np.where(positive, 1, 0)
    return np.repeat(np.arange(len(model.classes_)), model.n_support_)


def _require_whole(model: Any) -> None:
    """LIBSVM's C code trusts these shapes."""
    labelled, n_vectors = not isinstance(model, UNLABELLED), len(model.support_)
    n_classes = len(model.classes_) if labelled else 2
    counted = not labelled or (len(model.n_support_), sum(model.n_support_)) == (n_classes, n_vectors)
    for prefix in ("", "_"):
        shapes = [np.shape(getattr(model, prefix + name)) for name in ("dual_coef_", "intercept_")]
        if shapes != [(n_classes - 1, n_vectors), (math.comb(n_classes, 2),)] or not counted:
            raise InputError(f"the {name_of(model)}'s coefficients do not fit its vectors; fit it again")


def _kernel(model: Any, X: Matrix) -> tuple[kernels.Kernel, str]:
    """The kernel, and the mismatch if its gamma was worked out from other data."""
    if callable(model.kernel):
        return kernels.Custom(model.kernel), ""
    kind = kernels.BY_NAME[model.kernel]
    settings = {key: getattr(model, key) for key in ("degree", "gamma", "coef0") if hasattr(kind, key)}
    if isinstance(settings.get("gamma"), str):
        settings["gamma"] = model._gamma
        if model.gamma == "scale" and not math.isclose(
            scale := kernels.scale_gamma(X), model._gamma, rel_tol=1e-5
        ):
            return kind(
                **settings
            ), f'gamma="scale" was {model._gamma:.6g} in training but is {scale:.6g} here'
    return kind(**settings), ""


def _match(model: Any, request: Request, X: Matrix, codes: Indices, vector_codes: Indices) -> Match:
    # `support_` counts only the rows of positive weight; a later release may count them all.
    weight = np.ones(len(codes)) if request.sample_weight is None else request.sample_weight
    support, kept = model.support_.astype(np.intp), np.flatnonzero(weight)
    candidates = [kept[support], support] if support.max(initial=0) < len(kept) else [support]
    vectors = model.support_vectors_
    if hasattr(model, "_BaseLibSVM__Xfit") and callable(model.kernel):
        fitted = as_matrix(model._BaseLibSVM__Xfit)
        if fitted.shape[1] != X.shape[1]:
            return Match.fixed(np.full(len(support), -1))
        vectors = fitted[candidates[0] if fitted.shape == X.shape else support]
    elif model.kernel == "precomputed":
        return by_position(candidates, codes, vector_codes)
    matcher = Matcher(X, vectors, noise=1e-5, shared_noise=1e-6 * request.computed)
    stated = next(filter(matcher.confirms, (by_position([c], codes, vector_codes) for c in candidates)), None)
    if stated and (request.sample_weight is None or isinstance(model, UNLABELLED)):
        return stated
    found = matcher.by_content(codes, vector_codes, weight)  # duplicates may have traded weights
    return stated if stated and found.orphans else found


def _factors(model: Any, training: Training) -> Array:
    """The class weights that were asked for, whether or not the library used them."""
    if training.request.class_weight is not None:
        return class_factors(training.request.class_weight, training.labels)
    classes = model.classes_.tolist()
    if isinstance(model.class_weight, Mapping):  # it may name classes that the data lacks
        places = positions(list(model.class_weight), classes)
        known = {classes[p]: w for p, w in zip(places, model.class_weight.values(), strict=True) if p >= 0}
        return class_factors(known, classes)
    if model.class_weight is None:
        return np.ones(len(classes))
    if hasattr(model, "class_weight_"):
        return np.asarray(model.class_weight_, dtype=np.float64)
    # "balanced" counts rows. Only LinearSVC sums their weights.
    totals = np.bincount(training.codes, training.weight if isinstance(model, LinearSVC) else None)
    return np.asarray(totals.mean() / totals)


def _probe(model: Any, rows: Indices, X: Matrix, sign: int = 1) -> OwnValues:
    method = "predict" if is_regressor(model) else "decision_function"
    with calling(model, method):
        values = np.asarray(getattr(model, method)(acceptable(model, X[rows])), dtype=np.float64)
        return OwnValues(rows, sign * values.reshape(len(rows), -1))


def acceptable(model: Any, rows: Any) -> Any:
    """LIBSVM takes sparse rows only if it was trained on such, and only with 32-bit indices."""
    if not (isinstance(model, BY_LIBSVM) and is_sparse(rows)):
        return rows
    if not (model._sparse or callable(model.kernel)):
        return dense(rows)
    rows = rows.copy()
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return rows


def _at_limit(model: Any) -> str:
    return f"{name_of(model)} stopped at max_iter={model.max_iter}"

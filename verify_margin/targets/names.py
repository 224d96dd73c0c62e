"""What people call things: patterns for a name in lower case without underscores, the likeliest first."""

import re
from collections.abc import Iterable

COST = "c cost cparam cvalue penalty box(constraint)? (loss)?tradeoff regulari[sz]ation"
LAMBDA = r"lambda(?!s)\w* lb (lam|lmb|lbd)[bda]*(param|val|value|reg)? l2\w* weightdecay reg(?!ress)\w*"
SWITCHES = {"(is|use)?soft(margin)?": True, "(is|use)?hard(margin)? (normali|standardi)[sz]e scale": False}
KERNEL = "kern(el|al)?(type|name|function|func|fn|str|method|option)? ktype"
GAMMA = "(rbf|kernel)?gamma"
SIGMA = "(rbf|kernel|gaussian)?sigma bandwidth radius"
WIDTH = "kernelparam(eter)? (kernel)?width lengthscale var(iance)? sigma(2|sq|squared) std"  # a gamma or a σ
DEGREE = "(poly|kernel)?deg(ree)? power p order d q"
COEF0 = "coef0 coeff? const(ant)? polyc(onst)? c r offset zeta bias"
EPSILON = r"epsilon eps\w* tube\w* e"
NU = "nu v"
SAMPLE_WEIGHT = "sampleweights?"
ROWS = (
    r"xs? (x|data)(train|mat|in|data)\w* train(ing)?(x|data|inputs|set|features) data(set)? features? "
    "inputs? samples points observations"
)
POSITIVES = r"(data|x)?pos(itive)?s?(data|samples|points)?"
GRAM = r"k(train|mat\w*)? gram\w* kernelmat\w*"
LABELS = "ys? y(train|data)\\w* train(ing)?(y|labels?) (class)?labels? targets? classes t"
STEPS = (
    "(max|n|num|noof)?(iter(s|ations?)?|itr|epochs?|passes|steps|sweeps|updates)(num|count|max)? "
    r"maxits? t (step)?limit (?!cr)\w*(iter|epoch|passes)\w*"
)
TOLERANCE = r"tol(er|erance)? eps(ilon)? err \w*tol kktthr\w* thresh"
STEP_SIZE = r"l(earn(ing)?)?r(ate)?0? eta0? step(size)? rate (init\w*)learn\w*rate"
BATCH = "(mini)?batch(size)?"
INCIDENTAL = r"(random)?(seed|state) verbose debug cachesize (n|num)jobs momentum \w*decay \w*thresh\w*"
N_FEATURES = (
    "(n|num|noof|number(of)?)(features?|inputs?|dims?) (input|feature)(size|dim|length) n?dim(ensions?)?"
)
N_ROWS = "(n|num)samples"
N_CLASSES = "(n|num|noof|numberof)(class(es)?|labels|categories) (class|label)(num|count)"
HELD_OUT_ROWS = (
    r"(x|data|features?)(test|val|dev)\w* (test|val|valid|validation|dev)(x|data|set|dataset|features)?"
)
HELD_OUT_LABELS = r"(y|labels?)(test|val|dev)\w* (test|val|valid|validation|dev)(y|labels?)"
START_W = "(init|initial|start)?(w|weights?|theta)(0|init|initial)?"
START_B = "(init|initial|start)?(b|bias)(0|init|initial)?"
SETTINGS = " ".join(
    [COST, LAMBDA, KERNEL, GAMMA, SIGMA, STEPS, TOLERANCE, STEP_SIZE, BATCH, N_FEATURES, N_ROWS, N_CLASSES]
)

HOLDER = r"args \w*(config|cfg|opts?|options|params|parameters|settings)"

FIT = "fit train solve optimi[sz]e learn"
MAY_FIT = (
    r"\w*(fit|train)\w*(perceptron|svm)\w* "
    r"\w*(fit|train|solve|optimi|learn|smo|sgd|descent|pegasos|perceptron|pla|svm|loop|routine)\w* run"
)
LOAD = r"(set|load|feed|add|init\w*|input)\w*(data|train\w*|samples)"
DECISION = "decision(function|values?)? project netinput"
PREDICT = (
    r"predict classify predict(ion|ions|s|one|all|label|labels|class|batch) "
    r"\w*predict(?!\w*(prob|acc|score))\w*"
)

W = (
    "w weights? coef weightvector theta coefficients normal beta ws wvec "
    r"\w*weights?\w* (best|final)?w(bar|hat|star|opt|best|cur)\w*"
)
B = "b bias intercept offset rho w0 theta0 threshold b0 beta0 \\w*(bias|intercept)\\w*"
ALPHA = r"alphas? dualcoef \w*multipliers a lambdas duals? (sv|support)coef \w*(alpha|lagr|multiplier)\w*"
SUPPORT = "(support|sv)(vectors?|s|x)? x(sv|support) (support|sv)(vector)?(indices|idx|index|mask)"
# These cannot mean much else.
PLAINLY = r"w weights? coef theta b bias intercept alphas? dualcoef \w*multipliers (sv|supp\w*)alphas?"
BOOKKEEPING = r"\w*(loss|cost|err|acc|obj|time|count|mistake|update|iter|epoch|converged|margin|hist)\w*"
FILES = r"open \w*(save|dump|write|mkdir|makedirs)\w* to(csv|pickle|file) system popen subprocess"
POCKET = r"\w*pocket\w*"
CONVERGED = "(is|has)?converged separated"
UPDATES = "(n|num)?(updates|mistakes)"

# These are searched for in a target's own name.
KINDS = {
    "regression": "svr|regress",
    "one-class": "one.?class|oc.?svm|novelty|outlier|anomal",
    "perceptron": "percep|(?<![a-z])pla(?![a-z])",
    "svm": "sv[mc]|smo|margin",
}
SEVERAL_CLASSES = "multi(?!pl|vari|proc)|ov[roa](?![a-z])|one.?(vs|against)"
NOT_COVERED = {
    "(?<![a-z])mira|passive.?aggress": "a passive-aggressive learner such as MIRA",
    "logistic|softmax": "the logistic loss",
    "svdd": "SVDD",
    "(?<![a-z])ls.?sv[mcr]|least.?square": "a least-squares SVM",
}

KERNEL_NAMES = {
    "linear": "linear lin dot",
    "rbf": "rbf gauss(ian)? radial(basis)?",
    "polynomial": "poly(nomial)? quadratic",
}
OTHER_KERNELS = "sigmoid tanh laplac(e|ian) cosine exponential chi2"


def plain(name: str) -> str:
    return name.rpartition(".")[2].partition("[")[0].replace("_", "").lower()


def ranked(names: Iterable[str], patterns: str) -> list[str]:
    """Those of `names` that match: the likeliest first, public before private or nested, C before c."""
    found = []
    for name in names:
        hits = [rank for rank, pattern in enumerate(patterns.split()) if re.fullmatch(pattern, plain(name))]
        found += [((name.count("."), name.startswith("_"), hits[0], name != "C"), name)] if hits else []
    return [name for _, name in sorted(found, key=lambda pair: pair[0])]


def first(names: Iterable[str], patterns: str) -> str | None:
    return next(iter(ranked(names, patterns)), None)


def is_claim(name: str) -> bool:
    """Whether a field says plainly that it is the whole answer's w, b or α, and not a private part's."""
    return not re.search(r"\[|^_.*\.", name) and bool(first([name], PLAINLY))


def kernel_kind(name: str) -> str | None:
    """The kind of kernel that a name like "gaussian_kernel" or "RBF" stands for."""
    word = re.sub("kern[ea]l|function", "", plain(name))
    return next((kind for kind, patterns in KERNEL_NAMES.items() if first([word], patterns)), None)

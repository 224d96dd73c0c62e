"""What people call things. Names are compared in lower case without underscores, the likeliest first."""

from collections.abc import Iterable

COST = (
    "c",
    "cost",
    "regularization",
    "regularisation",
    "penalty",
    "boxconstraint",
    "cparam",
    "cvalue",
    "box",
)
LAMBDA = (
    *("lambda", "lambdaparam", "lam", "lmbda", "lamb", "lambd", "lmbd", "lamda", "lmb", "lbda", "l2"),
    *("reg", "regparam", "regstrength", "reglambda", "lambdareg", "l2reg", "weightdecay"),
)
SOFT, HARD = ("softmargin", "soft"), ("hardmargin", "hard")
KERNEL = ("kernel", "kerneltype", "kernelname", "kernelfunction", "kernelfunc", "kernelfn", "kern")
GAMMA = ("gamma", "rbfgamma", "kernelgamma")
SIGMA = ("sigma", "rbfsigma", "kernelsigma", "bandwidth")
WIDTH = ("kernelparam", "kernelparameter", "kernelwidth", "width", "lengthscale")  # a gamma or a σ
DEGREE = ("degree", "power", "deg", "polydegree", "p", "order")
COEF0 = ("coef0", "coef", "const", "constant")
SAMPLE_WEIGHT = ("sampleweight", "sampleweights")
ROWS = (
    "x",
    "xtrain",
    "trainx",
    "data",
    "traindata",
    "features",
    "inputs",
    "samples",
    "points",
    "observations",
)
LABELS = ("y", "ytrain", "trainy", "labels", "label", "trainlabels", "targets", "target", "classes", "t")
STEPS = (
    *("maxiter", "maxiters", "maxiterations", "niter", "niters", "niterations", "numiter", "numiters"),
    *("numiterations", "iterations", "iters", "epochs", "nepochs", "numepochs", "maxepochs", "epoch"),
    *("nepoch", "maxpasses", "passes", "steps", "nsteps", "maxsteps", "sweeps", "maxsweeps", "niternochange"),
)
TOLERANCE = ("tol", "tolerance", "toler", "eps", "epsilon")
STEP_SIZE = ("learningrate", "lr", "eta", "stepsize", "step", "rate", "lrate")
N_FEATURES = (
    *("nfeatures", "numfeatures", "ninputs", "numinputs", "noofinputs", "inputsize", "inputdim"),
    *("dim", "ndim", "dimension", "dimensions"),
)
SETTINGS = COST + LAMBDA + KERNEL + GAMMA + SIGMA + STEPS + TOLERANCE + STEP_SIZE + N_FEATURES

FIT = ("fit", "train", "solve", "optimize", "optimise", "learn")
DECISION = ("decisionfunction", "project", "decision", "decisionvalues", "decisionvalue")
PREDICT = ("predict", "classify")

W = ("w", "weights", "coef", "weight", "weightvector", "theta", "coefficients", "normal", "beta")
B = ("b", "bias", "intercept", "offset", "rho", "w0", "theta0", "threshold", "b0", "beta0")
ALPHA = (
    *("alpha", "alphas", "dualcoef", "lagrmultipliers", "lagrangemultipliers", "multipliers", "a"),
    *("lambdas", "lagrange", "dual", "duals", "svalpha", "svalphas", "supportalphas", "svcoef"),
)
SUPPORT = (
    *("supportvectors", "sv", "svs", "svx", "xsv", "supportx", "xsupport"),
    *("support", "supportindices", "svidx", "svindices", "supportidx", "svindex", "svmask", "supportmask"),
)
SUPPORT_LABELS = ("supportvectorlabels", "svy", "ysv", "svlabels", "supportlabels", "supporty", "ysupport")
CONVERGED = ("converged", "isconverged", "hasconverged", "separated")
UPDATES = ("updates", "nupdates", "numupdates", "mistakes", "nmistakes", "nummistakes")

KERNEL_NAMES = {
    "linear": ("linear", "lin", "dot"),
    "rbf": ("rbf", "gaussian", "gauss", "radial"),
    "polynomial": ("poly", "polynomial"),
}


def plain(name: str) -> str:
    return name.rpartition(".")[2].replace("_", "").lower()


def ranked(names: Iterable[str], wanted: tuple[str, ...]) -> list[str]:
    """Those of `names` that are wanted: the likeliest first, public before private or nested."""
    found = [name for name in names if plain(name) in wanted]
    return sorted(found, key=lambda name: (name.count("."), name.startswith("_"), wanted.index(plain(name))))


def first(names: Iterable[str], wanted: tuple[str, ...]) -> str | None:
    return next(iter(ranked(names, wanted)), None)

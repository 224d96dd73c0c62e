"""Whether a target hands its training to a library's SVM, as seen while it trains."""

import re
import sys
from dataclasses import dataclass
from types import FrameType
from typing import Any

from . import locating
from .driving import Call, Observation, observe

LIBRARIES = {  # by the module that trains
    "sklearn.svm": "scikit-learn",
    "sklearn.linear_model._stochastic_gradient": "scikit-learn",
    "libsvm": "LIBSVM",
    "liblinear": "LIBLINEAR",
    "cv2.ml": "OpenCV",
    "verify_margin.solvers": "verify_margin",
    "verify_margin.reference": "verify_margin",
}
TRAINS = re.compile("fit|train|solve|smo|perceptron")


@dataclass
class Borrowing(Observation):
    """Its `location` is the user's line that called the library, if there is one."""

    library: str = ""


@dataclass(frozen=True)
class LibraryCall:
    """One call, made again under a profiler. To import a library, or to use its kernels, is no borrowing."""

    call: Call
    watch = "all"  # so its time says nothing of the target's speed

    def run(self, target: Any) -> Borrowing:
        found = Borrowing()

        def profile(frame: FrameType, event: str, builtin: Any) -> None:
            if library := _library_of(frame, event, builtin):
                found.library, found.location = library, locating.of_frame(frame)
                sys.setprofile(None)

        if not LIBRARIES.keys().isdisjoint(sys.modules):
            sys.setprofile(profile)
            observe(target, self.call)
            sys.setprofile(None)
        return found


def _library_of(frame: FrameType, event: str, builtin: Any) -> str:
    if event == "c_call" and TRAINS.search(builtin.__name__):
        module = type(builtin.__self__).__module__
    elif event == "call" and TRAINS.search(frame.f_code.co_name):
        module = "" if locating.is_users(frame.f_code.co_filename) else frame.f_globals.get("__name__", "")
    else:
        return ""
    return next((name for start, name in LIBRARIES.items() if f"{module}.".startswith(f"{start}.")), "")

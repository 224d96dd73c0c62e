"""The worker process: it loads one target, then answers calls until its input closes."""

import os
import pickle
import queue
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any, BinaryIO

from ..errors import InputError
from ..targets import locating
from ..targets.driving import Call, Observation, observe
from ..targets.loss import loss_signature
from ..targets.signature import signature_of

END_OF_OUTPUT = b"\0verify-margin\0"
WHERE = "where"  # the request that a busy worker still answers


def main() -> None:
    # Keep the real pipes for ourselves. The target reads nothing, and all that it prints goes to stderr.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    printed, replying = os.dup(2), threading.Lock()
    sys.argv = sys.argv[:1]
    warnings.simplefilter("once")
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def reply(message: object) -> None:
        with replying:
            os.write(printed, END_OF_OUTPUT)
            pickle.dump(message, outgoing)
            outgoing.flush()

    threading.Thread(target=_listen, args=(incoming, requests, reply), daemon=True).start()
    try:
        recipe = pickle.loads(requests.get())
        target = recipe.load()
        options = pickle.loads(requests.get())  # it may hold objects of the target's modules
        loss = loss_signature(target, options)
        signature = loss or signature_of(target, options.mapping.get("fit"), options.params)
        if getattr(target, "__module__", "").startswith("verify_margin.solvers"):
            from ..problem import Problem

            target(Problem([[0.0], [1.0]], [0, 1]))  # Numba compiles now, outside any time limit
    except InputError as error:
        reply(error)
        return
    reply(signature)
    while True:
        call = pickle.loads(requests.get())
        reply(observe(target, call) if isinstance(call, Call) else call.run(target))


def _listen(incoming: BinaryIO, requests: queue.SimpleQueue[bytes], reply: Callable[[Any], None]) -> None:
    """If the main process goes, even by SIGKILL, take this one and its children with it."""
    try:
        while True:
            if (request := pickle.load(incoming)) == WHERE:
                reply(
                    Observation(
                        trouble="timeout", location=locating.of_hang(threading.main_thread().ident or 0)
                    )
                )
            else:
                requests.put(request)
    finally:
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(0)

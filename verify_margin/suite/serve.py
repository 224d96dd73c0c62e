"""The worker process: it loads one target, then answers calls until its input closes."""

import os
import pickle
import queue
import signal
import sys
import threading
import warnings
from typing import Any, BinaryIO

from ..adapters.code.driving import observe
from ..adapters.code.interface import describe, shape_of
from ..errors import InputError

END_OF_OUTPUT = b"\0verify-margin\0"


def main() -> None:
    # Keep the real pipes for ourselves. The target reads nothing, and all that it prints goes to stderr.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    printed = os.dup(2)
    sys.argv = sys.argv[:1]
    warnings.simplefilter("once")
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()

    def reply(message: object) -> None:
        os.write(printed, END_OF_OUTPUT)
        pickle.dump(message, outgoing)
        outgoing.flush()

    recipe, method = requests.get()
    try:
        target = recipe.load()
        shape = shape_of(target, method)
        interface = describe(target, shape)
        if interface.lineage[0].startswith("verify_margin.solvers"):
            from ..problem import Problem

            target(Problem([[0.0], [1.0]], [0, 1]))  # Numba compiles now, outside any time limit
    except InputError as error:
        reply(error)
        return
    reply(interface)
    while True:
        reply(observe(target, shape, requests.get()))


def _listen(incoming: BinaryIO, requests: "queue.SimpleQueue[Any]") -> None:
    """If the main process goes, even by SIGKILL, take this one and its children with it."""
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(0)

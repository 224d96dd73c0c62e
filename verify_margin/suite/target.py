"""A target in a form that can be sent to another process."""

import inspect
import multiprocessing
import os
import pickle
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..portable import relative
from ..targets import loading, locating
from ..targets.command import Command


@dataclass(frozen=True)
class Target:
    label: str
    source: str | None  # a TARGET or a command that loads it, if there is one
    is_command: bool = False
    is_submission: bool = False
    pickles: tuple[bytes, ...] = ()  # of an object in memory; the first that loads is used
    directory: str = field(default_factory=os.getcwd)
    import_path: tuple[str, ...] = field(default_factory=lambda: tuple(sys.path))

    @classmethod
    def of(cls, target: Any) -> Target:
        if isinstance(target, Target):
            return target
        if isinstance(target, str | os.PathLike):
            loading.split(name := os.fspath(target))
            return cls(name, name)
        if not (callable(target) or hasattr(target, "__dict__")):
            raise InputError(
                f"the target is a {type(target).__name__}; pass a class, an estimator or a function"
            )
        return cls(label_of(target), _source(target), pickles=_pickles(target))

    @classmethod
    def of_command(cls, command: str) -> Target:
        return cls(command, command, is_command=True)

    def is_local(self) -> bool:
        """Whether it is one of our solvers, or a source file of the user's under the working folder."""
        if self.source is None or self.is_command or self.source in loading.BUILT_IN:
            return not self.is_command
        place = loading.split(self.source)[0]
        file = (Path(self.directory) / place).resolve()
        return (
            loading.is_file(place) and file.is_relative_to(Path.cwd().resolve()) and not _installed(str(file))
        )

    def load(self) -> Any:
        """In the worker."""
        with suppress(OSError):  # an executor's machine may not have that folder
            os.chdir(self.directory)
        sys.path[:] = dict.fromkeys([*self.import_path, *sys.path, os.getcwd()])
        trouble = None
        for content in self.pickles:
            try:
                return pickle.loads(content)
            except Exception as error:
                trouble = error
        if trouble or self.source is None:
            raise InputError(
                f"cannot rebuild {self.label} in the worker: {trouble}; pass it as 'file.py:Name'"
            )
        return Command(self.source) if self.is_command else loading.load(self.source)


@dataclass(frozen=True)
class Loaded:
    """The value of an argument that is code, such as a kernel: in the worker it is the object itself."""

    source: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (self.source,)

    def __repr__(self) -> str:
        return self.source


def _arrived(source: str) -> Any:
    """A process of a pool only hands it on to its worker."""
    return Loaded(source) if multiprocessing.parent_process() else loading.load(source)


def is_folder(target: Any) -> bool:
    """Our own solvers keep their names, whatever folders lie about."""
    return isinstance(target, str | os.PathLike) and target not in loading.BUILT_IN and os.path.isdir(target)


def label_of(target: Any) -> str:
    if isinstance(target, Target):
        return target.label
    if isinstance(target, str | os.PathLike):
        return os.fspath(target)
    if hasattr(target, "get_params") and not isinstance(target, type):
        # An address differs in each process.
        return re.sub(" at 0x[0-9a-fA-F]+", "", " ".join(repr(target).split()))
    return str(getattr(getattr(target, "func", target), "__name__", type(target).__name__))


def _source(target: Any) -> str | None:
    """How a later process can load a class or function that a module defines."""
    module = sys.modules.get(getattr(target, "__module__", ""))
    name, file = getattr(target, "__qualname__", ""), getattr(module, "__file__", None)
    if module is None or not file or getattr(module, name, None) is not target:
        return None
    return (
        f"{module.__name__}:{name}"
        if _installed(file) or not file.endswith(".py")
        else f"{relative(file)}:{name}"
    )


def _installed(file: str) -> bool:
    return not locating.is_users(os.path.abspath(file))


def _pickles(target: Any) -> tuple[bytes, ...]:
    """By name, and also whole in case the worker cannot import its module, as with a test file."""
    import cloudpickle

    try:
        found = [cloudpickle.dumps(target)]
    except Exception as error:
        raise InputError(
            f"cannot send the target to the worker: {error}; pass it as 'file.py:Name'"
        ) from None
    module = inspect.getmodule(getattr(target, "func", target))
    registered = cloudpickle.list_registry_pickle_by_value()
    if (
        module
        and not _installed(getattr(module, "__file__", None) or "site-packages/")
        and module.__name__ not in registered
    ):
        with suppress(Exception):
            cloudpickle.register_pickle_by_value(module)
            try:
                found.append(cloudpickle.dumps(target))
            finally:
                cloudpickle.unregister_pickle_by_value(module)
    return tuple(found)

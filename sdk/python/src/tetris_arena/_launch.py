"""Starts a contestant inside the arena's sandbox."""

from __future__ import annotations

import os
import sys
from typing import Any

from ._client import _take_standard_output, play


def _run(file: str) -> None:
    """Runs a contestant's file as the main module, and plays it if it does not call `play`."""
    sys.argv = [file]
    names = vars(sys.modules["__main__"])
    names["__file__"] = os.path.abspath(file)
    # Relative imports work in a file that is part of a package.
    package, folder = [], os.path.dirname(os.path.normpath(file))
    while folder and os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        package.append(name)
    names["__package__"] = ".".join(reversed(package)) or None
    # A package's modules must not hide those of the standard library.
    del sys.path[0]
    sys.path.insert(len(sys.path) if package else 0, os.path.dirname(os.path.abspath(file)))
    with open(file, "rb") as source:
        parts = [(os.path.normpath(file), source.read())]
    if file.lower().endswith(".ipynb.py"):
        names["display"] = print
        cells = (cell.split(b"\n", 1) for cell in (b"\n" + parts[0][1]).split(b"\n# %% cell ")[1:])
        parts = [
            (f"{parts[0][0][:-3]}, cell {cell[0].decode()}", cell[-1]) for cell in cells if cell[1:]
        ]
    for name, text in parts:
        exec(compile(text, name, "exec", dont_inherit=True), names)
    play()


def _keep_semaphores_in(folder: str) -> None:
    """Lets `multiprocessing` lock where the sandbox has no /dev/shm, which `sem_open` needs."""
    import ctypes
    import importlib
    import mmap

    module: Any = importlib.import_module("_multiprocessing")
    native, sem_init, mappings = module.SemLock, ctypes.CDLL(None).sem_init, []

    class SemLock(native):  # type: ignore[misc, valid-type]
        name = None

        def __new__(cls, kind: int, value: int, maximum: int, name: str, unlink: bool) -> Any:
            with open(folder + name, "xb") as file:
                file.truncate(mmap.PAGESIZE)
            lock = cls._rebuild(0, kind, maximum, name)
            sem_init(ctypes.c_void_p(lock.handle), 1, value)
            if unlink:
                os.unlink(folder + name)
                lock.name = None
            return lock

        @classmethod
        def _rebuild(cls, handle: int, kind: int, maximum: int, name: str) -> Any:
            with open(folder + name, "r+b") as file:
                mappings.append(mmap.mmap(file.fileno(), 0))
            address = ctypes.addressof(ctypes.c_char.from_buffer(mappings[-1]))
            lock = super()._rebuild(address, kind, maximum, None)
            lock.name = name
            return lock

    module.SemLock, module.sem_unlink = SemLock, lambda name: os.unlink(folder + name)


def _adapt_to_sandbox() -> None:
    """Catches what the contestant prints or raises while it loads, and lets it start workers."""
    _take_standard_output()
    if "ARENA_NO_SHM" in os.environ:
        _keep_semaphores_in(os.environ["TMPDIR"])
    if sys.version_info >= (3, 14) and sys.platform == "linux":
        import multiprocessing.context

        # The default is now a fork server, which needs a socket. A contestant can still choose.
        contexts: Any = vars(multiprocessing.context)["_default_context"]
        contexts._default_context = multiprocessing.get_context("fork")

"""Derives a function's version from its code, so that an edited function never continues an old run."""

from __future__ import annotations

import contextlib
import dis
import functools
import hashlib
import importlib.machinery
import inspect
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from ._program import Error

_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib") + os.sep, os.path.dirname(__file__) + os.sep)
# Objects of these modules differ from one process to the next, while the function stays the same.
_VOLATILE_MODULES = ("random", "numpy.random", "logging", "os", "_io", "_thread", "_abc")


def _hash(*parts: bytes | str) -> bytes:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="backslashreplace") if isinstance(part, str) else part
        total.update(b"%d:" % len(data) + data)
    return total.digest()


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _closure(function: FunctionType) -> list[Any]:
    values = []
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # The variable has no value yet.
            values.append(cell.cell_contents)
    return values


def _compile(path: str) -> CodeType:
    with open(path, "rb") as file:
        return compile(file.read(), path, "exec", dont_inherit=True)


class Fingerprint:
    """A hash of a function's code and of the values and the user's own code that it refers to.

    It leaves out file names, line numbers and comments, so it is the same in a script, a module and a notebook.
    Installed libraries count only by name.
    """

    def __init__(self, function: Any) -> None:
        # The function's own package counts as the user's code, even if it is installed.
        self._package = str(getattr(inspect.unwrap(function), "__module__", "")).partition(".")[0]
        self._functions: list[FunctionType] = []
        self._known: dict[int, tuple[object, bytes]] = {}  # holds each object, so that its id is not used again
        self.version = self._of(function).hex()[:16]

    def check_files(self) -> None:
        """Refuse a function whose module was edited since its import. Other processes would run the edited one."""
        on_disk: dict[str, set[bytes]] = {}
        for function in self._functions:
            module, path = sys.modules.get(function.__module__), function.__code__.co_filename
            loader = getattr(module, "__loader__", None)
            imported = function.__module__ != "__main__" and type(loader) is importlib.machinery.SourceFileLoader
            if imported and getattr(module, "__file__", None) == path and os.path.exists(path):
                if path not in on_disk:
                    on_disk[path] = {self._of(code) for code in _nested(_compile(path))}
                if self._of(function.__code__) not in on_disk[path]:
                    raise Error(f"{path} has changed since {function.__name__} was imported. Reload it, or restart Python.")

    def _is_users(self, module: str | None, path: str | None = None) -> bool:
        if module == "__main__" or module not in sys.modules and path is None:
            return True
        path = path or getattr(sys.modules[module or ""], "__file__", None)
        if path is None:
            return False
        installed = path.startswith(_LIBRARY_FOLDERS) or "site-packages" in path or "dist-packages" in path
        return not installed or str(module).partition(".")[0] == self._package

    def _of(self, value: Any) -> bytes:
        if value is None or value is ... or type(value) in (bool, int, float, complex, str, bytes):
            return _hash(repr(value))
        if id(value) not in self._known:
            self._known[id(value)] = (value, b"cycle")
            self._known[id(value)] = (value, _hash(*self._parts(value)))
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[bytes | str]:
        kind = type(value)
        if isinstance(value, CodeType):
            names = (value.co_names, value.co_varnames, value.co_freevars, value.co_argcount, value.co_kwonlyargcount)
            return [value.co_code, repr(names), self._of(value.co_consts)]
        if isinstance(value, ModuleType):
            return [value.__name__]
        if isinstance(value, FunctionType) and self._is_users(value.__globals__.get("__name__")):
            return self._function_parts(value)
        if isinstance(value, type):
            return self._class_parts(value)
        if isinstance(value, MethodType):
            return [self._of(value.__func__), self._of(value.__self__)]
        if isinstance(value, property):
            return [self._of(value.fget)]
        if isinstance(value, functools.cached_property):
            return [self._of(value.func)]
        if isinstance(value, functools.partial):
            return [self._of(value.func), self._of(value.args), self._of(value.keywords)]
        if kind in (list, tuple):
            return [kind.__name__, *map(self._of, value)]
        if kind in (set, frozenset):
            return [kind.__name__, *sorted(map(self._of, value))]
        if kind is dict:
            return [kind.__name__, *(self._of(key) + self._of(item) for key, item in value.items())]
        if self._is_users(kind.__module__):
            return [self._of(kind), *self._state_parts(value)]
        if hasattr(value, "__wrapped__"):  # a library's decorator, such as jax.jit
            return [self._of(value.__wrapped__)]
        if isinstance(value, FunctionType):
            return [value.__module__ or "", value.__qualname__, self._of(_closure(value))]
        if any(f"{kind.__module__}.".startswith(name + ".") for name in _VOLATILE_MODULES):
            return [kind.__name__]
        if hasattr(value, "__array__"):
            array = value.__array__()
            return [str(array.dtype), str(array.shape), self._of(array.tolist()) if array.dtype.hasobject else array.tobytes()]
        return [kind.__name__, *self._state_parts(value)]

    def _state_parts(self, value: Any) -> list[bytes | str]:
        """Describe an object by what pickle would keep of it."""
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:  # noqa: BLE001 - Whatever it raises, the object has no state that can be read.
            return []
        if isinstance(reduced, str):
            return [reduced]
        return [self._of(list(part) if isinstance(part, Iterator) else part) for part in reduced[1:]]

    def _class_parts(self, kind: type) -> list[bytes | str]:
        if not self._is_users(kind.__module__):
            return [kind.__module__, kind.__qualname__]
        members = {
            name: member
            for name, member in vars(kind).items()
            if not name.startswith("__") or isinstance(member, FunctionType)  # Python adds the other such names.
        }
        return [self._of(kind.__bases__), self._of(members)]

    def _function_parts(self, function: FunctionType) -> list[bytes | str]:
        self._functions.append(function)
        code = function.__code__
        parts: list[bytes | str] = [self._of(code), self._of(function.__defaults__), self._of(function.__kwdefaults__)]
        used = _closure(function)
        for step in (step for each in _nested(code) for step in dis.get_instructions(each)):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
                used.append(function.__globals__[step.argval])
            elif step.opname == "IMPORT_NAME":
                parts.append(self._of_import(step.argval))
        names = sorted({name for each in _nested(code) for name in each.co_names})
        for value in used:  # The list grows by what the function may take from the user's modules.
            parts.append(self._of(value))
            if isinstance(value, ModuleType) and self._is_users(value.__name__):
                members: Mapping[str, Any] = vars(value)
                used += [members[name] for name in names if name in members and all(members[name] is not seen for seen in used)]
        return parts

    def _of_import(self, name: str) -> bytes:
        """Hash the code of a user's module that a function imports when it runs, without importing it here."""
        folders, spec = None, None
        for part in name.split("."):
            spec = importlib.machinery.PathFinder.find_spec(part, folders) if part else None
            if spec is None:
                return b""
            folders = spec.submodule_search_locations or []
        if spec is None or not spec.origin or not spec.origin.endswith(".py") or not self._is_users(name, spec.origin):
            return b""
        return self._of(_compile(spec.origin))

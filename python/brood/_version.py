"""Derives a function's version from its code, so that an edited function never continues an old run."""

from __future__ import annotations

import contextlib
import dis
import functools
import hashlib
import importlib.machinery
import importlib.util
import inspect
import os
import pkgutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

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


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    return (step for each in _nested(code) for step in dis.get_instructions(each))


def _imports(code: CodeType, package: str) -> Iterator[str]:
    """Name the modules that code may import. In `from a import b`, b may be one too."""
    steps, module = [step for step in _steps(code) if step.opname != "EXTENDED_ARG"], ""
    for i, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            with contextlib.suppress(ImportError):  # The function will raise it too.
                module = importlib.util.resolve_name("." * steps[i - 2].argval + step.argval, package)
                yield module
        elif step.opname == "IMPORT_FROM":
            yield f"{module}.{step.argval}"


def _is_installed(path: str) -> bool:
    return path.startswith(_LIBRARY_FOLDERS) or "site-packages" in path or "dist-packages" in path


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
        self._sources: set[str] = set()
        self.imported: set[str] = set()
        """What other processes import for themselves in place of getting a copy, as MODULE:NAME."""
        self._known: dict[int, tuple[object, bytes]] = {}  # holds each object, so that its id is not used again
        self.version = self._of(function).hex()[:16]

    def _is_users(self, module: str | None, path: str | None = None) -> bool:
        if module == "__main__" or module not in sys.modules and path is None:
            return True
        path = path or getattr(sys.modules[module or ""], "__file__", None)
        if path is None:
            return False
        return not _is_installed(path) or str(module).partition(".")[0] == self._package

    def _note_import(self, module: str, name: str) -> None:
        found = sys.modules.get(module)
        path = getattr(found, "__file__", None)
        if module != "__main__" and path and not _is_installed(path) and name in vars(found):
            self.imported.add(f"{module}:{name}")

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
            return [self._of(value.fget), self._of(value.fset)]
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
        if kind.__module__.startswith("pandas") and hasattr(value, "axes"):  # Its array lacks the labels.
            return [self._of(value.to_numpy()), *(self._of(axis.to_numpy()) for axis in value.axes)]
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
        self._note_import(kind.__module__, kind.__qualname__)
        members = {
            name: member
            for name, member in vars(kind).items()
            if not name.startswith("__") or isinstance(inspect.unwrap(member), FunctionType)  # Python adds the other such names.
        }
        return [self._of(kind.__bases__), self._of(members)]

    def _function_parts(self, function: FunctionType) -> list[bytes | str]:
        self._note_import(function.__module__, function.__qualname__)
        code = function.__code__
        attributes = {name: value for name, value in vars(function).items() if not name.startswith("__")}
        parts: list[bytes | str] = [self._of(code), self._of(function.__kwdefaults__), self._of(attributes)]
        parts += [self._of_import(name) for name in _imports(code, function.__globals__.get("__package__") or "")]
        used = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values(), *_closure(function)]
        used += [function.__globals__[name] for name in self._globals_of(code) if name in function.__globals__]
        names = sorted({name for each in _nested(code) for name in each.co_names})
        for value in used:  # The list grows by what the function may take from the user's modules.
            parts.append(self._of(value))
            if isinstance(value, ModuleType) and self._is_users(value.__name__):
                members = vars(value)
                for name in (name for name in names if name in members):
                    self._note_import(value.__name__, name)
                    if not isinstance(members[name], ModuleType) or all(members[name] is not seen for seen in used):
                        used.append(members[name])
        return parts

    def _globals_of(self, code: CodeType) -> list[str]:
        return [step.argval for step in _steps(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]

    def _of_import(self, name: str) -> bytes:
        """Hash the code of a user's module that a function imports when it runs, and of those that it imports in turn."""
        folders, spec = None, None
        for part in name.split("."):
            spec = importlib.machinery.PathFinder.find_spec(part, folders) if part else None
            if spec is None:
                return b""
            folders = list(spec.submodule_search_locations or [])
        if spec is None or not spec.origin or not spec.origin.endswith(".py") or not self._is_users(name, spec.origin):
            return b""
        if name in self._sources:
            return b""
        self._sources.add(name)
        code, parent = _compile(spec.origin), name.rpartition(".")[0]
        return _hash(self._of(code), *map(self._of_import, [parent, *_imports(code, name if folders else parent)]))


class Imports(Fingerprint):
    """Hashes what modules hold, to compare it between processes.

    It leaves out what changes by use: the globals that a function sets for itself, and the state of libraries' objects.
    """

    def __init__(self) -> None:
        super().__init__(None)

    def hashes(self, names: Iterable[str]) -> dict[str, str]:
        hashes = {}
        for name in sorted(names):
            with contextlib.suppress(AttributeError):  # It exists only in the other process.
                hashes[name] = self._of(pkgutil.resolve_name(name)).hex()
        return hashes

    def _globals_of(self, code: CodeType) -> list[str]:
        own = {step.argval for step in _steps(code) if step.opname == "STORE_GLOBAL"}
        return [name for name in super()._globals_of(code) if name not in own]

    def _state_parts(self, value: Any) -> list[bytes | str]:
        return super()._state_parts(value) if self._is_users(type(value).__module__) else []

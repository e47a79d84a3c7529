"""Runs a policy component under wasmtime, with fuel and a memory limit, and the two imports alone to use."""

import threading
from collections.abc import Callable
from typing import Any

import wasmtime
from wasmtime import component as wit

from ._compiled import compiled
from ._wire import Codec, codec, sha256

CONTRACT = "2.0.0"
_GATE, _LOG, _MODEL = (f"sayso:gate/{name}@{CONTRACT}" for name in ("gate", "audit-log", "model-resolution"))
_BASE_FUEL = 500_000_000
_FUEL_PER_INPUT_BYTE = 4_000
_MAX_MEMORY = 512 << 20
_WASI: dict[tuple[str, str], Any] = {
    ("wasi:random/insecure-seed", "insecure-seed"): (0, 0),
    ("wasi:cli/environment", "get-environment"): [],
}

# wasmtime-py converts values through module-level scratch space, so only one thread may be inside it.
# The lock is let go while the embedder's log or model is at work.
_INSIDE = threading.Lock()

Imports = Callable[..., Any]
"""Takes an import's name and arguments, and gives its answer."""


class Fault(Exception):
    """Why the component did not answer. Each ends in a `defer` with this code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def _signature(function: wit.FuncType) -> tuple[list[Codec], Codec]:
    return [codec(of) for _, of in function.params], codec(function.result)


class Component:
    """A compiled policy module."""

    def __init__(self, wasm: bytes) -> None:
        config = wasmtime.Config()
        config.consume_fuel = True
        config.cranelift_nan_canonicalization = True
        config.wasm_relaxed_simd = False
        self.digest = sha256(wasm)
        self.engine = wasmtime.Engine(config)
        self.compiled = compiled(self.engine, wasm, self.digest)
        outline = self.compiled.type
        self.imports = {name: self._functions(item.ty) for name, item in outline.imports(self.engine).items()}
        for name in self.imports:
            if name not in (_LOG, _MODEL) and not name.startswith("wasi:"):
                allowed = f"{_LOG}, {_MODEL} and WASI"
                raise ValueError(f"the policy module imports `{name}`, and may import only {allowed}")
        gate = outline.exports(self.engine).get(_GATE)
        if gate is None:
            raise ValueError(f"the policy module does not export {_GATE}")
        self.exports = {name: _signature(of) for name, of in self._functions(gate.ty).items()}

    def _functions(self, interface: object) -> dict[str, wit.FuncType]:
        items = interface.exports(self.engine) if isinstance(interface, wit.ComponentInstanceType) else {}
        return {name: item.ty for name, item in items.items() if isinstance(item.ty, wit.FuncType)}


class _Grant:
    """What an instance may use during the call in progress."""

    imports: Imports | None = None
    failure: BaseException | None = None

    def function(self, interface: str, name: str, of: wit.FuncType) -> Callable[..., Any]:
        params, result = _signature(of) if interface in (_LOG, _MODEL) else ([], codec(None))
        unversioned = interface.partition("@")[0]

        def answer(arguments: tuple[Any, ...]) -> Any:
            if (unversioned, name) in _WASI:
                return _WASI[unversioned, name]
            if interface.startswith("wasi:"):
                raise Fault(
                    "wasi_denied", f"the policy module called `{name}` of {unversioned}, which it may not"
                )
            if self.imports is None:
                raise Fault("import_misuse", f"the policy module called `{name}` from a pure function")
            lifted = [param.lift(argument) for param, argument in zip(params, arguments, strict=True)]
            _INSIDE.release()
            try:
                return result.lower(self.imports(name, *lifted))
            finally:
                _INSIDE.acquire()

        def serve(_store: object, *arguments: Any) -> Any:
            try:
                return answer(arguments)
            except BaseException as failure:
                # Any other exception would be handed to whichever thread traps next, or, as
                # KeyboardInterrupt is, be swallowed.
                self.failure = failure
                raise wasmtime.WasmtimeError("an import failed") from None

        return serve


class Instance:
    """A component with its own memory. After a `Fault` it must be dropped."""

    def __init__(self, component: Component) -> None:
        self._signatures = component.exports
        self._grant = _Grant()
        with _INSIDE:
            linker = wit.Linker(component.engine)
            with linker.root() as root:
                for interface, functions in component.imports.items():
                    with root.add_instance(interface) as defined:
                        for name, of in functions.items():
                            defined.add_func(name, self._grant.function(interface, name, of))
            # Only WASI's resource types are left to define.
            linker.define_unknown_imports_as_traps(component.compiled)
            self._store = wasmtime.Store(component.engine)
            self._store.set_limits(memory_size=_MAX_MEMORY, table_elements=100_000, memories=1)
            self._store.set_fuel(_BASE_FUEL)
            self._instance = linker.instantiate(self._store, component.compiled)
            self._gate = component.compiled.get_export_index(_GATE)

    def call(self, name: str, size: int, *arguments: Any, imports: Imports | None = None) -> Any:
        """Calls an export with fuel in proportion to `size`, the number of bytes it has to work through."""
        params, result = self._signatures[name]
        lowered = [param.lower(argument) for param, argument in zip(params, arguments, strict=True)]
        with _INSIDE:
            index = self._instance.get_export_index(self._store, name, self._gate)
            function = self._instance.get_func(self._store, index) if index else None
            if function is None:
                raise Fault("contract_mismatch", f"`{name}` is not exported by the policy module")
            self._store.set_fuel(_BASE_FUEL + _FUEL_PER_INPUT_BYTE * size)
            self._grant.imports = imports
            try:
                answer = function(self._store, *lowered)
            except wasmtime.WasmtimeError as error:
                if self._grant.failure is not None:
                    raise self._grant.failure from None
                if self._store.get_fuel() == 0:
                    raise Fault("fuel_exhausted", "the policy module ran out of fuel") from error
                cause = str(error).strip().rpartition("\n")[2].strip()
                raise Fault("module_trap", f"the policy module failed: {cause}") from error
            finally:
                self._grant.imports = None
        return result.lift(answer)

"""Installs the plug-ins that `TDGEN_NUMBA` and `TDGEN_TRITON` ask for, each once its front end has been imported.

`tdgen.pth` calls `watch` when Python starts, if either is set.
"""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

PLUG_INS = {"TDGEN_NUMBA": ("numba.cuda", "tdgen.numba"), "TDGEN_TRITON": ("triton", "tdgen.triton")}


class Watcher(MetaPathFinder):
    """Lets the other finders find a front end, and adds the plug-in to its loader."""

    def __init__(self, front_end: str, plug_in: str) -> None:
        self.front_end, self.plug_in = front_end, plug_in
        self.is_searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != self.front_end or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec = find_spec(name)
        finally:
            self.is_searching = False
        if spec and spec.loader:
            spec.loader = InstallingLoader(spec.loader, self.plug_in)
        return spec


class InstallingLoader(Loader):
    def __init__(self, loader: Loader, plug_in: str) -> None:
        self.loader, self.plug_in = loader, plug_in

    def exec_module(self, module: ModuleType) -> None:
        # The front end sees only its own loader.
        assert module.__spec__
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        import_module(self.plug_in).install()


def watch() -> None:
    watched = {finder.front_end for finder in sys.meta_path if isinstance(finder, Watcher)}
    for variable, (front_end, plug_in) in PLUG_INS.items():
        if os.environ.get(variable, "") not in ("", "0") and front_end not in watched:
            sys.meta_path.insert(0, Watcher(front_end, plug_in))

"""What must hold of the built image."""

import re
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path

from stack.deploy.dockerfile import Image
from stack.deploy.faults import CHECKOUT, require, require_none
from stack.deploy.sandbox import Mount, new_folder

COMPILED = "compiled the kernel"
"""In the log of a process that did not find a kernel in the image."""

_ON_ANOTHER_PROCESSOR = """
import llvmlite.binding as llvm
features = llvm.get_host_cpu_features()
features["sha"] = not features.get("sha")
llvm.get_host_cpu_name, llvm.get_host_cpu_features = lambda: "another", lambda: features

from numba.core import event
from wheelwatch_services.local.warming import warm_kernels
with event.install_recorder("numba:run_pass") as passes:
    warm_kernels()
print(*sorted({each.data["qualname"] for _, each in passes.buffer}))
"""
_EVERY_IMPORT = """
import importlib, pkgutil, wheelwatch_services, wheelwatch.onboard.unit
for each in pkgutil.walk_packages(wheelwatch_services.__path__, "wheelwatch_services."):
    if ".cli." not in each.name:
        importlib.import_module(each.name)
"""
"""A service imports some modules only when it needs them, and the image leaves libraries out."""


def check_image(image: Image, folder: Path) -> str:
    require(image.default.uid != 0, "the image runs as root")
    require(is_pinned(image.base), f"{image.base} names no exact version")
    (libraries,) = image.path("/opt/wheelwatch").glob("lib/python*/site-packages")
    require_none(_library_faults(libraries))
    require_none(_uncompiled_kernels(libraries, image))

    scratch = Mount(new_folder(folder, 0o1777), "/tmp")
    container = replace(image.default, name="the image", read_only=True, mounts=[scratch])
    container.execute("python", "-c", _EVERY_IMPORT)
    compiled = container.execute("python", "-c", _ON_ANOTHER_PROCESSOR).strip()
    require(not compiled, f"on another model of processor, the image compiled: {compiled}")
    files = (each for each in image.path("/opt/wheelwatch").rglob("*") if not each.is_symlink())
    size_mb = sum(each.stat().st_size for each in files if each.is_file()) / 1e6
    return f"{size_mb:.0f} MB over its base, pinned, and compiles nothing on another processor"


def is_pinned(reference: str) -> bool:
    return bool(re.search(r":v?\d+\.\d+", reference))


def _library_faults(libraries: Path) -> Iterator[str]:
    pins = set(map(_plain, (CHECKOUT / "constraints.txt").read_text().splitlines()))
    for each in distributions(path=[str(libraries)]):
        if each.name == "torch":
            yield "the image holds PyTorch"
        if each.name != "wheelwatch" and _plain(f"{each.name}=={each.version}") not in pins:
            yield f"the image holds {each.name} {each.version}, which constraints.txt does not pin"


def _plain(requirement: str) -> str:
    return re.sub(r"[-_.]", "-", requirement).lower()


def _uncompiled_kernels(libraries: Path, image: Image) -> Iterator[str]:
    kernels = image.path(image.default.environment.get("WHEELWATCH_KERNELS", "/none"))
    for package in ("dsp", "wayside", "onboard"):
        for source in (libraries / "wheelwatch" / package).rglob("*.py"):
            for name in re.findall(r"^@compiled\ndef (\w+)", source.read_text(), re.MULTILINE):
                if not any(kernels.glob(f"{source.parent.name}_*/{source.stem}.{name}-*.nbc")):
                    yield f"{source.name}: {name} is not compiled; make local/warming.py reach it"

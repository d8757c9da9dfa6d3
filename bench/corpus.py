#!/usr/bin/env python3
"""Compiles the corpus: darktable's OpenCL kernels and those of tests/kernels, for every target.

The result is DIR/CONFIG/NAME.s, where CONFIG starts with the chip's name. Only files whose source
or flags have changed are compiled again. Debian's packages are unpacked under DIR, not installed.
"""

import argparse
import fcntl
import fnmatch
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DEFAULT_DIRECTORY = ROOT / "build" / "corpus"
OWN_KERNELS = ROOT / "tests" / "kernels"
RACE_KERNELS = ROOT / "tests" / "races" / "kernels"
FLAT_IMAGES = ROOT / "bench" / "flat_images.h"
LIBCLC = Path("/usr/lib/clc/amdgcn-amd-amdhsa.bc")
CLANG = "clang-22"

WAVE64 = ("-mwavefrontsize64",)
EXPERT = ("-mllvm", "-amdgpu-expert-scheduling-mode")
WITHOUT_IMAGES = ("gfx942", "gfx950", "gfx9-4-generic", "gfx1250", "gfx1251")
SMALL_SUBSET = ("bloom", "gaussian", "sharpen")


@dataclass(frozen=True)
class Config:
    """One way of compiling, and so one folder of the corpus."""

    chip: str
    variant: str = ""
    flags: tuple[str, ...] = ()
    whole: bool = True  # all of darktable, or only SMALL_SUBSET
    libclc: bool = False  # libclc has no image functions, so these builds are full of calls

    @property
    def name(self) -> str:
        return f"{self.chip}-{self.variant}" if self.variant else self.chip


# One chip of each family, and the modes that change the rules. The tests use these.
FAMILIES = [
    *map(Config, "gfx942 gfx1100 gfx1200 gfx1250 gfx900 gfx90a gfx950 gfx1030 gfx1010".split()),
    *map(Config, "gfx803 gfx908 gfx1150 gfx906".split()),
    Config("gfx1200", "expert", EXPERT),
    Config("gfx1250", "expert", EXPERT, whole=False),
    *(Config(chip, "wave64", WAVE64) for chip in ("gfx1100", "gfx1150", "gfx1200")),
]
OTHER_CHIPS = """gfx902 gfx904 gfx909 gfx90c gfx1011 gfx1012 gfx1013 gfx1031 gfx1032 gfx1033 gfx1034
    gfx1035 gfx1036 gfx1101 gfx1102 gfx1103 gfx1151 gfx1152 gfx1153 gfx1201 gfx1251 gfx9-generic
    gfx9-4-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic""".split()
CONFIGS = [
    *FAMILIES,
    *(Config(chip, "libclc", libclc=True) for chip in ("gfx942", "gfx1200")),
    *(Config(chip, "O0", ("-O0",), whole=False) for chip in ("gfx942", "gfx1100", "gfx1250")),
    *(Config(chip, "debug", ("-g",), whole=False) for chip in ("gfx90a", "gfx1200")),
    *(Config(chip, "wave64", WAVE64, whole=False) for chip in ("gfx1010", "gfx1030")),
    *(Config(chip, whole=False) for chip in OTHER_CHIPS),
]


@dataclass(frozen=True)
class Job:
    source: Path
    output: Path
    flags: tuple[str, ...]

    @property
    def stamp(self) -> Path:
        return self.output.with_name(f".{self.output.stem}.stamp")

    def digest(self) -> str:
        """Of the source and the flags. Folders are left out, so that a corpus can be moved."""
        flags = " ".join(os.path.basename(flag) for flag in self.flags)
        headers = [Path(flag).read_bytes() for flag in self.flags if flag.endswith(".h")]
        parts = [flags.encode(), self.source.read_bytes(), *headers]
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def is_current(self) -> bool:
        done = self.output.exists() and self.stamp.exists()
        return done and self.stamp.read_text() == self.digest()

    def run(self) -> str:
        """Compiles, and returns the compiler's complaint if it fails."""
        self.output.parent.mkdir(parents=True, exist_ok=True)
        command = [CLANG, *self.flags, "-S", str(self.source), "-o", str(self.output)]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            return f"{self.output}: {result.stderr[:1000]}"
        self.stamp.write_text(self.digest())
        return ""


def unpack(package: str, directory: Path) -> Path:
    """Downloads a Debian package unless that has been done, and returns the root of its files."""
    root = directory / ".packages" / package
    if not root.exists():
        print(f"downloading Debian's {package} (it is unpacked, not installed)", flush=True)
        root.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root.parent) as work:
            subprocess.run(["apt-get", "-qq", "download", package], cwd=work, check=True)
            archive = next(Path(work).glob("*.deb"))
            subprocess.run(["dpkg-deb", "-x", archive, "files"], cwd=work, check=True)
            Path(work, "files").rename(root)
    return root


def target_flags(config: Config, system: str = "amdhsa") -> tuple[str, ...]:
    triple = f"--target=amdgcn-amd-{system}"
    return (triple, f"-mcpu={config.chip}", "-O3", "-nogpulib", "-w", *config.flags)


def device_libraries(config: Config, bitcode: Path) -> list[Path]:
    if config.libclc:
        return [LIBCLC]
    is_rdna = config.chip.startswith("gfx1")
    # The package is older than most chips; its code for an earlier one compiles for them too.
    version = "1030" if is_rdna else "803" if config.chip == "gfx803" else "900"
    wave64 = "on" if config.flags == WAVE64 or not is_rdna else "off"
    names = f"""opencl ocml ockl oclc_finite_only_off oclc_daz_opt_off oclc_unsafe_math_off
        oclc_correctly_rounded_sqrt_off oclc_abi_version_500 oclc_isa_version_{version}
        oclc_wavefrontsize64_{wave64}"""
    return [bitcode / f"{name}.bc" for name in names.split()]


def darktable_jobs(config: Config, directory: Path) -> list[Job]:
    sources = unpack("darktable", directory) / "usr/share/darktable/kernels"
    bitcode = next(unpack("rocm-device-libs", directory).glob("usr/lib/*/amdgcn/bitcode"))
    flags = [*target_flags(config), "-cl-std=CL1.2"]
    for library in device_libraries(config, bitcode):
        flags += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library)]
    if config.chip in WITHOUT_IMAGES and not config.libclc:
        flags += ["-include", str(FLAT_IMAGES)]
    return [
        Job(source, directory / config.name / f"{source.stem}.s", tuple(flags))
        for source in sorted(sources.glob("*.cl"))
        if config.whole or source.stem in SMALL_SUBSET
    ]


def suits(source: Path, chip: str) -> bool:
    """A kernel that only some chips can run lists them, as patterns, after `chips:`."""
    listed = re.search(r"\bchips: (.*)", source.read_text())
    return not listed or any(fnmatch.fnmatch(chip, pattern) for pattern in listed[1].split())


def own_jobs(config: Config, directory: Path, sources: Path = OWN_KERNELS) -> list[Job]:
    flags = {
        ".cl": (*target_flags(config), "-cl-std=CL2.0", "-include", str(OWN_KERNELS / "common.h")),
        ".ll": target_flags(config, "amdpal"),  # shaders, which OpenCL cannot express
    }
    return [
        Job(source, directory / config.name / f"own-{source.stem}.s", flags[source.suffix])
        for source in sorted(sources.iterdir())
        if source.suffix in flags and suits(source, config.chip)
    ]


def run_jobs(jobs: list[Job], directory: Path, workers: int | None) -> list[Path]:
    stale = [job for job in jobs if not job.is_current()]
    if stale:
        print(f"compiling {len(stale)} files into {directory}", file=sys.stderr, flush=True)
    with ThreadPoolExecutor(workers or len(os.sched_getaffinity(0))) as pool:
        complaints = [complaint for complaint in pool.map(Job.run, stale) if complaint]
    if complaints:
        sys.exit("\n".join(complaints))
    return [job.output for job in jobs]


def build(directory: Path, own_only: bool = False, workers: int | None = None) -> list[Path]:
    """Brings the corpus up to date and returns its files. Exits if one does not compile."""
    directory.mkdir(parents=True, exist_ok=True)
    with open(directory / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # tests that run side by side share one directory
        jobs: list[Job] = []
        for config in FAMILIES if own_only else CONFIGS:
            jobs += own_jobs(config, directory)
            jobs += [] if own_only else darktable_jobs(config, directory)
        return run_jobs(jobs, directory, workers)


def build_race_kernels(directory: Path, chips: Sequence[str]) -> list[Path]:
    """Those of tests/races, which share LDS between waves."""
    jobs = [job for chip in chips for job in own_jobs(Config(chip), directory, RACE_KERNELS)]
    return run_jobs(jobs, directory, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=DEFAULT_DIRECTORY, metavar="DIR")
    parser.add_argument("--own", action="store_true", help="only tests/kernels, for each family")
    parser.add_argument("--races", nargs="+", metavar="CHIP", help="only tests/races/kernels")
    parser.add_argument("--list", action="store_true", help="print the files")
    parser.add_argument("-j", type=int, metavar="N", help="compilers to run at once")
    options = parser.parse_args()
    directory = options.corpus.resolve()
    files = (build_race_kernels(directory, options.races) if options.races
             else build(directory, options.own, options.j))
    if options.list:
        print(*files, sep="\n")


if __name__ == "__main__":
    main()

"""Seeds each fuzz target from the project's own cases, and runs it.

Corpora and any crashing inputs are kept under BUILD/fuzz, so a later run goes on from there.
"""
import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CASES = sorted((ROOT / "tests/cases").glob("*.bad.s"))
TARGETS = ["assembly", "listing", "bundle", "code_object", "baseline", "model"]


def tool(*command):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout


def seed_binaries(seeds, chip):
    """One small kernel as assembly, code objects, listings and bundles."""
    source = seeds["assembly"] / f"{chip}.cl"
    source.write_text("__attribute__((noinline)) int f(int x) { return x * x; }\n"
                      "kernel void k(global int *p) { for (; *p; p++) *p = f(*p); }\n")
    compile_ = ["clang-22", "-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}", "-nogpulib", "-O2",
                "-cl-no-stdinc", source]
    relocatable, linked = (seeds["code_object"] / f"{chip}.{kind}" for kind in ["o", "so"])
    tool(*compile_, "-S", "-o", source.with_suffix(".s"))
    tool(*compile_, "-c", "-gline-tables-only", "-o", relocatable)
    source.unlink()
    tool("ld.lld-22", "-shared", "--strip-debug", "-z", "max-page-size=256", relocatable,
         "-o", linked)
    for style in ["--reloc", "--symbolize-operands", "--no-show-raw-insn"]:
        listing = tool("llvm-objdump-22", "-d", style, relocatable)
        (seeds["listing"] / f"{chip}{style}").write_bytes(listing)
    for options in [[], ["--compress"]]:
        bundle = seeds["bundle"] / f"{chip}{len(options)}"
        tool("clang-offload-bundler-22", "--type=o", *options, f"--output={bundle}",
             f"--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--{chip}",
             "--input=/dev/null", f"--input={linked}")
        host = bundle.with_suffix(".o")
        tool("clang-22", "-c", "-x", "c", "/dev/null", "-o", host)
        tool("llvm-objcopy-22", f"--add-section=.hip_fatbin={bundle}", host)


def make_seeds(build):
    seeds = {target: build / "fuzz" / target for target in TARGETS}
    for folder in seeds.values():
        folder.mkdir(parents=True, exist_ok=True)
    for case in CASES:
        shutil.copy(case, seeds["assembly"])
    for chip in ["gfx942", "gfx1100", "gfx1250"]:
        seed_binaries(seeds, chip)
    tool(build / "waitless", "check", *CASES[:3], "--write-baseline", seeds["baseline"] / "seed")
    for chip in ["gfx950", "gfx1100"]:
        model = json.loads(tool(build / "waitless", "model", chip))
        for start in range(0, len(model["figures"]), 8):
            part = {**model, "figures": dict(list(model["figures"].items())[start:start + 8])}
            del part["family"]
            (seeds["model"] / f"{chip}-{start}").write_text(json.dumps(part))
    return seeds


def fuzz(build, target, corpus, seconds):
    log = build / "fuzz" / f"{target}.log"
    with log.open("w") as output:
        fuzzer = subprocess.Popen(
            [build / f"{target}_fuzzer", corpus, f"-max_total_time={seconds}", "-max_len=8192",
             "-timeout=30", f"-artifact_prefix={corpus}-"], stderr=output)
        _, status, usage = os.wait4(fuzzer.pid, 0)
        fuzzer.returncode = status
    done = re.search(r"Done (\d+) runs", log.read_text(errors="replace"))
    outcome = f"no finding in {done.group(1)} runs" if done and not status else f"FAILED: see {log}"
    print(f"{target}: {outcome} ({usage.ru_utime + usage.ru_stime:.0f} s of CPU)", flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("targets", nargs="*", default=TARGETS)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_intermixed_args()
    seeds = make_seeds(options.build)
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(lambda name: fuzz(options.build, name, seeds[name], options.seconds),
                               options.targets))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

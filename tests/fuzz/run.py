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
sys.path.insert(0, str(ROOT / "tests/input"))
import forms  # noqa: E402

FAULTS = ROOT / "tests/faults"
CASES = sorted((ROOT / "tests/cases").glob("*.bad.s"))
TARGETS = sorted(source.name.removesuffix("_fuzzer.c")
                 for source in Path(__file__).parent.glob("*_fuzzer.c"))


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
    text = source.with_suffix(".s").read_text()
    (seeds["metadata"] / f"{chip}.yaml").write_text(re.split(r"\.\w*amdgpu_metadata", text)[1])
    note = tool("llvm-objcopy-22", "--dump-section=.note=/dev/stdout", relocatable, "/dev/null")
    (seeds["metadata"] / f"{chip}.msgpack").write_bytes(note[20:])  # after its header and name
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


def seed_archives(seeds):
    """Each kind of container, around the smallest code object."""
    small = forms.assemble(forms.kernel("k", forms.FAULT + "s_endpgm"))
    plain = forms.bundle({"gfx900": small})
    libraries = {"lib/libk.so#0": {"gfx900": small}}
    member = seeds["archive"] / "k.co"
    member.write_bytes(small)
    for flags in ["rc", "rcT"]:
        (seeds["archive"] / f"{flags}.a").unlink(missing_ok=True)
        tool("llvm-ar-22", flags, seeds["archive"] / f"{flags}.a", member)
    reference = forms.kpack_reference("lib/libk.so", "../.kpack/k_@GFXARCH@.kpack")
    for name, data in {"packed.kpack": forms.kpack(libraries),
                       "plain.kpack": forms.kpack(libraries, compressed=False),
                       "k.aks2": forms.aks2({"k": small}),
                       "packed.whl": forms.wheel({"k.co": small}),
                       "plain.whl": forms.wheel({"k.hipfb": plain, "libk.so": reference}, 0),
                       }.items():
        (seeds["archive"] / name).write_bytes(data)
    for version in [1, 2, 3]:
        (seeds["bundle"] / f"zlib-{version}").write_bytes(forms.compress(plain, version))
    tool("llvm-offload-binary-22", f"--image=file={member},triple=amdgcn-amd-amdhsa,arch=gfx900",
         "-o", seeds["bundle"] / "offload-binary")


def seed_inlined_calls(seeds):
    for name, flags in {"4.o": ["-gdwarf-4"], "5.o": [], "packed.o": ["-gz"]}.items():
        tool("clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2", "-c",
             "-cl-no-stdinc", "-gline-tables-only", *flags, Path(__file__).parent / "inlined.cl",
             "-o", seeds["debug_lines"] / name)
    tool("ld.lld-22", "-shared", "-z", "max-page-size=256", seeds["debug_lines"] / "5.o",
         "-o", seeds["debug_lines"] / "5.so")


def make_seeds(build):
    seeds = {target: build / "fuzz" / target for target in TARGETS}
    for folder in seeds.values():
        folder.mkdir(parents=True, exist_ok=True)
    for case in [*CASES, *FAULTS.glob("*.s"), *(ROOT / "examples").glob("*.s")]:
        shutil.copy(case, seeds["assembly"])
    for pasted in [*FAULTS.glob("pasted-*.s"), *FAULTS.glob("*.lst")]:
        shutil.copy(pasted, seeds["listing"])
    for chip in ["gfx942", "gfx1100", "gfx1250"]:
        seed_binaries(seeds, chip)
    for code_object in seeds["code_object"].glob("gfx*"):
        shutil.copy(code_object, seeds["disassembly"])
    seed_archives(seeds)
    seed_inlined_calls(seeds)
    tool(build / "waitless", "check", *CASES[:3], "--write-baseline", seeds["baseline"] / "seed")
    manual = (ROOT / "docs/settings.md").read_text()
    for index, example in enumerate(re.findall(r"(?s)```yaml\n(.*?)```", manual)):
        (seeds["settings"] / f"example-{index}").write_text(example)
    for chip in ["gfx950", "gfx1100"]:
        model = json.loads(tool(build / "waitless", "model", chip))
        for start in range(0, len(model["figures"]), 8):
            part = {**model, "figures": dict(list(model["figures"].items())[start:start + 8])}
            del part["family"]
            (seeds["model"] / f"{chip}-{start}").write_text(json.dumps(part))
    lines = ["; k", "global_load_dword v1, v0, s[2:3]", "s_waitcnt vmcnt(0)", "s_endpgm"]
    rows = [[text, 0, index, "", 1, 8 * index, 4, 90, 80, 0] for index, text in enumerate(lines)]
    (seeds["measured"] / "seed").write_text(json.dumps({"code": rows}))
    for index, line in enumerate(["an=4096", "a0x8=-(1<<3)", "dTILE=64", "emissing-wait", "kgem?",
                                  "ml2", "m300", "pgfx90a:xnack-", "rrace=warning", "xold/**/*.s",
                                  "tamdgcn-amd-amdhsa--gfx950:sramecc+:xnack-"]):
        (seeds["options"] / str(index)).write_text(line + "\n")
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

"""Makes each form of input from assembly, with LLVM's own tools where there is one."""
import struct
import subprocess
import zlib

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
HOST = "host-x86_64-unknown-linux-gnu-"

# A load whose result is used one line later, on any chip from gfx900 to gfx950.
FAULT = "global_load_dword v2, v[0:1], off\nv_mov_b32 v3, v2\n"


def tool(name, *arguments, **options):
    command = [f"{name}-22", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def kernel(name, body, fields=""):
    """With a descriptor, and a symbol of size 0."""
    return (f".text\n.globl {name}\n.p2align 8\n.type {name},@function\n{name}:\n{body}\n"
            f".rodata\n.p2align 6\n.amdhsa_kernel {name}\n.amdhsa_next_free_vgpr 8\n"
            f".amdhsa_next_free_sgpr 40\n{fields}\n.end_amdhsa_kernel\n.text\n")


def assemble(text, chip="gfx900", *flags):
    return tool("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-filetype=obj", *flags,
                input=text.encode())


def link(path, *flags):
    linked = path.with_suffix(".co")
    tool("ld.lld", "-shared", *flags, path, "-o", linked)
    return linked


def bundle(objects):
    """From a mapping of target names to code objects."""
    entries = {HOST: b""}
    entries.update({f"hipv4-amdgcn-amd-amdhsa--{name}": data for name, data in objects.items()})
    offset = 32 + sum(24 + len(name) for name in entries)
    table = MAGIC + struct.pack("<Q", len(entries))
    for name, data in entries.items():
        table += struct.pack("<QQQ", offset, len(data), len(name)) + name.encode()
        offset += len(data)
    return table + b"".join(entries.values())


def compress(data, version, claimed=None):
    """With zlib. LLVM 22 writes only the later versions, and with zstd."""
    stream = zlib.compress(data)
    size = len(data) if claimed is None else claimed
    sizes = {1: lambda: struct.pack("<I", size),
             2: lambda: struct.pack("<II", 24 + len(stream), size),
             3: lambda: struct.pack("<QQ", 32 + len(stream), size)}[version]()
    return b"CCOB" + struct.pack("<HH", version, 0) + sizes + bytes(8) + stream


def host_object(files, section=".hip_fatbin"):
    """An x86 object with the files in that section, laid out as a linker does."""
    text = f'ret\n.section {section},"a"\n' + "".join(
        f'.p2align 12\n.incbin "{file}"\n' for file in files)
    return tool("llvm-mc", "-triple=x86_64-linux-gnu", "-filetype=obj", input=text.encode())

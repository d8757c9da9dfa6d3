"""Makes each form of input from assembly, with LLVM's own tools where there is one."""
import io
import lzma
import struct
import subprocess
import zipfile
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
    """From a mapping of target names, or whole ids, to code objects."""
    entries = {HOST: b""}
    entries.update({name if name.startswith("hip") else f"hipv4-amdgcn-amd-amdhsa--{name}": data
                    for name, data in objects.items()})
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


def message_pack(value):
    if isinstance(value, int):
        return b"\xcf" + struct.pack(">Q", value)
    if isinstance(value, str):
        size = len(value.encode())
        return bytes([0xa0 + size] if size < 32 else [0xd9, size]) + value.encode()
    if isinstance(value, list):
        return bytes([0x90 + len(value)]) + b"".join(map(message_pack, value))
    return bytes([0x80 + len(value)]) + b"".join(
        message_pack(key) + message_pack(item) for key, item in value.items())


def zstd_frame(data):
    """One block that is stored as it is."""
    return (b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data))
            + struct.pack("<I", len(data) << 3 | 1)[:3] + data)


def kpack(libraries, compressed=True):
    """From {"lib/libx.so#0": {"gfx900": code object}}."""
    objects, contents = [], {}
    for key, chips in libraries.items():
        for chip, data in chips.items():
            contents.setdefault(key, {})[chip] = {"type": "hsaco", "ordinal": len(objects)}
            objects.append(data)
    if compressed:
        frames = [zstd_frame(data) for data in objects]
        blob = struct.pack("<I", len(frames)) + b"".join(
            struct.pack("<I", len(frame)) + frame for frame in frames)
        table = {"compression_scheme": "zstd-per-kernel", "zstd_offset": 64, "zstd_size": len(blob)}
    else:
        blob = b"".join(objects)
        table = {"compression_scheme": "none", "blobs": [
            {"offset": 64 + sum(map(len, objects[:i])), "size": len(data)}
            for i, data in enumerate(objects)]}
    header = struct.pack("<4sIQ48x", b"KPAK", 1, 64 + len(blob))
    return header + blob + message_pack({"format_version": 1, "toc": contents, **table})


def kpack_reference(library, path):
    return message_pack({"kpack_search_paths": [path], "kernel_name": library})


def aks2(objects):
    """From a mapping of names to code objects."""
    directory, offset = b"", 0
    for name, data in objects.items():
        directory += struct.pack("<5I", 0, 64, offset, len(data), len(name) + 1)
        directory += name.encode() + b"\0"
        offset += len(data)
    header = struct.pack("<4s3I", b"AKS2", len(directory) + offset, len(objects), len(directory))
    return header + lzma.compress(directory + b"".join(objects.values()), preset=0)


def wheel(files, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return output.getvalue()

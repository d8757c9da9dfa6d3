"""Small inputs that the command's tests share."""
TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"\n'


def faulty(name="kernel", register="v1", comment=""):
    """Four lines; the third reads a register too early."""
    return (f"{name}:\n  global_load_dword {register}, v0, s[0:1]\n"
            f"  v_mov_b32 v9, {register}{comment}\n  s_endpgm\n")


def clean(name="kernel"):
    return (f"{name}:\n  global_load_dword v1, v0, s[0:1]\n  s_waitcnt vmcnt(0)\n"
            "  v_mov_b32 v9, v1\n  s_endpgm\n")


def unknown(name="kernel"):
    return f"{name}:\n  v_no_such_thing v0\n  s_endpgm\n"

"""The four shapes of a missing fence, in many spellings, each beside code that is right."""
import re
import unittest

from marked import MarkedTest, kernel

# s[4:5] points to the data and s[6:7] to the flag; v1 is 4 * id, v2 the data, v3 one and v4 zero.
START = """s_load_dwordx4 s[4:7], s[0:1], 0
s_load_dwordx2 s[20:21], s[0:1], 16
v_lshlrev_b32 v1, 2, v0
v_cvt_f32_u32 v2, v0
v_mov_b32 v3, 1
v_mov_b32 v4, 0
s_waitcnt lgkmcnt(0)
"""
BUFFER = "s_mov_b64 s[12:13], s[4:5]\ns_mov_b32 s14, -1\ns_mov_b32 s15, 0x20000\n"
STORE = "global_store_dword v1, v2, s[4:5] sc1\n"
DRAIN = "s_waitcnt vmcnt(0)\n"
FIRST_LANE = "v_cmp_eq_u32 vcc, 0, v0\ns_and_saveexec_b64 s[8:9], vcc\ns_cbranch_execz .Lend\n"
FIRST_WAVE = "v_readfirstlane_b32 s8, v0\ns_cmp_eq_u32 s8, 0\ns_cbranch_scc0 .Lend\n"
FLAG = "global_store_dword v4, v3, s[6:7] sc1"

ELECTIONS = [
    "",
    FIRST_LANE,
    FIRST_WAVE,
    "v_cmpx_eq_u32 vcc, 0, v0\n",
    "v_cmp_gt_u32 vcc, 1, v0\ns_and_saveexec_b64 s[8:9], vcc\n",
    "v_cmp_eq_u32 vcc, 0xff, v0\ns_and_b64 exec, exec, vcc\n",
    "v_cmp_ne_u32 vcc, 0, v0\ns_andn2_b64 exec, exec, vcc\n",
    "v_cmp_eq_u32 s[8:9], 0, v0\ns_mov_b64 exec, s[8:9]\n",
    "v_and_b32 v5, 0x3ff, v0\n" + FIRST_LANE.replace("v0", "v5"),
    "v_cmp_eq_u32 vcc, 0, v0\ns_cbranch_vccz .Lend\ns_mov_b64 exec, vcc\n",
    "v_cmp_gt_u32 vcc, 64, v0\ns_and_saveexec_b64 s[8:9], vcc\n",
    "v_cmp_gt_u32 vcc, 64, v0\ns_cbranch_vccz .Lend\n",
    "v_lshrrev_b32 v5, 6, v0\n" + FIRST_WAVE.replace("v0", "v5") + "s_mov_b64 exec, 1\n",
    "v_readfirstlane_b32 s8, v0\ns_cmp_lg_u32 s8, 0\ns_cbranch_scc1 .Lend\n",
]
FLAGS = [
    FLAG,
    "global_atomic_add v4, v3, s[6:7]",
    "global_atomic_add v6, v4, v3, s[6:7] sc0",
    "global_atomic_swap v4, v3, s[6:7]",
    "global_atomic_or v4, v3, s[6:7]",
    "v_mov_b32 v6, -1\nglobal_atomic_inc v4, v6, s[6:7]",
    "s_sub_u32 s9, s20, 1\nv_mov_b32 v6, s9\nglobal_atomic_inc v7, v4, v6, s[6:7] sc0",
    "s_mov_b32 s9, 1\nv_mov_b32 v6, s9\nglobal_store_dword v4, v6, s[6:7] sc1",
    "global_store_byte v4, v3, s[6:7] sc1",
    "v_mov_b32 v6, s6\nv_mov_b32 v7, s7\nflat_store_dword v[6:7], v3 sc1",
    "s_lshl_b32 s9, s2, 2\nv_mov_b32 v6, s9\nglobal_store_dword v6, v3, s[6:7] sc1",
    BUFFER.replace("s[4:5]", "s[6:7]") + "buffer_store_dword v3, off, s[12:15], 0 sc1",
    BUFFER.replace("s[4:5]", "s[6:7]") + "buffer_atomic_add v3, off, s[12:15], 0",
]
DATA = [
    STORE,
    "global_atomic_add_f32 v1, v2, s[4:5]\n",
    "global_atomic_pk_add_f16 v1, v2, s[4:5]\n",
    BUFFER + "buffer_store_dword v2, v1, s[12:15], 0 offen sc1\n",
    "s_mov_b32 s9, 0\n.Lloop:\n" + STORE +
    "v_add_u32 v1, 0x400, v1\ns_add_u32 s9, s9, 1\ns_cmp_lt_u32 s9, s20\ns_cbranch_scc1 .Lloop\n",
    "s_cmp_eq_u32 s20, 0\ns_cbranch_scc1 .Lskip\n" + STORE + ".Lskip:\n",
    STORE + STORE.replace("sc1", "offset:1024 sc1") + "s_waitcnt vmcnt(1)\n",
]


def respell(target, text):
    """From the spelling of gfx942 to that of another chip."""
    if re.match("gfx9[45]", target):
        return text
    if target.startswith("gfx12"):
        text = text.replace("sc0 sc1", "scope:SCOPE_SYS").replace("sc1", "scope:SCOPE_DEV")
        text = text.replace("s_waitcnt lgkmcnt", "s_wait_kmcnt ")
        text = text.replace("s_barrier", "s_barrier_signal -1\ns_barrier_wait -1")
        text = text.replace(DRAIN, "s_wait_loadcnt 0\ns_wait_storecnt 0\n")
        text = text.replace("buffer_wbl2", "global_wb").replace("buffer_inv", "global_inv")
    else:
        text = re.sub("(sc0 )?sc1", "glc", text)
    if not target.startswith("gfx9"):
        text = text.replace(DRAIN, DRAIN + "s_waitcnt_vscnt null, 0\n")
        text = text.replace("v_add_u32", "v_add_nc_u32").replace(" vcc", " vcc_lo")
        text = text.replace("s_and_saveexec_b64 s[8:9]", "s_and_saveexec_b32 s8")
    return text


class FenceTest(MarkedTest):
    def check(self, target, body, **options):
        with self.subTest(target=target, body=body):
            self.assert_marked(kernel(target, respell(target, START + body + "\n.Lend:"),
                                      **options), "fence")


class Flags(FenceTest):
    def check_twins(self, target, data=STORE, election=FIRST_LANE, flag=FLAG):
        rest = "s_barrier\n" + election + flag
        self.check(target, data + rest + " // expect: flag-before-data")
        self.check(target, data + DRAIN + rest)

    def test_ways_to_elect(self):
        for election in ELECTIONS:
            self.check_twins("gfx942", election=election)

    def test_ways_to_set_a_flag(self):
        for flag in FLAGS:
            self.check_twins("gfx950", flag=flag)
        for flag in ["s_store_dword s9, s[6:7], 0 glc", "s_atomic_add s9, s[6:7], 0"]:
            self.check_twins("gfx942", election=FIRST_WAVE, flag="s_mov_b32 s9, 1\n" + flag)

    def test_ways_to_store_data(self):
        for data in DATA:
            self.check_twins("gfx942", data=data)

    def test_each_family(self):
        for target in ["gfx90a", "gfx1030", "gfx1100", "gfx1201", "gfx1250"]:
            self.check_twins(target)
            self.check_twins(target, election=FIRST_WAVE)

    def test_the_electing_wave_waits_only_for_its_own_stores(self):
        for target in ["gfx90a", "gfx942", "gfx1100", "gfx1201"]:
            self.check(target, STORE + "s_barrier\n" + FIRST_LANE + DRAIN + FLAG +
                       ("" if target == "gfx90a" else " // expect: flag-before-data"))

    def test_a_second_barrier_after_the_wait(self):
        self.check("gfx942", STORE + "s_barrier\n" + DRAIN + "s_barrier\n" + FIRST_LANE + FLAG)

    def test_what_is_no_flag(self):
        head = STORE + "s_barrier\n"
        self.check("gfx942", head + FIRST_LANE + FLAG.replace("v3", "v2"))
        self.check("gfx942", head + FLAG.replace("v4", "v1"))
        self.check("gfx942", head + FIRST_WAVE + FLAG.replace("v4", "v1"))
        self.check("gfx942", head + FIRST_LANE + "global_store_dword v4, v4, s[6:7]")
        self.check("gfx942", head + FIRST_LANE + FLAG, size=64)
        self.check("gfx942", head + STORE + FIRST_LANE + FLAG)

    def test_each_wave_may_count_itself_in(self):
        each_wave = "v_and_b32 v5, 31, v0\n" + FIRST_LANE.replace("v0", "v5")
        self.check("gfx1100", STORE + "s_barrier\n" + DRAIN + each_wave +
                   "global_atomic_add_u32 v4, v3, s[6:7]")

    def test_write_back(self):
        plain = STORE.replace(" sc1", "") + DRAIN
        mark = " // expect: flag-without-write-back"
        for target in ["gfx942", "gfx1250"]:
            rest = "s_barrier\n" + FIRST_LANE
            self.check(target, plain + rest + FLAG + mark)
            self.check(target, plain + "buffer_wbl2 sc1\n" + DRAIN + rest + FLAG)
            self.check(target, plain + rest + "buffer_wbl2 sc1\n" + DRAIN + FLAG)
            system = FLAG.replace("sc1", "sc0 sc1")
            self.check(target, STORE + DRAIN + rest + system + mark)
            self.check(target, plain + rest + "buffer_wbl2 sc1\n" + DRAIN + system + mark)
        self.check("gfx942", plain + rest + "global_atomic_add v4, v3, s[6:7]" + mark)
        self.check("gfx942", "buffer_wbl2 sc1\n" + plain + rest + FLAG + mark)
        self.check("gfx1201", plain + rest + FLAG)
        self.check("gfx1201", plain + rest + system + mark)


LOAD = "global_load_dword v5, v4, s[6:7] SCOPE\n" + DRAIN
AGAIN = "v_cmp_eq_u32 vcc, 0, v5\ns_cbranch_vccnz .Lpoll\n"
POLLS = [
    ".Lpoll:\n" + LOAD + AGAIN,
    ".Lpoll:\ns_sleep 1\n" + LOAD + AGAIN,
    ".Lpoll:\n" + LOAD + "v_readfirstlane_b32 s8, v5\ns_cmp_lt_u32 s8, s20\ns_cbranch_scc1 .Lpoll",
    ".Lpoll:\n" + LOAD + "v_and_b32 v5, 4, v5\n" + AGAIN,
    ".Lpoll:\n" + LOAD + "v_subrev_u32 v5, s20, v5\n" + AGAIN,
    ".Lpoll:\n" + LOAD + "v_cmp_ne_u32 vcc, 0, v5\ns_cbranch_vccnz .Lend\ns_sleep 2\n"
    "s_branch .Lpoll",
    ".Lpoll:\n" + LOAD.replace("v4", "v1") + AGAIN,
    ".Lpoll:\ns_lshl_b32 s8, s2, 2\nv_mov_b32 v6, s8\n" + LOAD.replace("v4", "v6") + AGAIN,
    ".Lpoll:\nv_add_u32 v6, s20, v4\n" + LOAD.replace("v4", "v6") + AGAIN,
    FIRST_LANE + "s_mov_b64 s[10:11], 0\n.Lpoll:\n" + LOAD + "v_cmp_ne_u32 vcc, 0, v5\n"
    "s_or_b64 s[10:11], vcc, s[10:11]\ns_andn2_b64 exec, exec, s[10:11]\ns_cbranch_execnz .Lpoll",
    ".Lpoll:\n" + LOAD + "v_cmpx_eq_u32 vcc, 0, v5\ns_cbranch_execnz .Lpoll",
    BUFFER + ".Lpoll:\nbuffer_load_dword v5, off, s[12:15], 0 SCOPE\n" + DRAIN + AGAIN,
    "v_mov_b32 v6, s6\nv_mov_b32 v7, s7\n.Lpoll:\nglobal_load_dword v5, v[6:7], off SCOPE\n" +
    DRAIN + AGAIN,
    "v_mov_b32 v6, s6\nv_mov_b32 v7, s7\n.Lpoll:\nflat_load_dword v5, v[6:7] SCOPE\n"
    "s_waitcnt 0\n" + AGAIN,
    "s_mov_b32 s9, 0\n.Lpoll:\ns_add_u32 s9, s9, 1\n" + LOAD + AGAIN,
    ".Lpoll:\n" + LOAD + "s_barrier\n" + AGAIN,
    "s_mov_b32 s9, 0\n.Lnext:\nv_lshlrev_b32 v4, 2, s9\n.Lpoll:\n" + LOAD + AGAIN +
    "s_add_u32 s9, s9, 1\ns_cmp_lt_u32 s9, s20\ns_cbranch_scc1 .Lnext",
]
CACHED = "// expect: poll-hits-own-cache"


class Polls(FenceTest):
    def test_ways_to_poll(self):
        for poll in POLLS:
            self.check("gfx942", poll.replace("SCOPE", CACHED))
            self.check("gfx942", poll.replace("SCOPE", "sc1"))

    def test_each_family(self):
        for target in ["gfx90a", "gfx1030", "gfx1100", "gfx1201", "gfx1250"]:
            self.check(target, POLLS[0].replace("SCOPE", CACHED))
            self.check(target, POLLS[0].replace("SCOPE", "sc1"))

    def test_a_scope_that_is_too_narrow(self):
        self.check("gfx1201", POLLS[0].replace("SCOPE", "scope:SCOPE_CU " + CACHED))
        self.check("gfx1201", POLLS[0].replace("SCOPE", "th:TH_LOAD_RT " + CACHED))

    def test_a_scalar_poll(self):
        poll = (".Lpoll:\ns_load_dword s8, s[6:7], 0 SCOPE\ns_waitcnt lgkmcnt(0)\n"
                "s_cmp_eq_u32 s8, 1\ns_cbranch_scc0 .Lpoll")
        self.check("gfx942", poll.replace("SCOPE", CACHED))
        self.check("gfx942", poll.replace("SCOPE", "glc"))
        self.check("gfx942", poll.replace("SCOPE", "\ns_dcache_inv"))
        self.check("gfx942", poll.replace("SCOPE", CACHED + "\nbuffer_inv sc1"))

    def test_what_is_no_stuck_poll(self):
        load = LOAD.replace("SCOPE", "")
        for loop in [
            "buffer_inv sc1\n" + load,
            "v_add_u32 v4, 4, v4\n" + load,
            load + "v_lshlrev_b32 v4, 2, v5\n",
            load + "s_sub_u32 s20, s20, 1\ns_cbranch_scc1 .Lend\n",
            "global_atomic_or v5, v4, v4, s[6:7] sc0\n" + DRAIN,
            load + "global_store_dword v4, v2, s[6:7]\n",
        ]:
            self.check("gfx942", ".Lpoll:\n" + loop + AGAIN)


PUT = "global_store_dword v1, v2, s[4:5]\n"
UNORDERED = " // expect: load-of-unordered-store\n"
# A store, and a load of what another wave stored.
EXCHANGES = [
    (PUT, "v_xor_b32 v5, 0x100, v1\nglobal_load_dword v6, v5, s[4:5]"),
    (PUT, "v_sub_u32 v5, 0x3fc, v1\nglobal_load_dword v6, v5, s[4:5]"),
    (PUT, "global_load_dword v6, v1, s[4:5] offset:4"),
    (PUT, "global_load_dword v6, v4, s[4:5]"),
    (PUT, "global_load_dword v6, v1, s[4:5] offset:256 sc0"),
    (PUT, "global_load_dword v6, v1, s[4:5] offset:256 nt"),
    (PUT, "s_mov_b64 s[10:11], s[4:5]\nglobal_load_dword v6, v1, s[10:11] offset:256"),
    (PUT, "s_add_u32 s10, s4, 256\ns_addc_u32 s11, s5, 0\nglobal_load_dword v6, v1, s[10:11]"),
    (PUT, "v_lshlrev_b32 v5, 2, v1\nglobal_load_dwordx4 v[8:11], v5, s[4:5]"),
    (FIRST_LANE.replace(".Lend", ".Lall") + PUT + ".Lall:\ns_mov_b64 exec, s[8:9]\n",
     "global_load_dword v6, v4, s[4:5]"),
    ("s_lshl_b32 s9, s2, 10\nv_add_u32 v7, s9, v1\n" + PUT.replace("v1", "v7"),
     "v_xor_b32 v5, 0x100, v1\nv_add_u32 v5, s9, v5\nglobal_load_dword v6, v5, s[4:5]"),
    ("s_lshl_b32 s9, s2, 10\ns_add_u32 s4, s4, s9\ns_addc_u32 s5, s5, 0\n" + PUT,
     "global_load_dword v6, v1, s[4:5] offset:256"),
    ("v_mov_b32 v9, s5\nv_add_co_u32 v8, vcc, s4, v1\nv_addc_co_u32 v9, vcc, 0, v9, vcc\n"
     "global_store_dword v[8:9], v2, off\n", "global_load_dword v6, v[8:9], off offset:256"),
    ("v_mov_b32 v9, s5\nv_add_co_u32 v8, vcc, s4, v1\nv_addc_co_u32 v9, vcc, 0, v9, vcc\n" + PUT,
     "global_load_dword v6, v[8:9], off offset:256"),
    (BUFFER + "buffer_store_dword v2, v1, s[12:15], 0 offen\n",
     "v_xor_b32 v5, 0x200, v1\nbuffer_load_dword v6, v5, s[12:15], 0 offen"),
    ("s_mov_b32 s9, 0\nv_mov_b32 v7, v1\n.Lloop:\n" + PUT.replace("v1", "v7") +
     "v_add_u32 v7, 0x400, v7\ns_add_u32 s9, s9, 1\ns_cmp_lt_u32 s9, s20\ns_cbranch_scc1 .Lloop\n",
     "v_xor_b32 v5, 0x100, v1\nglobal_load_dword v6, v5, s[4:5]"),
]


class Exchanges(FenceTest):
    def test_ways_to_exchange(self):
        for store, load in EXCHANGES:
            self.check("gfx942", store + DRAIN + load + UNORDERED)
            self.check("gfx942", store + "s_barrier\n" + load)

    def test_a_load_in_a_loop(self):
        loop = ("v_xor_b32 v5, 0x100, v1\n.Lread:\nglobal_load_dword v6, v5, s[4:5] MARK\n" +
                DRAIN + "v_add_u32 v5, 0x400, v5\ns_sub_u32 s21, s21, 1\ns_cbranch_scc0 .Lread")
        store = EXCHANGES[-1][0]
        self.check("gfx942", store + loop.replace("MARK", UNORDERED))
        self.check("gfx942", store + "s_barrier\n" + loop.replace("MARK", ""))
        self.check("gfx942", store + loop.replace("MARK", "").replace("0x100", "4"))

    def test_a_group_with_two_caches_must_wait_first(self):
        store, load = EXCHANGES[0]
        for target in ["gfx1030", "gfx1100", "gfx1151", "gfx1201"]:
            self.check(target, store + "s_barrier\n" + load + UNORDERED)
            self.check(target, store + "s_barrier\n" + DRAIN + load + UNORDERED)
            self.check(target, store + DRAIN + "s_barrier\n" + load)
            self.check(target, store + "s_barrier\n" + load, workgroup_processor_mode=0)
        self.check("gfx942", store + "s_barrier\n" + load + UNORDERED, tg_split=1)

    def test_what_is_no_exchange(self):
        for load in ["global_load_dword v6, v1, s[4:5]",
                     "v_xor_b32 v5, 4, v1\nglobal_load_dword v6, v5, s[4:5]",
                     "global_load_dword v6, v1, s[4:5] offset:1024",
                     "global_load_dword v6, v1, s[6:7] offset:256"]:
            self.check("gfx942", PUT + load)
        self.check("gfx942", PUT + EXCHANGES[2][1], size=64)


if __name__ == "__main__":
    unittest.main()

"""Costs that follow from each lane's address, and trips that follow from the code."""
import random
import unittest

from command import CommandTest

DESCRIPTOR = """\
.amdhsa_kernel k
.amdhsa_next_free_vgpr 16
.amdhsa_next_free_sgpr 16
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.end_amdhsa_kernel
"""
AGAIN = "s_cmp_eq_u32 s2, 0\n"
READS = {4: "ds_read_b32 v4", 8: "ds_read_b64 v[4:5]", 16: "ds_read_b128 v[4:7]"}


def lanes(*spans):
    return [lane for first, last in spans for lane in range(first, last + 1)]


# For each target and width: the banks, and the phases of the first 32 lanes.
PHASES = {
    ("gfx942", 4): (32, [lanes((0, 31))]),
    ("gfx942", 8): (32, [lanes((0, 15)), lanes((16, 31))]),
    ("gfx942", 16): (32, [lanes((0, 3), (20, 23)), lanes((4, 7), (16, 19)),
                          lanes((8, 11), (28, 31)), lanes((12, 15), (24, 27))]),
    ("gfx950", 8): (64, [lanes((0, 31))]),
    ("gfx950", 16): (64, [lanes((0, 3), (12, 15), (20, 27)), lanes((4, 11), (16, 19), (28, 31))]),
}


def conflict(target, width, address):
    banks, phases = PHASES[target, width]
    clocks = 0
    for phase in phases + [[lane + 32 for lane in phase] for phase in phases]:
        words = {address(lane) // 4 + i for lane in phase for i in range(width // 4)}
        clocks += max(sum(word % banks == bank for word in words) for bank in range(banks))
    return clocks / (2 * len(phases))


class LanesTest(CommandTest):
    def arguments(self, code, *options, target="gfx942"):
        path = self.write("k.s", f"k:\n{code}\ns_endpgm\n{DESCRIPTOR}")
        return "analyze", "--target", target, "--workgroup-size", 64, "--waves", 1, path, *options

    def result(self, code, *options, target="gfx942"):
        report = self.json_expecting(0, *self.arguments(code, *options, target=target))
        return report["functions"][0]

    def field(self, name, code, *options, target="gfx942"):
        rows = self.result(code, *options, target=target)["instructions"]
        return [row[name] for row in rows if row["resource"] in ("lds", "vmem")]


class Banks(LanesTest):
    def test_random_swizzles(self):
        chance = random.Random(1)
        for target, width in PHASES:
            code, expected = "", []
            for _ in range(12):
                stride, shift, mask = chance.randrange(34), chance.randrange(4), chance.randrange(8)
                code += (f"v_lshrrev_b32 v2, {shift}, v0\nv_and_b32 v2, {mask}, v2\n"
                         f"v_mul_u32_u24 v1, {stride}, v0\nv_xor_b32 v1, v1, v2\n"
                         f"v_mul_u32_u24 v1, {width}, v1\n{READS[width]}, v1\ns_waitcnt 0\n")
                expected.append(conflict(
                    target, width, lambda lane: width * (lane * stride ^ lane >> shift & mask)))
            self.assertEqual(self.field("bank_conflict", code, target=target), expected)

    def test_an_unknown_base_does_no_harm_but_an_unknown_stride_does(self):
        load = "s_load_dword s4, s[0:1], 0\ns_waitcnt 0\n"
        read = "\nds_read_b32 v4, v1\ns_waitcnt 0"
        self.assertEqual(self.field("bank_conflict", load + "v_lshl_add_u32 v1, v0, 3, s4" + read),
                         [2])
        strided = load + "v_mul_lo_u32 v1, v0, s4" + read
        self.assertEqual(self.field("bank_conflict", strided), [None])
        self.assertEqual(self.field("bank_conflict", strided, "--arg", "0=128"), [32])

    def test_only_the_lanes_that_run_count(self):
        code = "v_lshlrev_b32 v1, 7, v0\ns_mov_b64 exec, 7\nds_write_b32 v1, v0"
        self.assertEqual(self.field("bank_conflict", code), [3])

    def test_atomics_on_one_word_take_turns(self):
        code = "v_mov_b32 v1, 0\nds_add_u32 v1, v0\nds_read_b32 v4, v1\ns_waitcnt 0"
        self.assertEqual(self.field("bank_conflict", code), [32, 1])

    def test_conflicts_are_timed_and_named(self):
        def loop(stride):
            return (f"{AGAIN}v_mul_u32_u24 v1, {stride}, v0\n.Ltop:\nds_write_b32 v1, v0\n"
                    "s_cbranch_scc1 .Ltop")

        # 64 clocks in the banks, for each of four SIMDs.
        self.assertEqual(self.result(loop(128))["loops"][0]["cycles_per_iteration"], 4 * 64)
        self.assertEqual(self.result(loop(132))["loops"][0]["cycles_per_iteration"], 28)
        self.assertIn("line 5: a 32-way conflict in LDS",
                      self.run_expecting(0, *self.arguments(loop(128))).stdout)


class Lines(LanesTest):
    def test_strides(self):
        def loop(stride):
            return (f"{AGAIN}v_mul_u32_u24 v1, {stride}, v0\n.Ltop:\n"
                    "global_store_dword v1, v0, s[0:1]\ns_cbranch_scc1 .Ltop")

        for stride, lines in (0, 1), (4, 2), (16, 8), (4096, 64):
            self.assertEqual(self.field("cache_lines", loop(stride)), [lines])
        self.assertEqual(self.result(loop(4096))["loops"][0]["cycles_per_iteration"], 64 * 8)
        self.assertEqual(self.result(loop(0))["loops"][0]["bytes"], 32)


class Trips(LanesTest):
    def trips(self, code, *options):
        return [(loop["trips"], loop["trips_known"], loop["trips_given"])
                for loop in self.result(code, *options)["loops"]]

    def counted(self, name, register, bound, inside=""):
        return (f"s_mov_b32 {register}, 0\n{name}:\n{inside}s_add_u32 {register}, {register}, 4\n"
                f"s_cmp_lt_u32 {register}, {bound}\ns_cbranch_scc1 {name}\n")

    def test_from_a_constant(self):
        code = self.counted(".Ltop", "s5", 100)
        self.assertEqual(self.trips(code), [(25, True, False)])
        self.assertEqual(self.result(code)["executed"], 2 + 25 * 3)
        self.assertIn("25 trips by the code", self.run_expecting(0, *self.arguments(code)).stdout)
        self.assertEqual(self.trips(code, "--trips", ".Ltop=3"), [(3, True, True)])

    def test_from_an_argument(self):
        code = "s_load_dword s4, s[0:1], 16\ns_waitcnt 0\n" + self.counted(".Ltop", "s5", "s4")
        self.assertEqual(self.trips(code), [(10, False, False)])
        self.assertEqual(self.trips(code, "--arg", "0x10=4096"), [(1024, True, False)])

    def test_an_argument_decides_a_branch(self):
        code = ("s_load_dword s4, s[0:1], 16\ns_waitcnt 0\ns_cmp_eq_u32 s4, 0\n"
                "s_cbranch_scc1 .Lend\n" + "v_mov_b32 v1, 0\n" * 9 + ".Lend:")
        for options, executed in [((), 14), (("--arg", "0x10=0"), 5), (("--arg", "0x10=1"), 14),
                                  (("--arg", "0x10=1", "--route", "shortest"), 14)]:
            self.assertEqual(self.result(code, *options)["executed"], executed)

    def test_the_route_leads_through_a_loop_that_was_given_trips(self):
        code = (AGAIN + "s_cbranch_scc1 .Lother\n" + self.counted(".Llong", "s5", 400)
                + "s_endpgm\n.Lother:\n" + self.counted(".Lshort", "s5", 8))
        self.assertIn(".Llong", self.result(code)["path"])
        self.assertIn(".Lshort", self.result(code, "--trips", ".Lshort=3")["path"])

    def test_counts_past_the_limits_are_assumed_instead(self):
        code = self.counted(".Louter", "s5", 1 << 30, self.counted(".Linner", "s6", 1 << 30))
        self.assertEqual(self.trips(code), [(10, False, False)] * 2)


if __name__ == "__main__":
    unittest.main()

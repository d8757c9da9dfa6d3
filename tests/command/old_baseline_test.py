"""A baseline from the first release still accepts the faults that the race check now reports."""
import json
import unittest

from command import CommandTest
from marked import kernel

WRITE_AT_BARRIER = """v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 0x100, v1
ds_write_b32 v1, v0
s_barrier
ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
global_store_dword v1, v3, s[0:1]
"""
SECOND_FAULT = "s_barrier\n" + WRITE_AT_BARRIER
HINT = {"file": "k.s", "target": "gfx942", "function": "k", "rule": "lds-write-at-barrier",
        "consumer": "s_barrier", "producer": "ds_write_b32 v1 v0", "count": 1}


class OldBaseline(CommandTest):
    def check(self, status, body, *flags):
        source = self.write("k.s", kernel("gfx942", body, group_segment_fixed_size=1024))
        return self.json_expecting(status, "check", source, "--baseline", self.folder / "b.json",
                                   *flags)

    def accept(self, **fields):
        self.write("b.json", json.dumps({"waitless_baseline": 1, "findings": [HINT], **fields}))

    def test_a_hint_accepts_the_race_that_it_became(self):
        self.accept()
        report = self.check(0, WRITE_AT_BARRIER)
        self.assertEqual((report["summary"]["silenced"], report["stale"]), (1, []))

    def test_it_accepts_only_one(self):
        self.accept()
        summary = self.check(1, WRITE_AT_BARRIER + SECOND_FAULT)["summary"]
        self.assertEqual((summary["errors"], summary["silenced"]), (1, 1))

    def test_pruning_brings_it_up_to_date(self):
        self.accept()
        self.check(0, WRITE_AT_BARRIER, "--prune-baseline")
        entries = json.loads((self.folder / "b.json").read_text())["findings"]
        self.assertEqual([entry["rule"] for entry in entries], ["lds-race-missing-wait"])
        self.check(0, WRITE_AT_BARRIER)

    def test_a_new_baseline_is_matched_exactly(self):
        self.accept(rules_edition=2)
        self.assertEqual(len(self.check(1, WRITE_AT_BARRIER)["stale"]), 1)


if __name__ == "__main__":
    unittest.main()

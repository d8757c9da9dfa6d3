"""Kernels that synchronise through global memory, compiled right and with one mistake each."""
import subprocess
import unittest

from command import CommandTest, waitless

SOURCE = r"""
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(256, 256))) void
#define ID __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define BARE_BARRIER() do { asm volatile("" ::: "memory"); __builtin_amdgcn_s_barrier(); \
                            asm volatile("" ::: "memory"); } while (0)
#define BARRIER() do { __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
                       __builtin_amdgcn_s_barrier(); \
                       __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); } while (0)
#define AGENT 4 /* __HIP_MEMORY_SCOPE_AGENT */
#define ADD(to, x) __hip_atomic_fetch_add(to, x, __ATOMIC_RELAXED, AGENT)

KERNEL right_flag(float *data, int *flags, float x) {
  data[GROUP * 256 + ID] = x * ID;
  BARRIER();
  if (ID == 0) __hip_atomic_store(flags + GROUP, 1, __ATOMIC_RELEASE, AGENT);
}
KERNEL wrong_flag(float *data, int *flags, float x) {
  data[GROUP * 256 + ID] = x * ID;
  BARE_BARRIER();
  if (ID == 0) __hip_atomic_store(flags + GROUP, 1, __ATOMIC_RELAXED, AGENT);
}
KERNEL right_count(int *sums, int *count, const int *in, int n) {
  for (int i = ID; i < n; i += 256) ADD(sums + i, in[i]);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  BARRIER();
  if (ID == 0) ADD(count, 1);
}
KERNEL wrong_count(int *sums, int *count, const int *in, int n) {
  for (int i = ID; i < n; i += 256) ADD(sums + i, in[i]);
  BARE_BARRIER();
  if (ID == 0) ADD(count, 1);
}
KERNEL right_poll(float *data, int *flags) {
  while (!__hip_atomic_load(flags + ID, __ATOMIC_RELAXED, AGENT)) __builtin_amdgcn_s_sleep(1);
  data[ID] = 1;
}
KERNEL wrong_poll(float *data, int *flags) {
  while (!flags[ID]) asm volatile("" ::: "memory");
  data[ID] = 1;
}
KERNEL right_search(int *out, const int *next) {
  int at = ID;
  while (next[at] >= 0) at = next[at];
  out[ID] = at;
}
KERNEL right_exchange(float *scratch, float *out, float x) {
  scratch[GROUP * 256 + ID] = x * ID;
  BARRIER();
  out[GROUP * 256 + ID] = scratch[GROUP * 256 + (ID ^ 64)];
}
KERNEL wrong_exchange(float *scratch, float *out, float x) {
  scratch[ID] = x * ID;
  asm volatile("" ::: "memory");
  out[ID] = scratch[ID ^ 64];
}
KERNEL wrong_loops(float *scratch, float *out, unsigned n) {
  _Pragma("nounroll") for (unsigned i = 0; i < n; i++) scratch[i * 256 + ID] = i * ID;
  float sum = 0;
  _Pragma("nounroll") for (unsigned i = 0; i < n; i++) sum += scratch[i * 256 + 255 - ID];
  out[ID] = sum;
}
KERNEL right_loops(float *scratch, float *out, unsigned n) {
  _Pragma("nounroll") for (unsigned i = 0; i < n; i++) scratch[i * 256 + ID] = i * ID;
  float sum = 0;
  _Pragma("nounroll") for (unsigned i = 0; i < n; i++) sum += scratch[i * 256 + ID];
  out[ID] = sum;
}
"""
EXPECTED = {
    "wrong_flag": "flag-before-data",
    "wrong_count": "flag-before-data",
    "wrong_poll": "poll-hits-own-cache",
    "wrong_exchange": "load-of-unordered-store",
    "wrong_loops": "load-of-unordered-store",
}


class Compiled(CommandTest):
    def test_only_the_mistakes_are_found(self):
        source, assembly = self.write("k.hip", SOURCE), self.folder / "k.s"
        for target in ["gfx90a", "gfx942", "gfx1100", "gfx1201", "gfx1250"]:
            with self.subTest(target):
                subprocess.run(["clang-22", "-x", "hip", "--cuda-device-only", "-nogpulib",
                                "-nogpuinc", f"--offload-arch={target}", "-O3", "-S", "-o",
                                assembly, source], check=True)
                report = self.parse(waitless("check", assembly, "--format", "json"))
                self.assertEqual({found["function"]: found["rule"] for found in report["findings"]
                                  if found["kind"] == "fence"}, EXPECTED)


if __name__ == "__main__":
    unittest.main()

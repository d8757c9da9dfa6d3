#include "report/glossary.h"

#include "base/text.h"

/* clang-format off */
static const wls_word words[] = {
    {"in flight", "in flight",
     "Issued, and not yet shown to be done by a wait."},
    {"counter", "counter|vmcnt|lgkmcnt|expcnt",
     "A wave's count of its memory operations in flight, such as vmcnt. A wait for N stalls the "
     "wave until at most N are left."},
    {"wait state", "wait state",
     "One issue slot. Each instruction between two others gives 1, and `s_nop N` gives N + 1."},
    {"hazard", "hazard",
     "A pair of instructions that the code must keep apart, because the hardware does not notice "
     "that one depends on the other."},
    {"producer", "producer",
     "The earlier instruction of a finding: the one that must be waited for."},
    {"consumer", "consumer",
     "The later instruction of a finding: the one that comes too early."},
    {"cure", "cure",
     "The least that can be inserted to make a finding go away."},
    {"exposure", NULL,
     "How readily a missing wait shows. It sets the least time between the two instructions "
     "against the time that the first usually takes: `immediate` is under half of it, `likely` is "
     "under all of it, and `latent` stays hidden until memory is slow. It only ranks findings."},
    {"cause", NULL,
     "The findings, in all files, that break one rule with the same two opcodes. One edit to a "
     "generator or a macro often cures them all."},
    {"unproved", "unproved",
     "Neither proved safe nor proved wrong, mostly because an address or a register number is not "
     "known. Such places are counted and do not fail the check; --strict lists them."},
    {"VALU", "VALU",
     "A vector ALU instruction: one that starts with `v_`."},
    {"transfer", "transfer",
     "A load from memory straight into LDS, or a store straight from it, with no register between."},
    {"pass", "passes|-pass",
     "Four clocks of a matrix instruction (MFMA). Its shape sets how many it takes."},
    {"A, B and C", " A, B| A or B|as C|whose C|next C|reads C|one's C",
     "The sources of a matrix instruction, which computes A times B plus C."},
    {"depctr", "va_vdst|vm_vsrc|sa_sdst|va_sdst|va_vcc",
     "The fields of `s_waitcnt_depctr` (`s_wait_alu` on gfx12). `va_vdst` waits for VALUs' vector "
     "results, `va_sdst` and `va_vcc` for their scalar ones, `sa_sdst` for those of scalar "
     "instructions, and `vm_vsrc` for memory instructions to have read their VGPRs."},
    {"xnack", "xnack|replay|xcnt",
     "The mode in which an access that meets a page fault is replayed: issued again from its "
     "registers. A target that ends in `:xnack-` has it off. On gfx1250, xcnt counts the accesses "
     "that may still be replayed."},
    {"expert scheduling mode", "xpert",
     "A gfx12 mode, set through HW_REG_WAVE_SCHED_MODE, in which the code must order VALUs and "
     "memory instructions by itself."},
    {"scope", "scope",
     "Who is sure to see an access: its workgroup, the agent (the whole GPU), or the system (the "
     "host and other GPUs too). Modifiers such as `sc1` or `scope:SCOPE_DEV` set it."},
    {"release", "A release|a release",
     "The waits, and any cache write-back, that let others see a wave's stores before its flag."},
    {"acquire", "acquire",
     "The wait and cache invalidate that keep a wave from reading old data after it sees a flag."},
    {"callable function", "callable",
     "A function that is not a kernel. It is held to LLVM's calling convention."},
};
/* clang-format on */

const wls_word *wls_word_at(size_t index)
{
    return index < WLS_COUNT_OF(words) ? &words[index] : NULL;
}

bool wls_uses_word(const char *text, const wls_word *word)
{
    for (const char *sign = word->signs; sign && *sign;) {
        size_t size = strcspn(sign, "|");
        if (memmem(text, strlen(text), sign, size))
            return true;
        sign += size + (sign[size] != '\0');
    }
    return false;
}

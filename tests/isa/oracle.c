#include "isa/oracle.h"

#include "base/bits.h"

#include <fnmatch.h>
#include <stdlib.h>

typedef struct register_set {
    uint64_t bits[WLS_WORDS_FOR(WLS_REGISTER_COUNT)];
} register_set;

typedef struct uses {
    register_set reads, writes;
    register_set kept; /* written, with the old value an input or partly surviving */
} uses;

bool read_llvm_report(char *line, llvm_report *report)
{
    line[strcspn(line, "\n")] = '\0';
    char **fields[] = {&report->text, &report->opcode,   &report->flags, &report->memory,
                       &report->size, &report->operands, &report->reads, &report->writes};
    for (size_t i = 0; i < WLS_COUNT_OF(fields); i++)
        *fields[i] = strsep(&line, "\t");
    return report->writes != NULL;
}

static void add(register_set *set, wls_registers registers)
{
    for (unsigned i = 0; i < registers.count; i++)
        wls_set_bit(set->bits, registers.first + i);
}

bool name_matches(const char *name, const char *pattern)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

/* Implicit operands come in upper case. A count of 0 for anything that is no register. */
static wls_registers registers_named(const char *name, unsigned mask_count)
{
    const struct {
        const char *name;
        unsigned first, count;
    } named[] = {
        {"EXEC", WLS_EXEC_LO, mask_count},
        {"VCC", WLS_VCC_LO, mask_count},
        {"SCC", WLS_SCC, 1},
        {"M0", WLS_M0, 1},
        {"FLAT_SCR", WLS_FLAT_SCRATCH_LO, 2},
        {"m0", WLS_M0, 1},
        {"vcc", WLS_VCC_LO, 2},
        {"vcc_lo", WLS_VCC_LO, 1},
        {"vcc_hi", WLS_VCC_HI, 1},
        {"exec", WLS_EXEC_LO, 2},
        {"exec_lo", WLS_EXEC_LO, 1},
        {"exec_hi", WLS_EXEC_HI, 1},
        {"src_scc", WLS_SCC, 1},
        {"src_vccz", WLS_VCC_LO, mask_count},
        {"src_execz", WLS_EXEC_LO, mask_count},
        {"lds_direct", WLS_M0, 1},
    };
    if (name[0] && strchr("sva", name[0]) && strcspn(name, "[0123456789") == 1) {
        char *end;
        long first = strtol(name + 1 + (name[1] == '['), &end, 10);
        long last = *end == ':' ? strtol(end + 1, NULL, 10) : first;
        int base = *name == 'v' ? WLS_VGPR0 : *name == 'a' ? WLS_AGPR0 : WLS_SGPR0;
        return (wls_registers){(uint16_t)(base + first), (uint16_t)(last - first + 1)};
    }
    for (size_t i = 0; i < WLS_COUNT_OF(named); i++)
        if (strcmp(name, named[i].name) == 0)
            return (wls_registers){(uint16_t)named[i].first, (uint16_t)named[i].count};
    return (wls_registers){0, 0};
}

/* Each correction names the LLVM file that falls short of the ISA guides (CDNA 3, RDNA 2 to 4).
 * The letters are the probe's, and `b` for both read and written. */
static const char *corrected_letters(const char *mnemonic, const llvm_report *report,
                                     const char *letters, bool is_first)
{
    /* SOPInstructions.td, VOP1Instructions.td: an indexed result is listed as an input. */
    if (is_first && name_matches(mnemonic, "[sv]_movrel?(s)d_*"))
        return "d";
    /* MIMGInstructions.td: one opcode serves whether or not the atomic returns. */
    if ((is_first || strchr(letters, 't')) && name_matches(mnemonic, "image_atomic_*"))
        return name_matches(report->text, "* @(glc|sc0|th:*RETURN)*") ? "b" : "";
    /* SOPInstructions.td, VOP2Instructions.td, VOP3Instructions.td: no tie on the real opcode,
     * although the register is updated. */
    if (is_first &&
        name_matches(mnemonic, "@(s_subvector_loop_*|s_bitset*|v_pk_fmac_f16|v_interp_p2_f32)"))
        return "b";
    return letters;
}

/* DSInstructions.td: the assembler picks gfx8's opcodes on gfx9, and `gds` is only a bit. */
static bool ds_reads_m0(const wls_target *target, const char *mnemonic, const llvm_report *report)
{
    if (name_matches(report->text, "* gds*") ||
        name_matches(mnemonic, "ds_@(*_addtid_*|append|consume|*_gs_reg_rtn)"))
        return true;
    return wls_target_in(target, WLS_GFX803) &&
           !name_matches(mnemonic, "ds_@(swizzle|?(b)permute)_*");
}

static uses llvm_uses(wls_arena *arena, const wls_target *target, const char *mnemonic,
                      const llvm_report *report)
{
    uses found = {0};
    unsigned mask_count = target->wave_size / 32u;
    if (name_matches(mnemonic, "s_*exec_b*")) /* LLVM lists all of EXEC for both widths */
        mask_count = name_matches(mnemonic, "*_b32") ? 1 : 2;
    char *rest = wls_string(arena, wls_text_of(report->operands));
    bool is_first = true;
    for (char *letters; (letters = strsep(&rest, " ")) && *letters;) {
        wls_registers registers = registers_named(strsep(&letters, "/"), mask_count);
        const char *use = corrected_letters(mnemonic, report, letters, is_first);
        is_first = is_first && strpbrk(letters, "sva") == NULL;
        /* VOP3Instructions.td: some partial writes list the old result again, without a tie. */
        bool is_old_result = wls_has_bit(found.writes.bits, registers.first) &&
                             name_matches(mnemonic, "v_@(cvt_*[bf][fp][48]|fma_mix[lh])*");
        register_set *set = strchr(use, 't') || is_old_result ? &found.kept : &found.reads;
        add(strpbrk(use, "db") ? &found.writes : set, registers);
        if (strchr(use, 'b'))
            add(&found.reads, registers);
    }
    bool is_ds = name_matches(mnemonic, "ds_!(param_load|direct_load)");
    rest = wls_string(arena, wls_text_of(report->reads));
    for (char *name; (name = strsep(&rest, " "));)
        if (!is_ds || strcmp(name, "M0") != 0)
            add(&found.reads, registers_named(name, mask_count));
    if (is_ds && ds_reads_m0(target, mnemonic, report))
        add(&found.reads, registers_named("M0", 1));
    /* VOP3Instructions.td: gfx9's v_interp_p2_f16 loses it. */
    if (name_matches(mnemonic, "v_interp_*"))
        add(&found.reads, registers_named("M0", 1));
    /* VOP1Instructions.td: these override their implicit operands and lose EXEC. */
    if (name_matches(mnemonic, "v_@(movrelsd_2|swaprel)_b32"))
        add(&found.reads, registers_named("EXEC", mask_count));
    rest = wls_string(arena, wls_text_of(report->writes));
    for (char *name; (name = strsep(&rest, " "));)
        /* VOPCInstructions.td: these list VCC although they name their result. */
        if (strcmp(name, "VCC") != 0 || !name_matches(report->text, "v_cmp?(x)_class_*_sdwa s*"))
            add(&found.writes, registers_named(name, mask_count));
    return found;
}

static uses parsed_uses(const wls_operation *operation)
{
    uses found = {0};
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->use & WLS_READ)
            add(&found.reads, operand->registers);
        if (operand->use & WLS_WRITE)
            add(&found.writes, operand->registers);
        if (operand->use & WLS_WRITE && operand->use & (WLS_READ | WLS_PARTIAL))
            add(&found.kept, operand->registers);
    }
    return found;
}

static const char *compare_uses(wls_arena *arena, const uses *ours, const uses *theirs)
{
    for (size_t word = 0; word < WLS_COUNT_OF(ours->reads.bits); word++) {
        uint64_t reads = ours->reads.bits[word], writes = ours->writes.bits[word];
        const struct {
            uint64_t bits;
            const char *what;
        } faults[] = {
            {theirs->writes.bits[word] & ~writes, "misses the write of"},
            {writes & ~theirs->writes.bits[word], "invents a write of"},
            {theirs->reads.bits[word] & ~reads, "misses the read of"},
            {reads & ~theirs->reads.bits[word] & ~theirs->kept.bits[word], "invents a read of"},
            {theirs->kept.bits[word] & ~ours->kept.bits[word], "misses the tie of"},
        };
        for (size_t i = 0; i < WLS_COUNT_OF(faults); i++) {
            if (faults[i].bits == 0)
                continue;
            uint16_t number = (uint16_t)(word * 64 + (size_t)__builtin_ctzll(faults[i].bits));
            return wls_format(arena, "%s %s", faults[i].what,
                              wls_registers_name(arena, (wls_registers){number, 1}));
        }
    }
    return NULL;
}

static bool has_consistent_traits(const wls_operation *operation)
{
    const wls_traits units = WLS_IS_ALU | WLS_IS_MEMORY | WLS_IS_LDSDIR | WLS_IS_EXPORT;
    const wls_traits both = WLS_LOADS | WLS_STORES;
    return __builtin_popcountll(operation->traits & units) == 1 &&
           (wls_has(operation, WLS_IS_MEMORY) || !wls_has(operation, both)) &&
           (!wls_has(operation, WLS_IS_ATOMIC) || (operation->traits & both) == both);
}

const char *compare_with_llvm(wls_arena *arena, const wls_target *target, const char *text,
                              const llvm_report *report)
{
    const wls_operation *operation;
    wls_error error;
    if (wls_parse_operation(arena, target, wls_text_of(text), &operation, &error) != WLS_OK)
        return wls_format(arena, "%s", error.message);
    const char *mnemonic = wls_mnemonic_name(operation->mnemonic);
    if (!name_matches(report->text,
                      wls_format(arena, "%s?(_e32|_e64)?(_dpp|_sdwa)?( *)", mnemonic)))
        return wls_format(arena, "is read as %s", mnemonic);
    if (operation->size != 0 && operation->size != strtol(report->size, NULL, 10))
        return wls_format(arena, "takes %s bytes, not %d", report->size, operation->size);
    if (!has_consistent_traits(operation))
        return "has traits that contradict each other";
    uses ours = parsed_uses(operation), theirs = llvm_uses(arena, target, mnemonic, report);
    return compare_uses(arena, &ours, &theirs);
}

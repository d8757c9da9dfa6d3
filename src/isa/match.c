/* Picks the form of a mnemonic that a statement fits, or says why none does. */
#include "isa/statement.h"

#include <stdio.h>

/* How far a statement got with a form; the form that it got furthest with explains a failure. */
enum {
    WRONG_MODIFIERS,
    WRONG_COUNT,
    WRONG_OPERAND, /* plus its index */
    FITS = WRONG_OPERAND + WLS_MOST_TOKENS,
};

static bool suffix_fits(const wls_statement *statement, const wls_form *form)
{
    /* LLVM prints both encodings of `v_nop` and its like alike, so the table has one form. */
    if (form->encoding == WLS_VOP1 && form->slot_count == 0)
        return true;
    bool is_long = form->encoding == WLS_VOP3 || form->encoding == WLS_VOP3P;
    bool is_short = form->encoding == WLS_VOP1 || form->encoding == WLS_VOP2 ||
                    form->encoding == WLS_VOPC || form->size == 4;
    return !(statement->is_e32 && is_long) && !(statement->is_e64 && is_short);
}

static bool modifier_fits(const wls_modifier *modifier, const wls_form *form)
{
    return modifier->groups & wls_modifier_groups(form) && !(modifier->with & form->without);
}

static bool modifiers_fit(const wls_statement *statement, const wls_form *form)
{
    if (statement->with & form->without || form->with & ~statement->with)
        return false;
    for (unsigned i = 0; i < statement->modifier_count; i++)
        if (!modifier_fits(&statement->modifiers[i], form))
            return false;
    return suffix_fits(statement, form);
}

static bool token_fits(const wls_token *token, const wls_slot *slot)
{
    if (!(token->fits & slot->takes))
        return false;
    if (token->operand.kind != WLS_OPERAND_REGISTERS)
        return slot->widths != 0 || token->operand.kind != WLS_OPERAND_SPECIAL ||
               !(token->fits & WLS_TAKES_CONSTANT);
    return token->widths & slot->widths && !(slot->takes & WLS_TAKES_LOW_VGPRS &&
                                             token->operand.registers.first >= WLS_VGPR0 + 128);
}

static unsigned required_count(const wls_form *form)
{
    unsigned count = 0;
    for (unsigned i = 0; i < form->slot_count; i++)
        count += !(wls_slots[form->first_slot + i].takes & WLS_TAKES_NOTHING);
    return count;
}

typedef struct attempt {
    unsigned progress;
    const wls_form *form;
    const wls_slot *slot; /* with WRONG_OPERAND, the two that disagree */
    const wls_token *token;
} attempt;

static attempt try_form(const wls_statement *statement, const wls_form *form)
{
    if (!modifiers_fit(statement, form))
        return (attempt){.progress = WRONG_MODIFIERS, .form = form};
    bool omits = wls_omits_operands(statement, form);
    if (statement->operand_count != (omits ? required_count(form) : form->slot_count))
        return (attempt){.progress = WRONG_COUNT, .form = form};
    const wls_token *token = statement->tokens;
    const wls_slot *slot = &wls_slots[form->first_slot], *end = slot + form->slot_count;
    for (unsigned index = 0; slot < end; slot++) {
        if (omits && slot->takes & WLS_TAKES_NOTHING)
            continue;
        if (!token_fits(token, slot))
            return (attempt){WRONG_OPERAND + index, form, slot, token};
        while (token++->list_goes_on)
            continue;
        index++;
    }
    return (attempt){.progress = FITS, .form = form};
}

static attempt best_attempt(const wls_statement *statement, wls_isas isas)
{
    attempt best = {.form = statement->any_form};
    const wls_opcode *opcode = &statement->opcode;
    for (const wls_choice *choice = opcode->choices;
         choice < opcode->choices_end && best.progress != FITS; choice++) {
        if (!(choice->isas & isas))
            continue;
        attempt next = try_form(statement, &wls_forms[choice->form]);
        if (next.progress >= best.progress) /* later forms take more */
            best = next;
    }
    return best;
}

static bool any_form_takes(const wls_statement *statement, const wls_modifier *modifier)
{
    const wls_opcode *opcode = &statement->opcode;
    for (const wls_choice *choice = opcode->choices; choice < opcode->choices_end; choice++) {
        const wls_form *form = &wls_forms[choice->form];
        bool is_other_kind = form->with & ~statement->with & (WLS_WITH_DPP | WLS_WITH_SDWA);
        if (choice->isas & statement->isa && suffix_fits(statement, form) && !is_other_kind &&
            modifier_fits(modifier, form))
            return true;
    }
    return false;
}

static wls_status wrong_modifiers(const wls_statement *statement)
{
    for (unsigned i = 0; i < statement->modifier_count; i++)
        if (!any_form_takes(statement, &statement->modifiers[i]))
            return wls_fail(statement->error, WLS_ERR_MALFORMED, "`%.*s` does not take `%.*s`",
                            WLS_SHOW(statement->name), WLS_SHOW(statement->modifiers[i].name));
    return wls_fail(statement->error, WLS_ERR_MALFORMED,
                    "%s has no form of `%.*s` with this suffix and these modifiers",
                    statement->target->processor->name, WLS_SHOW(statement->name));
}

static wls_status wrong_count(const wls_statement *statement, const wls_form *form)
{
    unsigned count = form->slot_count;
    if (statement->operand_count > count && wls_modifier_groups(form) != 0) {
        const wls_token *last = &statement->tokens[statement->token_count - 1];
        if (last->operand.kind == WLS_OPERAND_SYMBOL)
            return wls_unknown_modifier(statement, wls_token_text(last));
    }
    return wls_fail(statement->error, WLS_ERR_MALFORMED, "`%.*s` takes %u operand%s, not %u",
                    WLS_SHOW(statement->name), count, wls_plural(count), statement->operand_count);
}

/* "2 VGPRs or a constant" */
static void describe_slot(const wls_slot *slot, char *text, size_t room)
{
    static const struct {
        unsigned takes;
        const char *one, *several;
    } kinds[] = {
        {WLS_TAKES_VGPR, "a VGPR", "VGPRs"},  {WLS_TAKES_AGPR, "an AGPR", "AGPRs"},
        {WLS_TAKES_SGPR, "an SGPR", "SGPRs"}, {WLS_TAKES_CONSTANT, "a constant", NULL},
        {WLS_TAKES_OFF, "`off`", NULL},       {WLS_TAKES_NAME, "a name", NULL},
    };
    int least = __builtin_ffs((int)slot->widths);
    bool is_range = slot->widths & (slot->widths - 1);
    size_t size = (size_t)snprintf(text, room, "%s",
                                   !(slot->takes & WLS_TAKES_VCC) ? ""
                                   : least == 1                   ? "`vcc_lo`"
                                                                  : "`vcc`");
    for (size_t i = 0; i < WLS_COUNT_OF(kinds) && size < room; i++) {
        const char *joint = size ? " or " : "";
        if (!(slot->takes & kinds[i].takes))
            continue;
        if (kinds[i].several && is_range)
            size += (size_t)snprintf(text + size, room - size, "%s%d to %d %s", joint, least,
                                     32 - __builtin_clz(slot->widths), kinds[i].several);
        else if (kinds[i].several && least > 1)
            size += (size_t)snprintf(text + size, room - size, "%s%d %s", joint, least,
                                     kinds[i].several);
        else
            size += (size_t)snprintf(text + size, room - size, "%s%s", joint, kinds[i].one);
    }
}

static bool fits_other_wave_size(const wls_statement *statement)
{
    wls_target other = *statement->target;
    wls_error ignored;
    return wls_set_wave_size(&other, other.wave_size == 32 ? 64 : 32, &ignored) == WLS_OK &&
           best_attempt(statement, wls_target_isa(&other)).progress == FITS;
}

static wls_status wrong_operand(const wls_statement *statement, attempt best)
{
    char wanted[128];
    describe_slot(best.slot, wanted, sizeof wanted);
    const char *hint = !fits_other_wave_size(statement)     ? ""
                       : statement->target->wave_size == 32 ? "; this is wave64 code (--wave64)"
                                                            : "; this is wave32 code (--wave32)";
    return wls_fail(statement->error, WLS_ERR_MALFORMED,
                    "operand %u of `%.*s` must be %s, not `%.*s`%s",
                    best.progress - WRONG_OPERAND + 1, WLS_SHOW(statement->name), wanted,
                    WLS_SHOW(wls_token_text(best.token)), hint);
}

static wls_status check_image_data(const wls_statement *statement)
{
    int count = __builtin_popcount(statement->dmask);
    if (statement->with & WLS_WITH_D16 && !(statement->isa & 1u << WLS_ISA_GFX803))
        count = (count + 1) / 2; /* later chips pack two values in a register */
    count += (statement->with & WLS_WITH_TFE) != 0;
    const wls_token *data = &statement->tokens[0];
    if (data->operand.kind != WLS_OPERAND_REGISTERS || data->operand.registers.count == count)
        return WLS_OK;
    return wls_fail(statement->error, WLS_ERR_MALFORMED,
                    "with dmask:%#x, `%.*s` must be %d register%s", statement->dmask,
                    WLS_SHOW(wls_token_text(data)), count, wls_plural((uint64_t)count));
}

wls_status wls_match_form(const wls_statement *statement, const wls_form **form)
{
    attempt best = best_attempt(statement, statement->isa);
    *form = best.form;
    switch (best.progress) {
    case FITS:
        return best.form->flags & WLS_FORM_SIZED_BY_DMASK && statement->dmask != 0
                   ? check_image_data(statement)
                   : WLS_OK;
    case WRONG_MODIFIERS:
        return wrong_modifiers(statement);
    case WRONG_COUNT:
        return wrong_count(statement, best.form);
    default:
        return wrong_operand(statement, best);
    }
}

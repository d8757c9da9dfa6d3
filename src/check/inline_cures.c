/* A compiler keeps each asm statement in one piece, and is free to move its own instructions past
 * one that does not name their operands. So a cure in a statement of its own does not stay between
 * the two instructions. It must go inside the statement of one of them, and count on nothing that
 * the compiler has put in between, since that may move too. */
#include "check/inline_cures.h"

static bool is_inline(const wls_function *function, uint32_t instruction)
{
    return instruction != WLS_NONE &&
           (function->instructions[instruction].origin & WLS_INLINE_ASSEMBLY);
}

/* Between two statements there are always the lines that end one and start the other. */
static bool share_statement(const wls_function *function, uint32_t producer, uint32_t consumer)
{
    if (!is_inline(function, producer) || producer >= consumer)
        return false;
    for (uint32_t at = producer + 1; at <= consumer; at++)
        if (!is_inline(function, at) ||
            function->instructions[at].line > function->instructions[at - 1].line + 2)
            return false;
    return true;
}

/* The cure for the two with nothing between them. */
static wls_cure whole_cure(const wls_cure *cure)
{
    wls_cure whole = *cure;
    whole.count = WLS_MAX(cure->count, cure->whole_count);
    memset(whole.wait.count, 0, sizeof whole.wait.count);
    return whole;
}

/* As in a string literal of C. */
static const char *spell(wls_arena *arena, const wls_function *function, const wls_cure *cure)
{
    wls_builder text = {.arena = arena};
    wls_text rest = wls_text_of(wls_cure_text(arena, &function->target, cure));
    for (wls_text line; wls_next_line(&rest, &line);)
        wls_appendf(&text, "%s%.*s", text.size ? "\\n" : "", (int)line.size, line.data);
    return wls_built(&text);
}

/* The constraint letter of the producer's result that the finding is about, or NULL. */
static const char *constraint_of_result(const wls_function *function, const wls_finding *finding)
{
    unsigned first = finding->registers.first;
    if (!finding->registers.count || (first >= WLS_VCC_LO && wls_is_scalar(first)) ||
        !wls_find_use(wls_operation_at(function, finding->producer), WLS_WRITE, finding->registers))
        return NULL;
    return wls_is_agpr(first) ? "a" : wls_is_vector(first) ? "v" : "s";
}

static const char *cure_at_producer(wls_arena *arena, const wls_function *function,
                                    const wls_finding *finding)
{
    wls_cure whole = whole_cure(&finding->cure);
    const char *cure = spell(arena, function, &whole);
    const char *constraint = constraint_of_result(function, finding);
    const char *tied = constraint
                           ? wls_format(arena,
                                        "; or, between it and the first use of its output x, write "
                                        "`asm volatile(\"%s\" : \"+%s\"(x));`",
                                        cure, constraint)
                           : "";
    return wls_format(arena,
                      "end the asm statement that holds the %s with `%s`%s. A bare statement of "
                      "its own does not work: the compiler can move the %s above it",
                      wls_mnemonic_name(wls_operation_at(function, finding->producer)->mnemonic),
                      cure, tied,
                      wls_mnemonic_name(wls_operation_at(function, finding->consumer)->mnemonic));
}

static const char *cure_at_consumer(wls_arena *arena, const wls_function *function,
                                    const wls_finding *finding)
{
    /* The compiler keeps volatile statements in order, so a count of their loads holds. */
    bool is_settled = share_statement(function, finding->producer, finding->consumer) ||
                      finding->cure.kind == WLS_CURE_WAIT;
    wls_cure cure = is_settled ? finding->cure : whole_cure(&finding->cure);
    return wls_format(arena, "put `%s` just %s the %s, inside the same asm statement",
                      spell(arena, function, &cure), cure.after ? "after" : "before",
                      wls_mnemonic_name(wls_operation_at(function, finding->consumer)->mnemonic));
}

static bool goes_between(const wls_cure *cure)
{
    return cure->kind != WLS_CURE_NONE && cure->kind != WLS_CURE_OPERAND && !cure->elsewhere;
}

const char *wls_word_compiled_cure(wls_arena *arena, const wls_function *function,
                                   const wls_finding *finding)
{
    if (!goes_between(&finding->cure) || finding->cure.after || finding->producer == WLS_NONE)
        return NULL;
    wls_cure whole = whole_cure(&finding->cure);
    return wls_format(arena,
                      "In inline assembly, put `%s` just after the %s or just before the %s, "
                      "inside the same asm statement: the compiler can move code past a statement "
                      "of its own",
                      spell(arena, function, &whole),
                      wls_mnemonic_name(wls_operation_at(function, finding->producer)->mnemonic),
                      wls_mnemonic_name(wls_operation_at(function, finding->consumer)->mnemonic));
}

void wls_word_inline_cure(wls_arena *arena, const wls_function *function, wls_finding *finding)
{
    if (finding->help || !goes_between(&finding->cure))
        return;
    if (is_inline(function, finding->consumer))
        finding->help = cure_at_consumer(arena, function, finding);
    else if (is_inline(function, finding->producer))
        finding->help = cure_at_producer(arena, function, finding);
}

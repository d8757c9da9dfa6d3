/* Judges what the tightening passes propose.
 *
 * A wait or s_nop may do a job that its pass does not know of: it is also a wait state, or it
 * breaks a run of memory instructions. And a wait that is split costs issue slots, which may be
 * more than it saves. So each proposal is applied to a draft, checked under the strict rules of
 * every source, and timed if it moves or adds anything. Where it is worse, fewer edits are
 * allowed at the instructions to blame, and the pass tries again.
 *
 * One pass can make room for another, so they repeat until a round ends as it began. The result
 * then depends on nothing but the code, which is why a second run leaves it alone. */
#include "rewrite/tighten.h"

#include "base/bits.h"
#include "check/check.h"
#include "rewrite/layout.h"
#include "rewrite/pins.h"
#include "rewrite/proposal.h"
#include "timing/noise.h"
#include "timing/predict.h"

enum {
    MOST_ROUNDS = 12,
    MOST_TRIES = 6,   /* of one proposal */
    BLAME_REACH = 32, /* instructions around a fault whose path is not in layout order */
};

typedef wls_status proposer(wls_proposal *proposal);

/* A draft, with what has been worked out about it so far. */
typedef struct version {
    const wls_draft *draft;
    wls_findings findings;
    bool is_checked;
    bool prunes_paths;       /* in its check */
    uint64_t alone, crowded; /* clocks for one wave, and at occupancy; 0 until they are known */
    uint64_t *elapsed;       /* for each instruction of the one wave */
} version;

/* No pass loosens a bound that an LDS access or a barrier relies on, so none can make a race. */
static wls_status check(const wls_editor *editor, version *code)
{
    wls_check_options options = editor->options;
    options.strict = options.skips_lds = true;
    options.all_paths |= !code->prunes_paths;
    code->is_checked = true;
    return wls_check_function(&code->draft->cfg, &options, editor->keep, editor->scratch,
                              &code->findings, editor->error);
}

/* Telling paths apart is dear. It is needed only if an error on one that cannot run could hide a
 * new error on one that can. */
static wls_status check_first(const wls_editor *editor, version *code)
{
    WLS_TRY(check(editor, code));
    for (uint32_t i = 0; i < code->findings.list.count; i++)
        code->prunes_paths |= code->findings.list.items[i].severity == WLS_ERROR;
    return code->prunes_paths && !editor->options.all_paths ? check(editor, code) : WLS_OK;
}

static void make_room_for_times(const wls_editor *editor, version *code)
{
    if (!code->elapsed)
        code->elapsed =
            WLS_NEW_ARRAY(editor->keep, uint64_t, code->draft->cfg.function->instruction_count);
}

/* One wave shows what each edit does, with no other waves to blur it, and is quick to simulate. */
static wls_status time_alone(const wls_editor *editor, version *code)
{
    if (code->alone)
        return WLS_OK;
    return wls_predict_clocks(&code->draft->cfg, 1, editor->keep, editor->scratch, &code->alone,
                              code->elapsed, editor->error);
}

static wls_status time_crowded(const wls_editor *editor, version *code)
{
    if (code->crowded)
        return WLS_OK;
    return wls_predict_clocks(&code->draft->cfg, 0, editor->keep, editor->scratch, &code->crowded,
                              NULL, editor->error);
}

/* One try of one pass. */
typedef struct trial {
    wls_proposal proposal;
    version *old, new;
    uint32_t *old_index; /* for each new instruction: the old one that it is, or stands beside */
    uint8_t *allowed;
    bool restricted; /* fewer edits are allowed than at the proposal */
} trial;

static uint32_t *trace_back(wls_arena *arena, const wls_edits *edits, uint32_t new_count)
{
    uint32_t *old_index = WLS_NEW_RAW(arena, uint32_t, new_count), next = 0;
    for (uint32_t i = 0; i < edits->draft->cfg.function->instruction_count; i++) {
        const wls_edit *edit = edits->at[i];
        uint32_t count =
            edit ? edit->before.count + (edit->operation != NULL) + edit->after.count : 1;
        while (count--)
            old_index[next++] = i;
    }
    return old_index;
}

static void restrict_to(trial *test, uint32_t instruction, wls_allowed_edit most)
{
    if (test->allowed[instruction] < most) {
        test->allowed[instruction] = (uint8_t)most;
        test->restricted = true;
    }
}

/* ---- Safety ------------------------------------------------------------------------------ */

static bool asks_no_more(const wls_cure *cure, const wls_cure *than)
{
    if (cure->kind != than->kind)
        return false;
    for (wls_counter_id counter = 0; counter < WLS_COUNTER_COUNT; counter++)
        if (wls_waits_for(&cure->wait, counter) &&
            (!wls_waits_for(&than->wait, counter) ||
             cure->wait.count[counter] < than->wait.count[counter]))
            return false;
    return cure->kind == WLS_CURE_OPERAND ? cure->count >= than->count : cure->count <= than->count;
}

/* Both lists are ordered by consumer, so `next` only moves on. */
static bool was_there_before(const trial *test, const wls_finding *finding, uint32_t *next)
{
    const wls_finding *old = test->old->findings.list.items;
    uint32_t count = test->old->findings.list.count, consumer = test->old_index[finding->consumer];
    while (*next < count && old[*next].consumer < consumer)
        ++*next;
    for (uint32_t i = *next; i < count && old[i].consumer == consumer; i++)
        if (strcmp(old[i].rule->name, finding->rule->name) == 0 &&
            old[i].severity >= finding->severity && asks_no_more(&finding->cure, &old[i].cure))
            return true;
    return false;
}

/* Says whether any finding is new or worse, and keeps the edited instructions that lead up to it.
 */
static bool blame_for_faults(trial *test, wls_arena *arena)
{
    uint32_t count = test->old->draft->cfg.function->instruction_count, next = 0;
    /* +1 where a blamed range starts and -1 where it ends, to stay linear. */
    int32_t *steps = WLS_NEW_ARRAY(arena, int32_t, (size_t)count + 1);
    bool any = false;
    for (uint32_t i = 0; i < test->new.findings.list.count; i++) {
        const wls_finding *finding = &test->new.findings.list.items[i];
        if (was_there_before(test, finding, &next))
            continue;
        any = true;
        uint32_t consumer = test->old_index[finding->consumer];
        uint32_t producer =
            finding->producer == WLS_NONE ? count : test->old_index[finding->producer];
        steps[producer < consumer ? producer : consumer - WLS_MIN(consumer, BLAME_REACH)]++;
        steps[consumer + 1]--;
        if (producer >= consumer) {
            steps[producer]++;
            steps[WLS_MIN(producer + BLAME_REACH, count)]--;
        }
    }
    int32_t depth = 0;
    for (uint32_t i = 0; i < count; i++) {
        const wls_edit *edit = test->proposal.edits.at[i];
        depth += steps[i];
        if (depth && edit && edit->operation != wls_operation_at(test->old->draft->cfg.function, i))
            restrict_to(test, i, WLS_MUST_KEEP);
    }
    return any;
}

/* ---- Speed ------------------------------------------------------------------------------- */

static void forbid_moving(trial *test, wls_edit_range stretch)
{
    for (uint32_t i = stretch.first; i <= stretch.last; i++)
        if (test->proposal.edits.at[i])
            restrict_to(test, i, WLS_MAY_DROP);
}

static void forbid_all_moving(trial *test)
{
    for (uint32_t i = 0; i < test->proposal.stretches.count; i++)
        forbid_moving(test, test->proposal.stretches.items[i]);
}

/* Leaves waits in place where moving them loses time, or adds instructions and gains none. */
static void blame_for_time(trial *test)
{
    uint32_t next = 0, new_count = test->new.draft->cfg.function->instruction_count;
    uint32_t old_count = test->old->draft->cfg.function->instruction_count;
    for (uint32_t n = 0; n < test->proposal.stretches.count; n++) {
        wls_edit_range stretch = test->proposal.stretches.items[n];
        /* A wait's stall shows in the time to the next issue. */
        uint32_t last = WLS_MIN(stretch.last + 1, old_count - 1);
        uint64_t old_time = 0, new_time = 0;
        for (uint32_t i = stretch.first; i <= last; i++)
            old_time += test->old->elapsed[i];
        while (next < new_count && test->old_index[next] < stretch.first)
            next++;
        uint32_t end = next;
        for (; end < new_count && test->old_index[end] <= last; end++)
            new_time += test->new.elapsed[end];
        bool longer = end - next > last + 1 - stretch.first;
        if (new_time > old_time || (longer && old_time == 0))
            forbid_moving(test, stretch);
    }
}

/* ---- Tries and rounds -------------------------------------------------------------------- */

/* To take out a wait, or a part of one, and put nothing in its stead costs no time, whatever the
 * noise of a prediction says. */
static bool only_takes_out(const wls_proposal *proposal)
{
    bool adds = proposal->stretches.count;
    for (uint32_t i = 0; !adds && i < proposal->edits.draft->cfg.function->instruction_count; i++) {
        const wls_edit *edit = proposal->edits.at[i];
        adds = edit && (edit->before.count || edit->after.count);
    }
    return !adds;
}

static bool is_slower(uint64_t old_clocks, uint64_t new_clocks)
{
    return new_clocks > old_clocks && !wls_is_noise(old_clocks, new_clocks);
}

/* A change that leaves one wave within the noise is no change to several, unless it gives them
 * more to issue. Without a descriptor there is no telling how many they are. */
static bool may_matter_in_crowd(const trial *test)
{
    const wls_function *old = test->old->draft->cfg.function;
    return old->descriptor.present &&
           (!wls_is_noise(test->old->alone, test->new.alone) ||
            is_slower(old->instruction_count, test->new.draft->cfg.function->instruction_count));
}

static wls_status judge_time(const wls_editor *editor, trial *test, bool *accepted)
{
    WLS_TRY(time_alone(editor, test->old));
    WLS_TRY(time_alone(editor, &test->new));
    blame_for_time(test);
    *accepted = !test->restricted && !is_slower(test->old->alone, test->new.alone);
    if (*accepted && may_matter_in_crowd(test)) {
        WLS_TRY(time_crowded(editor, test->old));
        WLS_TRY(time_crowded(editor, &test->new));
        *accepted = !is_slower(test->old->crowded, test->new.crowded);
    }
    if (!*accepted && !test->restricted)
        forbid_all_moving(test);
    return WLS_OK;
}

/* Sets `accepted`, or else `restricted` if another try could do better. */
static wls_status judge(const wls_editor *editor, trial *test, bool *accepted)
{
    test->old_index = trace_back(editor->scratch, &test->proposal.edits,
                                 test->new.draft->cfg.function->instruction_count);
    *accepted = only_takes_out(&test->proposal);
    wls_status status = *accepted ? WLS_OK : judge_time(editor, test, accepted);
    if (status == WLS_ERR_LIMIT) {
        /* The function is too long to simulate, so take only what plainly removes waiting. */
        forbid_all_moving(test);
        *accepted = !test->restricted;
    } else if (status != WLS_OK) {
        return status;
    }
    if (!*accepted)
        return WLS_OK;
    test->new.prunes_paths = test->old->prunes_paths;
    WLS_TRY(check(editor, &test->new));
    *accepted = !blame_for_faults(test, editor->scratch);
    return WLS_OK;
}

static wls_status find_allowed_edits(const wls_editor *editor, const wls_draft *draft,
                                     uint8_t **found)
{
    const wls_function *function = draft->cfg.function;
    uint8_t *allowed = *found =
        WLS_NEW_ARRAY(editor->scratch, uint8_t, function->instruction_count);
    const uint64_t *pinned;
    WLS_TRY(wls_find_pins(editor, draft, &pinned));
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        bool waits = wls_has(operation, WLS_IS_WAIT) || operation->mnemonic == WLS_OP_S_NOP;
        allowed[i] = waits && !wls_has_bit(pinned, i) && wls_is_movable(editor, draft, i)
                         ? WLS_MAY_MOVE
                         : WLS_MUST_KEEP;
    }
    return WLS_OK;
}

/* Replaces `code` if the pass finds an improvement. Leaves its working memory in `scratch`. */
static wls_status run_pass(const wls_editor *editor, proposer *propose, version *code)
{
    uint8_t *allowed;
    WLS_TRY(find_allowed_edits(editor, code->draft, &allowed));
    wls_arena_mark mark = wls_arena_save(editor->scratch);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        trial test = {.proposal = {.editor = editor,
                                   .allowed = allowed,
                                   .edits = wls_new_edits(editor->scratch, code->draft)},
                      .old = code,
                      .allowed = allowed};
        WLS_TRY(propose(&test.proposal));
        if (!wls_has_edits(&test.proposal.edits))
            break;
        if (!code->is_checked)
            WLS_TRY(check_first(editor, code));
        make_room_for_times(editor, code);
        wls_arena_mark kept = wls_arena_save(editor->keep);
        WLS_TRY(wls_commit(editor, &test.proposal.edits, &test.new.draft));
        make_room_for_times(editor, &test.new);
        bool accepted = false;
        WLS_TRY(judge(editor, &test, &accepted));
        if (accepted) {
            *code = test.new;
            break;
        }
        wls_arena_restore(editor->keep, kept);
        wls_arena_restore(editor->scratch, mark);
        if (!test.restricted)
            break;
    }
    return WLS_OK;
}

static bool read_the_same(const wls_function *a, const wls_function *b)
{
    bool same = a->instruction_count == b->instruction_count;
    for (uint32_t i = 0; same && i < a->instruction_count; i++)
        same = a->instructions[i].target == b->instructions[i].target &&
               wls_text_equal(wls_operation_text(wls_operation_at(a, i)),
                              wls_operation_text(wls_operation_at(b, i)));
    return same;
}

wls_status wls_tighten(const wls_editor *editor, const wls_draft **draft)
{
    proposer *const passes[] = {wls_propose_without_fences, wls_propose_merging,
                                wls_propose_sinking, wls_propose_shorter_nops};
    unsigned idle = 0; /* a bit for each pass that has nothing to offer the present draft */
    version code = {.draft = *draft};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const wls_draft *start = code.draft;
        for (size_t i = editor->source->options->no_fences ? 0 : 1; i < WLS_COUNT_OF(passes); i++) {
            if (idle >> i & 1)
                continue;
            const wls_draft *before = code.draft;
            wls_arena_mark mark = wls_arena_save(editor->scratch);
            wls_status status = run_pass(editor, passes[i], &code);
            wls_arena_restore(editor->scratch, mark);
            if (status != WLS_OK)
                return status;
            idle = code.draft == before ? idle | 1u << i : 0;
        }
        if (read_the_same(start->cfg.function, code.draft->cfg.function)) {
            *draft = start;
            return WLS_OK;
        }
    }
    return wls_fail(editor->error, WLS_ERR_LIMIT, "its waits did not settle in %d rounds",
                    MOST_ROUNDS);
}

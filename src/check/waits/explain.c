/* The words of a finding. */
#include "check/waits/faults.h"

/* How far back to look for a wait that names the wrong counter. */
enum {
    NEARBY = 16
};

typedef struct wording {
    wls_arena *arena;
    const wls_tracker *tracker;
    const wls_demand *demand;
    const char *registers, *event, *counter;
    const char *article; /* for `event` */
} wording;

static const char *verb(const wording *w)
{
    return w->demand->reads ? "read" : "written";
}

static const char *register_message(const wording *w)
{
    const wls_pending_event *record = &w->demand->record;
    if (record->counter == WLS_CNT_X)
        return wls_format(w->arena, "%s is written while an access that reads it may be replayed",
                          w->registers);
    if (record->counter == WLS_CNT_VM_VSRC)
        return wls_format(w->arena,
                          "%s is written before a memory instruction is known to have read it",
                          w->registers);
    if (!(record->use & WLS_WRITE))
        return wls_format(w->arena, "%s is written before %s %s is known to have read it",
                          w->registers, w->article, w->event);
    if (w->demand->reads)
        return wls_format(w->arena, "%s is read before its %s is known to be done", w->registers,
                          w->event);
    return wls_format(w->arena, "%s is written while %s %s may still overwrite it", w->registers,
                      w->article, w->event);
}

static const char *message(const wording *w)
{
    const char *what;
    switch (w->demand->rule) {
    case WLS_RULE_ENTRY:
        return "this function can be called, but does not first wait for its caller's loads";
    case WLS_RULE_INDEXED:
        return wls_format(w->arena, "an indexed operand may name %s, which %s %s still holds",
                          w->registers, w->article, w->event);
    case WLS_RULE_IMAGE_ADDRESS:
        return wls_format(w->arena,
                          "the image's address may go on into %s, which %s %s still holds",
                          w->registers, w->article, w->event);
    case WLS_RULE_BARRIER:
    case WLS_RULE_WRITE_AT_BARRIER:
    case WLS_RULE_TRANSFER_AT_BARRIER:
        what = "the barrier is reached";
        break;
    case WLS_RULE_ATOMIC_REPLAY:
        return "this atomic issues while an earlier access may be replayed";
    case WLS_RULE_RETURN:
        what = "the function returns";
        break;
    case WLS_RULE_GS_DONE:
        what = "MSG_GS_DONE is sent";
        break;
    case WLS_RULE_ACQUIRE:
    case WLS_RULE_INVALIDATE:
        what = "the cache is invalidated";
        break;
    case WLS_RULE_SCRATCH_RELEASE:
        what = "VGPRs and scratch are released";
        break;
    default:
        if (w->demand->registers.count)
            return register_message(w);
        what = "this issues";
    }
    return wls_format(w->arena, "%s while %s %s may be in flight", what, w->article, w->event);
}

static const char *note(const wording *w)
{
    const wls_demand *demand = w->demand;
    if (demand->note)
        return demand->note;
    switch (demand->rule) {
    case WLS_RULE_ENTRY:
        return "a caller may leave any register loading, arguments included";
    case WLS_RULE_ATOMIC_REPLAY:
        return "after a page fault both would issue again, and the atomic would count twice";
    case WLS_RULE_BACK_PRESSURE:
        return wls_format(w->arena,
                          "it is done only if issue stalls when %s is full, which AMD relies on "
                          "but LLVM does not",
                          w->counter);
    case WLS_RULE_INDEXED:
        return "M0 is added to the register number, and the array's length is not in the code";
    case WLS_RULE_BARRIER:
        return "on this chip a wave at a barrier cannot take an exception, such as a page fault, "
               "so every counter must be zero there";
    case WLS_RULE_WRITE_AT_BARRIER:
    case WLS_RULE_TRANSFER_AT_BARRIER:
        return "a barrier does not wait for memory, so other waves may read the old bytes";
    case WLS_RULE_RETURN:
        return "the caller will not wait for it";
    case WLS_RULE_WAVE_SYNC:
        return "GWS and ds_ordered_count must follow all GDS work, and be waited for at once";
    case WLS_RULE_WRITE_BACK:
        return "if this sets a flag, others may see it before the data that is written back";
    case WLS_RULE_ACQUIRE:
        return "if that reads a flag, old data may enter the cache again before it has done so";
    case WLS_RULE_EXPERT_VALU_SOURCE:
        return "expert scheduling mode is on; LLVM 22 leaves this wait out, but later versions "
               "make it";
    case WLS_RULE_EXPERT_VALU:
    case WLS_RULE_EXPERT_SOURCE:
        return "expert scheduling mode is on, so the hardware does not wait for this";
    default:
        break;
    }
    if (demand->record.flags & WLS_SKIPPED)
        return "vector instructions that VSKIP may skip are not counted, as they may not issue";
    if (demand->record.kind == WLS_EVENT_FLAT_LOAD || demand->record.kind == WLS_EVENT_FLAT_LDS)
        return "a flat address may be in LDS or in memory, so it needs a wait on both counters; if "
               "yours are never in LDS, give --flat global";
    return NULL;
}

static const char *why_too_weak(const wording *w, unsigned count)
{
    const wls_pending_event *record = &w->demand->record;
    const char *allows =
        wls_format(w->arena, "this lets %u stay in flight on %s", count, w->counter);
    if (!wls_is_ordered(wls_order_of(w->tracker, record)))
        return wls_format(w->arena, "%s, and %s %s can finish last of all, so only 0 is enough",
                          allows, w->article, w->event);
    if (count <= record->age_at_wait)
        return wls_format(
            w->arena, "%s, and LLVM trusts only 0 while unlike operations share a counter", allows);
    const char *where = record->instance == WLS_NONE ? "" : " on this path";
    if (record->age_at_wait == 0)
        return wls_format(w->arena, "%s, and the %s is the last of its kind%s", allows, w->event,
                          where);
    return wls_format(w->arena, "%s, and only %u of its kind follow%s the %s%s", allows,
                      record->age_at_wait, record->age_at_wait == 1 ? "s" : "", w->event, where);
}

/* The last wait just before the consumer, which says nothing of the counter that matters. */
static uint32_t nearby_wait(const wls_pass *pass, const wls_finding *finding)
{
    uint32_t first = pass->cfg->blocks[finding->consumer_block].first;
    for (uint32_t at = finding->consumer; at > first && finding->consumer - at < NEARBY;) {
        if (--at == finding->producer)
            break;
        const wls_operation *operation = wls_operation_at(pass->cfg->function, at);
        if (wls_has(operation, WLS_IS_WAIT) && operation->mnemonic != WLS_OP_S_WAITCNT_DEPCTR &&
            operation->mnemonic != WLS_OP_S_WAIT_ALU)
            return at;
    }
    return WLS_NONE;
}

static const char *why_no_use(const wording *w, const wls_operation *wait)
{
    if (wait->wait && wait->wait->counters)
        return wls_format(w->arena, "this does not wait on %s", w->counter);
    const wls_operand *count = wait->operands;
    if (wait->operand_count && count->kind == WLS_OPERAND_REGISTERS)
        return "this adds a register to its count, so it proves nothing";
    return wls_format(w->arena, "this waits for nothing: a count of %u on %s means no wait",
                      wls_counter_limit(&w->tracker->function->target, w->demand->record.counter),
                      w->counter);
}

void wls_explain_fault(const wls_pass *pass, const wls_tracker *tracker, const wls_fault *fault,
                       wls_finding *finding)
{
    const wls_pending_event *record = &fault->demand.record;
    const wls_function *function = pass->cfg->function;
    wording w = {.arena = pass->keep,
                 .tracker = tracker,
                 .demand = &fault->demand,
                 .event = wls_event_name(record->kind),
                 .counter = wls_counter_name(&function->target, record->counter)};
    w.article = strchr("aeiouL", w.event[0]) ? "an" : "a";
    if (fault->demand.registers.count) {
        w.registers = wls_registers_name(pass->scratch, fault->demand.registers);
        finding->consumer_note = wls_format(w.arena, "%s here", verb(&w));
    }
    finding->message = message(&w);
    finding->note = note(&w);
    if (record->instruction == WLS_NONE)
        return;
    finding->producer_note = wls_format(w.arena, "this %s is counted on %s", w.event, w.counter);
    if (record->weak_wait != WLS_NONE) {
        finding->wait = record->weak_wait;
        const wls_wait *wait = wls_operation_at(function, record->weak_wait)->wait;
        finding->wait_note = why_too_weak(&w, wait->count[record->counter]);
    } else if (record->counter < WLS_FIRST_DEPCTR) {
        finding->wait = nearby_wait(pass, finding);
        if (finding->wait != WLS_NONE)
            finding->wait_note = why_no_use(&w, wls_operation_at(function, finding->wait));
    }
}

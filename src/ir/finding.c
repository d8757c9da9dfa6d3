#include "ir/finding.h"

/* s_nop's operand has four bits on most targets. */
enum {
    MOST_STATES_PER_NOP = 16
};

wls_finding *wls_add_finding(const wls_pass *pass, const wls_rule *rule, wls_severity severity,
                             uint32_t block, uint32_t consumer)
{
    wls_findings *findings = pass->findings;
    WLS_PUSH(pass->keep, &findings->list,
             (wls_finding){.rule = rule,
                           .severity = severity,
                           .consumer = consumer,
                           .producer = WLS_NONE,
                           .wait = WLS_NONE,
                           .barrier = WLS_NONE,
                           .consumer_block = block});
    return &findings->list.items[findings->list.count - 1];
}

const char *wls_cure_text(wls_arena *arena, const wls_target *target, const wls_cure *cure)
{
    wls_builder text = {.arena = arena};
    switch (cure->kind) {
    case WLS_CURE_NONE:
        return NULL;
    case WLS_CURE_WAIT:
        return wls_wait_text(arena, target, &cure->wait);
    case WLS_CURE_S_NOP:
        for (unsigned done = 0; done < cure->count; done += MOST_STATES_PER_NOP)
            wls_appendf(&text, "%ss_nop %u", done ? "\n" : "",
                        WLS_MIN(cure->count - done, MOST_STATES_PER_NOP) - 1);
        break;
    case WLS_CURE_V_NOP:
        for (unsigned done = 0; done < cure->count; done++)
            wls_appendf(&text, "%sv_nop", done ? "\n" : "");
        break;
    case WLS_CURE_INSERT:
        wls_appendf(&text, "%s", cure->text);
        break;
    case WLS_CURE_OPERAND:
        wls_appendf(&text, "%s:%u", cure->text, cure->count);
        break;
    }
    return wls_built(&text);
}

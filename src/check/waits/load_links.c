#include "check/waits/load_links.h"

/* So that all the loads of a function take linear time. */
enum {
    LONGEST_WALK = 2000
};

/* Takes a way back only once. Returns WLS_NONE at the end. */
static uint32_t next_block(const wls_cfg *cfg, uint32_t block, bool *has_looped)
{
    uint32_t next = WLS_NONE;
    for (uint32_t i = cfg->blocks[block].edge_count; i-- > 0;) {
        const wls_edge *edge = wls_outgoing(cfg, block, i);
        if (!wls_retreats(cfg, edge)) {
            next = edge->to;
        } else if (!*has_looped) {
            *has_looped = true;
            return edge->to;
        }
    }
    return next;
}

static bool uses_result(const wls_operation *operation, const wls_operation *load)
{
    for (unsigned i = 0; i < load->operand_count; i++)
        if ((load->operands[i].use & WLS_WRITE) &&
            wls_find_use(operation, WLS_READ, load->operands[i].registers))
            return true;
    return false;
}

static unsigned younger_events(const wls_event_model *model, const wls_operation *operation,
                               wls_event older)
{
    wls_events events;
    wls_events_of(model, operation, false, &events);
    unsigned count = 0;
    for (unsigned i = 0; i < events.count && wls_is_ordered(older.order); i++)
        count += events.items[i].counter == older.counter && events.items[i].order == older.order;
    return count;
}

wls_load_link wls_link_load(const wls_cfg *cfg, const wls_event_model *events, uint32_t load)
{
    wls_load_link link = {WLS_NONE, WLS_NONE};
    const wls_operation *producer = wls_operation_at(cfg->function, load);
    wls_events raised;
    wls_events_of(events, producer, false, &raised);
    uint32_t block = wls_block_of(cfg, load), at = load + 1;
    unsigned age = 0;
    bool has_looped = false;
    for (unsigned steps = 0; steps < LONGEST_WALK && raised.count && link.use == WLS_NONE;
         steps++, at++) {
        if (at == cfg->blocks[block].end) {
            block = next_block(cfg, block, &has_looped);
            if (block == WLS_NONE)
                break;
            at = cfg->blocks[block].first;
        }
        const wls_operation *operation = wls_operation_at(cfg->function, at);
        wls_event event = raised.items[0];
        if (link.wait == WLS_NONE && operation->wait &&
            wls_waits_for(operation->wait, event.counter) &&
            operation->wait->count[event.counter] <= age)
            link.wait = at;
        if (uses_result(operation, producer))
            link.use = at;
        if (link.wait == WLS_NONE)
            age += younger_events(events, operation, event);
    }
    return link;
}

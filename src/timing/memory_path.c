#include "timing/memory_path.h"

wls_memory_path wls_new_memory_path(const wls_model *model, const wls_scenario *scenario,
                                    wls_arena *arena)
{
    const uint32_t *figures = model->figures;
    uint32_t lines = figures[WLS_LINES_IN_FLIGHT] / figures[WLS_SIMDS_PER_CACHE];
    return (wls_memory_path){
        .model = model,
        .scenario = scenario,
        .queue = wls_new_fifo(arena, figures[WLS_QUEUE_DWORDS]),
        .channels = {{wls_new_fifo(arena, lines), 0}, {wls_new_fifo(arena, lines), 0}},
    };
}

uint32_t wls_transfer_clocks(const wls_model *model, const wls_scenario *scenario,
                             const wls_traffic *traffic)
{
    uint32_t share = scenario->bandwidth[traffic->reuse];
    return share ? traffic->bytes * model->figures[WLS_SIMDS_PER_CACHE] / share : 0;
}

uint64_t wls_send(wls_memory_path *path, const wls_traffic *traffic, wls_instant start,
                  uint64_t done)
{
    wls_channel *channel = &path->channels[traffic->is_store];
    uint32_t transfer = wls_transfer_clocks(path->model, path->scenario, traffic);
    if (transfer) {
        /* A channel that has been idle may run ahead of its share by this long. */
        uint64_t credit = path->model->figures[WLS_BURST_CLOCKS];
        channel->booked = WLS_MAX(channel->booked, done) + transfer;
        done = WLS_MAX(done + credit, channel->booked) - credit;
    }
    wls_occupy(&path->queue, traffic->dwords_sent, start);
    uint32_t lines = WLS_MAX(traffic->bytes / path->model->figures[WLS_LINE_BYTES], 1);
    wls_occupy(&channel->lines, lines, (wls_instant){done, start.record});
    return done;
}

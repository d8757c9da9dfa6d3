#include "timing/named_loops.h"

#include "analysis/trips.h"
#include "ir/source_lines.h"

/* A loop with no label is named "line 12", which users may type as "12". */
static bool is_named(const wls_label_names *labels, const char *block, const char *typed)
{
    for (uint32_t i = 0; i < labels->count; i++)
        if (wls_text_is(labels->items[i], typed))
            return true;
    bool is_line = wls_text_starts_with(wls_text_of(block), "line ");
    return strcmp(block, typed) == 0 || (is_line && strcmp(block + strlen("line "), typed) == 0);
}

/* The label nearest to the loop, since a function's own name may stand at the same place. */
static const char *best_name(const wls_function *function, const wls_label_names *labels,
                             const char *block, wls_arena *arena)
{
    for (uint32_t i = labels->count; i-- > 0;)
        if (!wls_text_is(labels->items[i], function->name))
            return wls_string(arena, labels->items[i]);
    return block;
}

wls_named_loop *wls_name_loops(wls_analyses *analyses, wls_analysis_options *options,
                               wls_arena *arena)
{
    const wls_loops *loops = wls_loops_of(analyses);
    wls_source_lines lines = {.function = analyses->function, .arena = arena};
    wls_named_loop *all = WLS_NEW_ARRAY(arena, wls_named_loop, loops->count);
    for (uint32_t i = 0; i < loops->count; i++) {
        uint32_t header = loops->loops[i].header;
        const char *block = wls_block_name(arena, analyses->cfg, header);
        wls_label_names labels = wls_labels_at(&lines, analyses->cfg->blocks[header].first);
        wls_named_loop *loop = &all[i];
        *loop = (wls_named_loop){
            .label = best_name(analyses->function, &labels, block, arena),
            .trips = options->iterations ? options->iterations : WLS_DEFAULT_TRIPS,
            .origin = options->iterations ? WLS_TRIPS_GIVEN : WLS_TRIPS_ASSUMED,
            .is_picked = options->loop && is_named(&labels, block, options->loop),
        };
        for (uint32_t k = 0; k < options->trip_counts.count; k++) {
            wls_trip_count *count = &options->trip_counts.items[k];
            if (is_named(&labels, block, count->label)) {
                loop->trips = count->trips;
                loop->origin = WLS_TRIPS_GIVEN;
                loop->is_named = count->used = true;
            }
        }
        if (loop->origin == WLS_TRIPS_ASSUMED && !options->is_quick && wls_trips_of(analyses)[i]) {
            loop->trips = wls_trips_of(analyses)[i];
            loop->origin = WLS_TRIPS_COUNTED;
        }
    }
    return all;
}

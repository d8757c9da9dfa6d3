/* The timeline of `analyze`. */
#include "report/analysis_views.h"

enum {
    TIMELINE_WIDTH = 64,
    TIMELINE_LENGTH = 80, /* instructions */
};

typedef struct lane {
    uint64_t scale; /* clocks in a column */
    char columns[TIMELINE_WIDTH + 1];
} lane;

static lane new_lane(uint64_t scale)
{
    lane empty = {.scale = scale};
    memset(empty.columns, ' ', TIMELINE_WIDTH);
    return empty;
}

/* Marks every column that [from, to) touches. */
static void paint(lane *row, uint64_t from, uint64_t to, char symbol)
{
    for (uint64_t column = from / row->scale;
         from < to && column <= (to - 1) / row->scale && column < TIMELINE_WIDTH; column++)
        row->columns[column] = symbol;
}

static void write_wave_lanes(wls_writer *writer, const wls_analysis *result, uint64_t scale)
{
    for (uint32_t wave = 0; wave < result->waves; wave++) {
        const wls_moment *moments = result->moments + (size_t)wave * result->moment_count;
        lane row = new_lane(scale);
        paint(&row, 0, moments[result->moment_count - 1].issue, '.');
        for (uint32_t i = 0; i < result->moment_count; i++)
            paint(&row, moments[i].issue, moments[i].issue + 1, 'I');
        wls_writef(writer, "  wave %-2u |%s|\n", wave, row.columns);
    }
}

void wls_write_analysis_timeline(wls_writer *writer, const wls_analysis *result)
{
    uint32_t count = WLS_MIN(result->moment_count, TIMELINE_LENGTH);
    uint64_t end = 1;
    for (uint32_t i = 0; i < count; i++) {
        const wls_moment *moment = &result->moments[i];
        bool is_memory = wls_is_memory_unit(result->rows[moment->instruction].cost.unit);
        end =
            WLS_MAX(end, is_memory ? moment->issue + 1 : WLS_MAX(moment->done, moment->issue + 1));
    }
    uint64_t scale = 1;
    while (scale * TIMELINE_WIDTH < end)
        scale *= 2;

    wls_write_styled(writer, WLS_BLUE,
                     "\n  The first wave's first %u instructions, at %" PRIu64 " clock%s a column:"
                     " . stalled  I issues  q queued  = executing\n",
                     count, scale, wls_plural(scale));
    for (uint32_t i = 0; i < count; i++) {
        const wls_moment *moment = &result->moments[i];
        const wls_row *row = &result->rows[moment->instruction];
        lane bar = new_lane(scale);
        paint(&bar, moment->issue - moment->stall, moment->issue, '.');
        paint(&bar, moment->issue, moment->start, 'q');
        paint(&bar, moment->start, moment->done, '=');
        paint(&bar, moment->issue, moment->issue + 1, 'I');
        wls_writef(writer, "%9" PRIu64 " |%s| %s\n", moment->issue, bar.columns, row->text);
    }
    if (result->waves > 1)
        write_wave_lanes(writer, result, scale);
}

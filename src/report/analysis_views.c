/* The two long views of `analyze`: the annotated listing and the timeline. */
#include "report/analysis.h"

#include <inttypes.h>

enum {
    NOTE_COLUMN = 52,
    TIMELINE_WIDTH = 64,
    TIMELINE_LENGTH = 80, /* instructions */
};

/* ---- The listing ------------------------------------------------------------------------- */

static void write_notes(wls_writer *writer, const wls_analysis *result, const wls_row *row)
{
    const wls_tally *tally = &row->tally;
    const wls_dependency *dependency = &row->dependency;
    if (!tally->stall && !dependency->cycles)
        return;
    size_t width = strlen(row->text);
    wls_writef(writer, "%*s", width < NOTE_COLUMN ? (int)(NOTE_COLUMN - width) : 0, "");
    if (tally->stall && !(tally->cause == WLS_CAUSE_REGISTER && dependency->cycles))
        wls_write_styled(writer, WLS_YELLOW, " ; %s <- %s", wls_cause_name(tally->cause),
                         wls_row_place(writer, &result->rows[tally->blocker]));
    if (dependency->cycles)
        wls_write_styled(writer, WLS_YELLOW, " ; %s <- %s, %u clock%s%s",
                         wls_dependency_register(writer->scratch, dependency),
                         wls_row_place(writer, &result->rows[dependency->producer]),
                         dependency->cycles, wls_plural(dependency->cycles),
                         dependency->is_false ? " (partial write)" : "");
}

static void write_row(wls_writer *writer, const wls_analysis *result, const wls_row *row)
{
    const wls_tally *tally = &row->tally;
    if (row->label)
        wls_write_styled(writer, WLS_BOLD, "%*s%s:\n", 44, "", row->label);
    wls_writef(writer, "%9s ", wls_row_place(writer, row));
    if (!tally->executions) {
        wls_write_styled(writer, WLS_DIM, "%9s %27s%s\n", "-", "", row->text);
        return;
    }
    wls_writef(writer, "%9" PRIu64 " %7" PRIu64 " ", tally->issue, tally->executions);
    if (tally->stall)
        wls_writef(writer, "%8.1f ", (double)tally->stall / (double)tally->executions);
    else
        wls_writef(writer, "%8s ", "");
    wls_writef(writer, "%-7s ", wls_unit_name(row->cost.unit));
    wls_write_styled(writer, WLS_RED, "%s ", row->critical ? "*" : " ");
    wls_writef(writer, "%s", row->text);
    write_notes(writer, result, row);
    wls_writef(writer, "\n");
}

void wls_write_analysis_listing(wls_writer *writer, const wls_analysis *result)
{
    wls_write_styled(writer, WLS_BLUE, "\n%9s %9s %7s %8s %-7s * = on the critical path\n",
                     result->rows[0].line ? "line" : "address", "issue", "runs", "stall", "unit");
    for (uint32_t i = 0; i < result->row_count && !writer->failed; i++) {
        wls_arena_mark before = wls_arena_save(writer->scratch);
        write_row(writer, result, &result->rows[i]);
        wls_arena_restore(writer->scratch, before);
    }
}

/* ---- The timeline ------------------------------------------------------------------------ */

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

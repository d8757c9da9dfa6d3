/* The annotated listing of `analyze`. */
#include "report/analysis_views.h"

enum {
    TEXT_COLUMN = 47,
    MEASURED_WIDTH = 9,
    NOTE_COLUMN = 52, /* counted from the text */
    LEAST_FOLDED = 3,
};

static int text_column(const wls_analysis *result)
{
    return TEXT_COLUMN + (result->is_measured ? MEASURED_WIDTH : 0);
}

static const char *notes_on(wls_writer *writer, const wls_analysis *result, const wls_row *row)
{
    const wls_tally *tally = &row->tally;
    const wls_dependency *dependency = &row->dependency;
    wls_builder notes = {.arena = writer->scratch};
    if (tally->stall && !(tally->cause == WLS_CAUSE_REGISTER && dependency->cycles))
        wls_appendf(&notes, " ; %s <- %s", wls_cause_name(tally->cause),
                    wls_row_place(writer, &result->rows[tally->blocker]));
    if (dependency->cycles)
        wls_appendf(&notes, " ; %s <- %s, %u clock%s%s",
                    wls_dependency_register(writer->scratch, dependency),
                    wls_row_place(writer, &result->rows[dependency->producer]), dependency->cycles,
                    wls_plural(dependency->cycles), dependency->is_false ? " (partial write)" : "");
    if (row->cost.bank_conflict > 1)
        wls_appendf(&notes, " ; %.3g-way bank conflict", row->cost.bank_conflict);
    else if (row->cost.bank_clocks)
        wls_appendf(&notes, " ; register banks, +%u", row->cost.bank_clocks);
    if (row->cost.traffic.is_scattered)
        wls_appendf(&notes, " ; %u cache lines", row->cost.traffic.lines);
    return wls_built(&notes);
}

static void write_stall(wls_writer *writer, bool is_shown, double clocks)
{
    if (is_shown)
        wls_writef(writer, "%8.1f ", clocks);
    else
        wls_writef(writer, "%8s ", "");
}

static void write_row(wls_writer *writer, const wls_analysis *result, const wls_row *row)
{
    const wls_tally *tally = &row->tally;
    wls_writef(writer, "%9s ", wls_row_place(writer, row));
    if (tally->executions)
        wls_writef(writer, "%9" PRIu64 " %7" PRIu64 " ", tally->issue, tally->executions);
    else
        wls_writef(writer, "%9s %7s ", "-", "");
    write_stall(writer, tally->stall != 0, wls_mean_stall(row));
    if (result->is_measured)
        write_stall(writer, row->measured_executions != 0, row->measured_stall);
    if (!tally->executions) {
        wls_write_styled(writer, WLS_DIM, "%10s%s\n", "", row->text);
        return;
    }
    wls_writef(writer, "%-7s ", wls_unit_name(row->cost.unit));
    wls_write_styled(writer, WLS_RED, "%s ", row->critical ? "*" : " ");
    const char *notes = notes_on(writer, result, row);
    wls_writef(writer, "%-*s", notes[0] ? NOTE_COLUMN : 0, row->text);
    if (notes[0])
        wls_write_styled(writer, WLS_YELLOW, "%s", notes);
    wls_writef(writer, "\n");
}

static bool is_idle(const wls_row *row)
{
    return row->is_selected && !row->tally.executions && !row->measured_executions;
}

/* Writes one line for the rows from `first` that never run, unless they are few. Returns how many
 * it stands for. */
static uint32_t fold(wls_writer *writer, const wls_analysis *result, uint32_t first)
{
    uint32_t count = 0;
    while (first + count < result->row_count && is_idle(&result->rows[first + count]))
        count++;
    if (count < LEAST_FOLDED)
        return 0;
    wls_write_styled(writer, WLS_DIM, "%*s(%u instructions off the path, %s to %s)\n",
                     text_column(result), "", count, wls_row_place(writer, &result->rows[first]),
                     wls_row_place(writer, &result->rows[first + count - 1]));
    return count;
}

static bool has_new_source(const wls_row *row, const wls_row *shown)
{
    return row->source_file && (!shown || shown->source_line != row->source_line ||
                                strcmp(shown->source_file, row->source_file) != 0);
}

void wls_write_analysis_listing(wls_writer *writer, const wls_analysis *result)
{
    wls_write_styled(writer, WLS_BLUE, "\n%9s %9s %7s %8s %s%-7s * = on the critical path\n",
                     result->rows[0].line ? "line" : "address", "issue", "runs", "stall",
                     result->is_measured ? "measured " : "", "unit");
    const wls_row *source_shown = NULL;
    for (uint32_t i = 0; i < result->row_count && !writer->failed; i++) {
        const wls_row *row = &result->rows[i];
        if (!row->is_selected)
            continue;
        wls_arena_mark before = wls_arena_save(writer->scratch);
        if (row->label)
            wls_write_styled(writer, WLS_BOLD, "%*s%s:\n", text_column(result) - 3, "", row->label);
        uint32_t folded = fold(writer, result, i);
        if (!folded && has_new_source(row, source_shown)) {
            wls_write_styled(writer, WLS_DIM, "%*s; %s:%u\n", text_column(result), "",
                             row->source_file, row->source_line);
            source_shown = row;
        }
        if (folded)
            i += folded - 1;
        else
            write_row(writer, result, row);
        wls_arena_restore(writer->scratch, before);
    }
}

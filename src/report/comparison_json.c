/* A comparison as JSON; docs/diff.md lists the fields. */
#include "report/comparison.h"

#include "report/formats.h"

/* This is an object even where that version has no such instruction. */
static void write_place(wls_json *json, const char *key, const waitless_place *place)
{
    wls_json_object(json, key);
    wls_json_string(json, "file", place ? place->file : NULL);
    wls_json_place(json, place ? place->line : 0, place ? place->address : WLS_NO_ADDRESS);
    wls_json_string(json, "instruction", place ? place->instruction : NULL);
    wls_json_end(json);
}

static void write_differences(wls_json *json, const waitless_difference *difference)
{
    wls_json_array(json, "differences");
    for (; difference; difference = difference->next) {
        wls_json_object(json, NULL);
        write_place(json, "old", difference->old_place);
        write_place(json, "new", difference->new_place);
        wls_json_string(json, "reason", difference->reason);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_pair(wls_json *json, const char *key, bool known, uint64_t old, uint64_t new)
{
    wls_json_object(json, key);
    wls_json_optional(json, "old", known, old);
    wls_json_optional(json, "new", known, new);
    wls_json_end(json);
}

static void write_loop(wls_json *json, const char *key, const waitless_loop_cost *loop)
{
    if (!loop) {
        wls_json_null(json, key);
        return;
    }
    wls_json_object(json, key);
    wls_json_string(json, "label", loop->label);
    wls_json_place(json, loop->header->line, loop->header->address);
    wls_json_real(json, "cycles_per_iteration", loop->cycles_per_iteration);
    wls_json_end(json);
}

static void write_costs(wls_json *json, const waitless_function_diff *diff)
{
    static const waitless_cost unknown;
    bool known = diff->old_cost != NULL;
    const waitless_cost *old = known ? diff->old_cost : &unknown,
                        *new = known ? diff->new_cost : &unknown;
    write_pair(json, "cycles", known, old->cycles, new->cycles);
    wls_json_bool(json, "noise", diff->is_noise);
    wls_json_bool(json, "rough", old->is_rough || new->is_rough);
    write_pair(json, "waves", known, old->waves, new->waves);
    write_pair(json, "occupancy", known, old->occupancy, new->occupancy);
    write_pair(json, "vgprs", known, old->vgprs, new->vgprs);
    write_pair(json, "sgprs", known, old->sgprs, new->sgprs);
    write_pair(json, "lds_bytes", known, old->lds_bytes, new->lds_bytes);
    wls_json_array(json, "loops");
    for (const waitless_loop_change *loop = diff->loops; loop; loop = loop->next) {
        wls_json_object(json, NULL);
        write_loop(json, "old", loop->old_loop);
        write_loop(json, "new", loop->new_loop);
        wls_json_bool(json, "noise", loop->is_noise);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_function(wls_json *json, const wls_report *report,
                           const waitless_function_diff *diff)
{
    wls_json_object(json, NULL);
    wls_json_string(json, "name", diff->name);
    wls_json_string(json, "demangled", diff->demangled);
    wls_json_string(json, "target", diff->target);
    wls_json_string(json, "part", diff->part);
    wls_json_bool(json, "same", diff->same);
    wls_json_string(json, "verdict", diff->verdict);
    wls_json_bool(json, "unchanged", diff->unchanged);
    wls_json_array(json, "assumptions");
    for (size_t i = 0; i < diff->assumption_count; i++)
        wls_json_string(json, NULL, diff->assumptions[i]);
    wls_json_end(json);
    write_differences(json, diff->differences);
    wls_json_array(json, "new_findings");
    for (size_t i = 0; i < diff->new_finding_count; i++)
        wls_write_finding_json(json, NULL,
                               &report->records.items[diff->first_new_finding + i].finding);
    wls_json_end(json);
    write_costs(json, diff);
    wls_json_end(json);
}

void wls_write_comparisons_members(wls_json *json, const wls_comparisons *all)
{
    wls_json_string(json, "old", all->files[WLS_ORIGINAL]);
    wls_json_string(json, "new", all->files[WLS_EDITED]);
    wls_json_bool(json, "same", wls_compared_everything(all) && !wls_count_not_same(all));
    wls_json_lines(json, "functions");
    for (uint32_t i = 0; i < all->functions.count; i++)
        write_function(json, all->report, &all->functions.items[i]->diff);
    wls_json_end(json);
    wls_write_gaps_json(json, all->report);
    wls_json_array(json, "notes");
    for (uint32_t i = 0; i < all->report->notes.list.count; i++)
        wls_json_string(json, NULL, all->report->notes.list.items[i]);
    wls_json_end(json);
}

void wls_write_comparisons_json(wls_writer *writer, const wls_comparisons *all)
{
    wls_json json = wls_json_start(writer);
    wls_write_comparisons_members(&json, all);
    wls_json_finish(&json);
}

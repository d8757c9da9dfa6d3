/* A file that the baseline names may have been renamed. So a file that it does not know takes over
 * the entries of files that are gone. A copy does not, since its original is still there. */
#include "report/baseline_match.h"

#include <errno.h>
#include <sys/stat.h>

/* What became of a file that the baseline names. */
typedef enum file_fate {
    FILE_NOT_JUDGED, /* this run did not check it, or not all of it */
    FILE_CHECKED,
    FILE_GONE,
} file_fate;

typedef struct matcher {
    wls_report *report;
    wls_baseline *baseline;
    wls_baseline_scope scope;
    wls_arena *scratch;
    wls_map fate_of_file; /* for each file that the baseline names */
    /* The entries of files that are gone, in a chain for each fingerprint without its file. */
    wls_map first_orphan;
    uint32_t *next_orphan;
} matcher;

static bool is_missing(const char *path)
{
    struct stat facts;
    return stat(path, &facts) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static bool is_in_scope(const matcher *match, const wls_reported_file *file)
{
    return !match->scope.by_settings ||
           (file->baseline && strcmp(file->baseline, match->baseline->path) == 0);
}

static void set_fate(matcher *match, const char *path, file_fate fate)
{
    wls_text name = wls_text_of(wls_name_in_baseline(match->baseline, path));
    if (wls_map_get(&match->fate_of_file, name) != WLS_NONE)
        *wls_map_at(match->scratch, &match->fate_of_file, name) = fate;
}

static void find_fates(matcher *match)
{
    const wls_baseline *baseline = match->baseline;
    const wls_report *report = match->report;
    for (uint32_t i = 0; i < baseline->entries.count; i++) {
        const char *file = baseline->entries.items[i].fingerprint.file;
        uint32_t *fate = wls_map_at(match->scratch, &match->fate_of_file, wls_text_of(file));
        if (*fate == WLS_NONE)
            *fate = is_missing(wls_format(match->scratch, "%s%s", baseline->directory, file))
                        ? FILE_GONE
                        : FILE_NOT_JUDGED;
    }
    for (uint32_t i = 0; i < report->files.count; i++) {
        const wls_reported_file *file = &report->files.items[i];
        bool is_judged = match->scope.whole_files && is_in_scope(match, file);
        set_fate(match, file->path, is_judged ? FILE_CHECKED : FILE_NOT_JUDGED);
    }
    for (uint32_t i = 0; i < report->gaps.count; i++)
        set_fate(match, report->gaps.items[i].subject->path, FILE_NOT_JUDGED);
}

static uint32_t fate_of(const matcher *match, const wls_fingerprint *fingerprint)
{
    return wls_map_get(&match->fate_of_file, wls_text_of(fingerprint->file));
}

static uint32_t *first_orphan_like(matcher *match, wls_fingerprint fingerprint)
{
    fingerprint.file = "";
    return wls_map_at(match->scratch, &match->first_orphan,
                      wls_fingerprint_key(match->scratch, &fingerprint));
}

static void chain_orphans(matcher *match)
{
    const wls_baseline *baseline = match->baseline;
    match->next_orphan = WLS_NEW_RAW(match->scratch, uint32_t, baseline->entries.count);
    for (uint32_t i = baseline->entries.count; i-- > 0;) {
        const wls_baseline_entry *entry = &baseline->entries.items[i];
        if (!entry->count || fate_of(match, &entry->fingerprint) != FILE_GONE)
            continue;
        uint32_t *first = first_orphan_like(match, entry->fingerprint);
        match->next_orphan[i] = *first;
        *first = i;
    }
}

/* Takes one from the count of a gone file's entry, if there is one for such a finding. */
static bool take_orphan(matcher *match, wls_fingerprint fingerprint)
{
    uint32_t *first = first_orphan_like(match, fingerprint);
    if (*first == WLS_NONE)
        return false;
    if (--match->baseline->entries.items[*first].count == 0)
        *first = match->next_orphan[*first];
    return true;
}

static bool match_entry(matcher *match, wls_fingerprint fingerprint, const char *path)
{
    bool was_renamed = match->first_orphan.count && fate_of(match, &fingerprint) == WLS_NONE &&
                       !is_missing(path) && take_orphan(match, fingerprint);
    wls_baseline_entry *entry = wls_baseline_entry_for(match->baseline, fingerprint);
    entry->count += was_renamed;
    if (entry->matched == entry->count)
        return false;
    entry->matched++;
    return true;
}

static bool accepts(matcher *match, const wls_reported_finding *record)
{
    const char *path = record->subject->path;
    if (!is_in_scope(match, wls_report_file(match->report, path)))
        return false;
    wls_fingerprint fingerprint = wls_fingerprint_of(match->baseline, record);
    if (match_entry(match, fingerprint, path))
        return true;
    /* What was accepted for a chip still is, once its target also says whether xnack is on. */
    const char *features = strchr(fingerprint.target, ':');
    if (!features)
        return false;
    fingerprint.target =
        wls_string(match->baseline->arena, wls_text_between(fingerprint.target, features));
    return match_entry(match, fingerprint, path);
}

/* ---- Baselines from before the race check ---- */

/* That check reports these faults at another instruction, or under another rule. It may also blame
 * another access of the same run, so only the producer's opcode is compared. */
static const struct {
    const char *rule, *former_rule;
} moved_rules[] = {
    {"lds-dma-overlap", "lds-dma-overlap"},
    {"lds-dma-overlap", "lds-dma-unproved"},
    {"lds-dma-unproved", "lds-dma-unproved"},
    {"lds-race-missing-wait", "lds-write-at-barrier"},
    {"lds-race-missing-wait", "lds-dma-at-barrier"},
    {"lds-race-missing-wait", "lds-dma-overlap"},
    /* The check goes on as if a race's wait were made, and that may cover a register too. */
    {"lds-race-missing-wait", "missing-wait"},
    {"lds-dma-overlap", "missing-wait"},
};

static wls_text loose_key(wls_arena *arena, const wls_fingerprint *is, const char *rule)
{
    return wls_text_of(wls_format(arena, "%s\n%.*s\n%s\n%s\n%.*s", is->file,
                                  (int)strcspn(is->target, ":"), is->target, is->function, rule,
                                  (int)strcspn(is->producer, " "), is->producer));
}

/* Chains the entries that are left over, by their loose keys. */
static uint32_t *chain_leftovers(matcher *match, wls_map *first_of_key)
{
    const wls_baseline *baseline = match->baseline;
    uint32_t *next = WLS_NEW_RAW(match->scratch, uint32_t, baseline->entries.count);
    for (uint32_t i = baseline->entries.count; i-- > 0;) {
        const wls_baseline_entry *entry = &baseline->entries.items[i];
        if (entry->matched == entry->count)
            continue;
        wls_text key = loose_key(match->scratch, &entry->fingerprint, entry->fingerprint.rule);
        uint32_t *first = wls_map_at(match->scratch, first_of_key, key);
        next[i] = *first;
        *first = i;
    }
    return next;
}

/* Each entry that is left over may become that of one finding, so pruning brings it up to date. */
static void accept_moved_findings(matcher *match, bool *accepted)
{
    wls_baseline *baseline = match->baseline;
    wls_map first_of_key = {0};
    const uint32_t *next = chain_leftovers(match, &first_of_key);
    for (uint32_t i = 0; i < match->report->records.count; i++) {
        const wls_reported_finding *record = &match->report->records.items[i];
        for (size_t row = 0; row < WLS_COUNT_OF(moved_rules) && !accepted[i]; row++) {
            if (strcmp(record->finding.rule, moved_rules[row].rule) != 0 ||
                !is_in_scope(match, wls_report_file(match->report, record->subject->path)))
                continue;
            wls_fingerprint is = wls_fingerprint_of(baseline, record);
            uint32_t *first =
                wls_map_at(match->scratch, &first_of_key,
                           loose_key(match->scratch, &is, moved_rules[row].former_rule));
            if (*first == WLS_NONE)
                continue;
            wls_baseline_entry *former = &baseline->entries.items[*first];
            if (--former->count == former->matched)
                *first = next[*first];
            wls_baseline_entry *entry = wls_baseline_entry_for(baseline, is);
            entry->count++;
            entry->matched++;
            accepted[i] = true;
        }
    }
}

/* ---- Stale entries ---- */

/* A run for one target of a library says nothing of the others. */
static bool was_target_checked(const wls_report *report, const char *target)
{
    const wls_string_set *checked = strchr(target, ':') ? &report->full_targets : &report->targets;
    return wls_map_get(&checked->known, wls_text_of(target)) != WLS_NONE;
}

static void list_stale_entries(matcher *match)
{
    wls_report *report = match->report;
    wls_baseline *baseline = match->baseline;
    const char *name = wls_printable(&report->arena, wls_text_of(baseline->path));
    for (uint32_t i = 0; i < baseline->entries.count; i++) {
        wls_baseline_entry *entry = &baseline->entries.items[i];
        const wls_fingerprint *is = &entry->fingerprint;
        uint32_t fate = fate_of(match, is);
        entry->is_stale =
            entry->matched < entry->count &&
            (fate == FILE_GONE || (fate == FILE_CHECKED && was_target_checked(report, is->target)));
        if (!entry->is_stale)
            continue;
        WLS_PUSH(&report->arena, &report->stale_entries,
                 (waitless_stale_entry){name, is->file, is->target, is->function, is->rule,
                                        is->consumer, is->producer, entry->count - entry->matched});
        report->summary.stale++;
    }
}

void wls_apply_baseline(wls_report *report, wls_baseline *baseline, wls_baseline_scope scope,
                        wls_arena *scratch)
{
    matcher match = {.report = report, .baseline = baseline, .scope = scope, .scratch = scratch};
    find_fates(&match);
    chain_orphans(&match);
    /* Decide first, so that running out of memory leaves every finding in the report. */
    bool *accepted = WLS_NEW_ARRAY(scratch, bool, report->records.count);
    for (uint32_t i = 0; i < report->records.count; i++)
        accepted[i] = accepts(&match, &report->records.items[i]);
    if (baseline->edition == WLS_EDITION_BEFORE_RACES)
        accept_moved_findings(&match, accepted);
    list_stale_entries(&match);
    WLS_PUSH(&report->arena, &report->baselines, baseline);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < report->records.count; i++)
        if (accepted[i])
            --*wls_total_for(report, &report->records.items[i]);
        else
            report->records.items[kept++] = report->records.items[i];
    report->summary.silenced += report->records.count - kept;
    report->records.count = kept;
    report->is_settled = false;
}

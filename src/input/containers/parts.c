#include "input/containers/parts.h"

#include "input/binary/elf_file.h"
#include "input/mapping.h"

void wls_add_part(const wls_search *search, wls_part part)
{
    wls_target target;
    wls_error ignored;
    if (!part.target_name && !part.packed && wls_is_code_object(part.bytes) &&
        wls_read_elf_target(part.bytes, &target, &ignored) == WLS_OK)
        part.target_name = wls_target_name(search->arena, &target);
    part.member = part.member ? part.member : search->member;
    part.is_mapped = search->is_mapped;
    part.order = search->parts->list.count;
    WLS_PUSH(search->arena, &search->parts->list, part);
}

void wls_add_failure(const wls_search *search, wls_status failure)
{
    const char *reason = wls_string(search->arena, wls_text_of(search->error->message));
    wls_add_part(search, (wls_part){.failure = failure, .reason = reason});
}

const char *wls_describe_intermediate_code(wls_bytes bytes)
{
    if (wls_bytes_start_with(bytes, "BC\xc0\xde") ||
        wls_bytes_start_with(bytes, "\xde\xc0\x17\x0b"))
        return "its GPU code is LLVM bitcode, which has no waits yet; check the program or library "
               "that it is linked into";
    if (wls_bytes_start_with(bytes, "\x03\x02\x23\x07") ||
        wls_bytes_start_with(bytes, "\x07\x23\x02\x03"))
        return "its GPU code is SPIR-V, which has no waits until it is compiled for a chip; build "
               "for one, as with --offload-arch=gfx942";
    return NULL;
}

/* ---- Choosing ---- */

/* In the order of the runtime's preference. */
typedef enum match {
    NO_MATCH,
    PORTABLE_MATCH,
    GENERIC_MATCH,
    EXACT_MATCH,
    MAY_MATCH, /* nothing says what it is for, so it is always kept */
} match;

static bool settings_agree(wls_setting a, wls_setting b)
{
    return a == WLS_UNSPECIFIED || b == WLS_UNSPECIFIED || a == b;
}

static match match_part(const wls_part *part, const wls_target *wanted)
{
    wls_target target;
    wls_error ignored;
    if (!part->target_name)
        return MAY_MATCH;
    wls_text name = wls_text_of(part->target_name);
    if (wls_text_contains(name, "spirv"))
        return PORTABLE_MATCH;
    if (wls_parse_target(name, &target, &ignored) != WLS_OK) {
        bool is_other_chip = wls_text_starts_with(name, "gfx") &&
                             !wls_text_starts_with(name, wanted->processor->name);
        return is_other_chip ? NO_MATCH : MAY_MATCH;
    }
    if (!settings_agree(target.xnack, wanted->xnack) ||
        !settings_agree(target.sramecc, wanted->sramecc))
        return NO_MATCH;
    if (target.processor == wanted->processor)
        return EXACT_MATCH;
    return wls_runs_generic_code(wanted->processor, target.processor) ? GENERIC_MATCH : NO_MATCH;
}

static int compare_parts(const void *left, const void *right)
{
    const wls_part *a = left, *b = right;
    int order =
        strverscmp(a->target_name ? a->target_name : "", b->target_name ? b->target_name : "");
    return order != 0 ? order : WLS_ORDER(a->order, b->order);
}

static wls_status fail_to_select(wls_arena *arena, const wls_parts *parts, const wls_target *wanted,
                                 wls_error *error)
{
    wls_builder names = {.arena = arena};
    const wls_part *items = parts->list.items;
    for (uint32_t i = 0; i < parts->list.count; i++)
        if (i == 0 || strcmp(items[i].target_name, items[i - 1].target_name) != 0)
            wls_appendf(&names, "%s%s", i ? ", " : "", items[i].target_name);
    return wls_fail(error, WLS_ERR_USAGE, "there is no code for %s in this file, which has %s",
                    wls_target_name(arena, wanted), wls_built(&names));
}

wls_status wls_select_parts(wls_arena *arena, wls_parts *parts, const wls_target *wanted,
                            wls_error *error)
{
    wls_part *items = parts->list.items;
    WLS_SORT(&parts->list, compare_parts);
    if (!wanted->processor || parts->list.count == 0)
        return WLS_OK;
    /* As the runtime does, take generic code only from a bundle that has nothing better. */
    match *matches = WLS_NEW_ARRAY(arena, match, parts->list.count);
    match *best = WLS_NEW_ARRAY(arena, match, parts->bundle_count + 1);
    for (uint32_t i = 0; i < parts->list.count; i++) {
        matches[i] = match_part(&items[i], wanted);
        if (matches[i] != MAY_MATCH)
            best[items[i].bundle] = WLS_MAX(best[items[i].bundle], matches[i]);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < parts->list.count; i++)
        if (matches[i] != NO_MATCH && matches[i] >= best[items[i].bundle])
            items[kept++] = items[i];
    if (kept == 0)
        return fail_to_select(arena, parts, wanted, error);
    parts->list.count = kept;
    return WLS_OK;
}

/* ---- Reading ---- */

const char *wls_part_name(wls_arena *arena, const wls_parts *parts, const wls_part *part)
{
    wls_builder name = {.arena = arena};
    wls_appendf(&name, "%s", part->target_name ? part->target_name : "");
    /* A .kpack archive numbers a library's bundles itself. */
    if (parts->bundle_count > 1 && part->bundle && !part->library)
        wls_appendf(&name, "%sbundle %u", name.size ? ", " : "", part->bundle);
    if (part->member)
        wls_appendf(&name, "%sin %s", name.size ? " " : "", part->member);
    return name.size ? wls_built(&name) : NULL;
}

static void release_pages(void *part)
{
    wls_release_pages(((const wls_part *)part)->bytes);
}

wls_status wls_read_part(wls_arena *arena, const wls_part *part, wls_bytes *object,
                         wls_error *error)
{
    if (part->failure)
        return wls_fail(error, part->failure, "%s", part->reason);
    if (part->is_mapped)
        wls_arena_defer(arena, release_pages, (void *)part);
    *object = part->bytes;
    if (part->packed)
        WLS_TRY(wls_unpack(arena, part->packed, part->offset, part->size, object, error));
    if (wls_is_code_object(*object))
        return WLS_OK;
    const char *reason = wls_describe_intermediate_code(*object);
    return wls_fail(error, WLS_ERR_UNSUPPORTED, "%s",
                    reason ? reason : "it stands for GPU code, but is not a code object");
}

/* The output of `list`: the functions of each file. */
#include "report/formats.h"

static const char *kind_of(const wls_listed *function)
{
    return function->callable ? "function" : "kernel";
}

/* Without a descriptor the figure is unknown, not 0. */
static void write_figure(wls_writer *writer, const wls_listed *function, uint32_t figure)
{
    if (function->descriptor.present)
        wls_writef(writer, " %6u", figure);
    else
        wls_writef(writer, " %6s", "-");
}

void wls_write_list_text(wls_writer *writer, const wls_report *report)
{
    const wls_subject *before = NULL;
    for (uint32_t i = 0; i < report->listed.count && !writer->failed; i++) {
        const wls_listed *function = &report->listed.items[i];
        const wls_subject *subject = function->subject;
        if (!before || strcmp(before->file, subject->file) != 0 ||
            before->module != subject->module) {
            wls_write_styled(writer, WLS_BOLD, "%s%s (%s)\n", before ? "\n" : "", subject->file,
                             subject->part ? subject->part : subject->target);
            wls_write_styled(writer, WLS_DIM,
                             "  kind     instructions wave  VGPRs  SGPRs    LDS  name\n");
        }
        before = subject;
        wls_writef(writer, "  %-8s %12u %4u", kind_of(function), function->instructions,
                   function->wave_size);
        write_figure(writer, function, function->descriptor.vgprs);
        write_figure(writer, function, function->descriptor.sgprs);
        write_figure(writer, function, function->descriptor.lds_bytes);
        wls_writef(writer, "  %s\n", subject->name[0] ? subject->demangled : "(no label)");
    }
    wls_write_gaps_text(writer, report);
}

static json_t *function_json(const wls_listed *function)
{
    const wls_subject *subject = function->subject;
    const wls_descriptor *descriptor = &function->descriptor;
    const waitless_place *start = &function->start;
    /* clang-format off */
    return json_pack("{ss ss ss ss ss? ss so so sI si so so so}",
        "name", subject->name,
        "demangled", subject->demangled,
        "kind", kind_of(function),
        "file", subject->file,
        "part", subject->part,
        "target", subject->target,
        "line", wls_json_number(start->line, start->line),
        "address", wls_json_number(start->address != WAITLESS_NO_ADDRESS, start->address),
        "instructions", (json_int_t)function->instructions,
        "wave_size", (int)function->wave_size,
        "vgprs", wls_json_number(descriptor->present, descriptor->vgprs),
        "sgprs", wls_json_number(descriptor->present, descriptor->sgprs),
        "lds_bytes", wls_json_number(descriptor->present, descriptor->lds_bytes));
    /* clang-format on */
}

void wls_write_list_json(wls_writer *writer, const wls_report *report)
{
    wls_writef(writer, "{\"schema\": 1,\n \"functions\": [");
    for (uint32_t i = 0; i < report->listed.count && !writer->failed; i++)
        wls_write_json_item(writer, i, function_json(&report->listed.items[i]));
    wls_writef(writer, "],\n ");
    wls_write_gaps_json(writer, report);
    wls_writef(writer, "}\n");
}

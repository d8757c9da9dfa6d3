/* The output of `list`: the functions of each file. */
#include "report/formats.h"

static const char *kind_of(const wls_listed *function)
{
    return function->callable ? "function" : "kernel";
}

/* Without a descriptor the figure is unknown, not 0. */
static void write_figure(wls_writer *writer, const wls_listed *function, uint32_t figure)
{
    if (function->has_descriptor)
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
        write_figure(writer, function, function->vgprs);
        write_figure(writer, function, function->sgprs);
        write_figure(writer, function, function->lds_bytes);
        wls_writef(writer, "  %s\n", subject->name[0] ? subject->demangled : "(no label)");
    }
    wls_write_gaps_text(writer, report);
}

static void write_function(wls_json *json, const wls_listed *function)
{
    const wls_subject *subject = function->subject;
    wls_json_object(json, NULL);
    wls_json_string(json, "name", subject->name);
    wls_json_string(json, "demangled", subject->demangled);
    wls_json_string(json, "kind", kind_of(function));
    wls_json_string(json, "file", subject->file);
    wls_json_string(json, "part", subject->part);
    wls_json_string(json, "target", subject->target);
    wls_json_place(json, function->start.line, function->start.address);
    wls_json_unsigned(json, "instructions", function->instructions);
    wls_json_unsigned(json, "wave_size", function->wave_size);
    wls_json_optional(json, "vgprs", function->has_descriptor, function->vgprs);
    wls_json_optional(json, "sgprs", function->has_descriptor, function->sgprs);
    wls_json_optional(json, "lds_bytes", function->has_descriptor, function->lds_bytes);
    wls_json_end(json);
}

void wls_write_list_json(wls_writer *writer, const wls_report *report)
{
    wls_json json = wls_json_start(writer);
    wls_json_lines(&json, "functions");
    for (uint32_t i = 0; i < report->listed.count && !writer->failed; i++)
        write_function(&json, &report->listed.items[i]);
    wls_json_end(&json);
    wls_write_gaps_json(&json, report);
    wls_json_finish(&json);
}

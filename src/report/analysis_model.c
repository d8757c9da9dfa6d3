/* Prints a model in the form that timing/model_file.c reads. */
#include "report/analysis.h"

#include "base/printable.h"

void wls_write_model(wls_writer *writer, const wls_model *model)
{
    wls_writef(writer, "{\"version\": %d,\n \"family\": \"%s\",\n \"figures\": {",
               WLS_MODEL_VERSION, wls_families_name(writer->scratch, model->family));
    const char *separator = "";
    for (unsigned figure = 0; figure < WLS_FIGURE_COUNT; figure++) {
        if (!model->origins[figure])
            continue;
        wls_writef(writer, "%s\n  \"%s\": ", separator, wls_figure_name(writer->scratch, figure));
        const char *source = model->origins[figure]->source;
        wls_write_json(writer,
                       json_pack("{sI ss ss}", "value", (json_int_t)model->figures[figure], "basis",
                                 wls_is_measured(model, figure) ? "measured" : "assumed", "source",
                                 wls_printable(writer->scratch, wls_text_of(source))));
        separator = ",";
    }
    wls_writef(writer, "}}\n");
}

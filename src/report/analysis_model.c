/* Prints a model in the form that timing/model_file.c reads. */
#include "report/analysis.h"

#include "report/json.h"

void wls_write_model(wls_writer *writer, const wls_model *model)
{
    wls_json json = {.writer = writer};
    wls_json_object_lines(&json, NULL);
    wls_json_unsigned(&json, "version", WLS_MODEL_VERSION);
    wls_json_string(&json, "family", wls_families_name(writer->scratch, model->family));
    wls_json_object_lines(&json, "figures");
    for (unsigned figure = 0; figure < WLS_FIGURE_COUNT; figure++) {
        if (!model->origins[figure])
            continue;
        wls_json_object(&json, wls_figure_name(writer->scratch, figure));
        wls_json_unsigned(&json, "value", model->figures[figure]);
        wls_json_string(&json, "basis", wls_is_measured(model, figure) ? "measured" : "assumed");
        wls_json_text(&json, "source", wls_text_of(model->origins[figure]->source));
        wls_json_end(&json);
    }
    wls_json_end(&json);
    wls_json_finish(&json);
}

#include "report/page/data.h"

void wls_start_page_data(wls_page_data *data, wls_writer *writer, wls_arena *arena)
{
    *data = (wls_page_data){
        .json = {.writer = writer, .in_html = true}, .arena = arena, .quoted = {.arena = arena}};
    wls_json_object(&data->json, NULL);
}

void wls_finish_page_data(wls_page_data *data)
{
    wls_json_array(&data->json, "strings");
    for (uint32_t i = 0; i < data->strings.count; i++)
        wls_json_text(&data->json, NULL, data->strings.items[i]);
    wls_json_end(&data->json);
    wls_json_end(&data->json);
}

void wls_page_text(wls_page_data *data, const char *key, wls_text text)
{
    text = text.size ? text : wls_text_of("");
    uint32_t *number = wls_map_add(data->arena, &data->string_numbers, &text);
    if (*number == WLS_NONE) {
        *number = data->strings.count;
        WLS_PUSH(data->arena, &data->strings, text);
    }
    wls_json_unsigned(&data->json, key, *number);
}

void wls_page_string(wls_page_data *data, const char *key, const char *string)
{
    wls_page_text(data, key, wls_text_of(string ? string : ""));
}

void wls_page_index(wls_page_data *data, const char *key, uint32_t index)
{
    wls_json_signed(&data->json, key, index == WLS_NONE ? -1 : (int64_t)index);
}

void wls_page_numbers(wls_page_data *data, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        wls_json_unsigned(&data->json, NULL, numbers[i]);
}

int wls_append_to_builder(void *builder, const char *text, size_t size)
{
    wls_append(builder, (wls_text){text, size});
    return 0;
}

wls_writer *wls_start_text_report(wls_page_data *data)
{
    if (!data->quoter) {
        data->quoter = WLS_NEW(data->arena, wls_writer);
        data->quoter->sink = wls_append_to_builder;
        data->quoter->user = &data->quoted;
        data->quoter->scratch = data->json.writer->scratch;
        data->quoter->colour = true;
    }
    data->quoted.size = 0;
    return data->quoter;
}

void wls_end_text_report(wls_page_data *data, const char *key)
{
    (void)wls_finish_writing(data->quoter, NULL); /* that sink cannot fail */
    wls_json_string(&data->json, key, wls_built(&data->quoted));
}

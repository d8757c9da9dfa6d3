/* `.waitless.yaml`, and its patterns and options as they apply to one kernel. */
#include "fuzz/exercise.h"

#include "check/settings/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wls_arena arena = {0};
    wls_error error;
    wls_settings settings = {.path = ".waitless.yaml", .directory = "/"};
    if (wls_parse_settings(&arena, (wls_text){(const char *)data, size}, &settings, &error) ==
        WLS_OK) {
        wls_file_settings file = {.path = settings.path};
        (void)wls_matches_path(&settings.excluded, "old/gemm/k.s", true, &arena);
        for (uint32_t i = 0; i < settings.sections.count; i++)
            WLS_PUSH(&arena, &file.sections, &settings.sections.items[i]);
        wls_input_options options = {0};
        wls_add_file_settings(&arena, &file, &options);
        (void)wls_settings_for_function(&arena, &file, "_Z4gemmPf", &(wls_rule_levels){0});
    }
    wls_arena_free(&arena);
    return 0;
}

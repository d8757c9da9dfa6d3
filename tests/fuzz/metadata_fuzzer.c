/* Metadata as YAML and as MessagePack, and the launch that is read from it. */
#include "fuzz/exercise.h"
#include "input/binary/message_pack.h"
#include "input/text/yaml.h"
#include "ir/launch.h"

static void read_launch(wls_metadata_parser *parse, wls_metadata_splitter *split, wls_text document)
{
    wls_arena arena = {0};
    wls_error error;
    wls_given_argument given[] = {{"p", 0, 1}, {NULL, 4, 2}};
    wls_launch_options options = {.arguments = {given, WLS_COUNT_OF(given), 0}};
    wls_function function = {.name = "k",
                             .descriptor = {.present = true},
                             .metadata = wls_new_metadata(&arena, parse, split),
                             .launch_options = &options};
    uint32_t word;
    wls_add_metadata(&arena, function.metadata, document);
    if (wls_parse_target(wls_text_of("gfx942"), &function.target, &error) != WLS_OK)
        abort();
    const wls_launch *launch = wls_launch_of(&function, &arena);
    if (launch->workgroup.workitems > WLS_MOST_WORKITEMS)
        abort();
    (void)wls_argument_word(launch, 4, &word);
    (void)wls_register_counts_of(&function);
    wls_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_launch(wls_parse_yaml, wls_split_yaml, (wls_text){(const char *)data, size});
    read_launch(wls_parse_message_pack, NULL, (wls_text){(const char *)data, size});
    return 0;
}

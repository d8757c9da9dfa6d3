/* `waitless explain` */
#include "output.h"

static bool apply_markdown(invocation *call, const char *value)
{
    (void)value;
    *(bool *)call->settings = true;
    return true;
}

static waitless_status write_explanation(invocation *call, void *rule, waitless_sink *sink,
                                         void *user)
{
    if (*(bool *)call->settings)
        return waitless_write_rule_reference(call->context, sink, user);
    return waitless_explain(call->context, rule, sink, user);
}

static int run_explain(invocation *call)
{
    char *rule = call->path_count ? call->paths[0] : NULL;
    return write_output(call, call->output_path, write_explanation, rule) ? EXIT_CLEAN
                                                                          : EXIT_TROUBLE;
}

const command explain_command = {
    .name = "explain",
    .arguments = "[RULE|WORD]",
    .summary = "say what a rule or a word means, or list the rules",
    .examples = "  waitless explain\n"
                "  waitless explain valu-sgpr-vmem\n"
                "  waitless explain exposure\n",
    .options =
        (const command_option[]){
            {"markdown", NULL, "write the reference of all rules", apply_markdown, 0},
            {0},
        },
    .shared_options = TAKES_OUTPUT,
    .most_paths = 1,
    .settings_size = sizeof(bool),
    .run = run_explain,
};

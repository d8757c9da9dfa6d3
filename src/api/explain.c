/* The texts that explain the rules. */
#include "api/internal.h"

#include "report/explain.h"

static wls_status explain(waitless_context *context, wls_writer *writer, const void *rule)
{
    if (rule)
        return wls_explain_rule(writer, rule, &context->error);
    wls_list_rules(writer);
    return WLS_OK;
}

waitless_status waitless_explain(waitless_context *context, const char *rule, waitless_sink *sink,
                                 void *user)
{
    return wls_call_to_write(context, explain, rule, sink, user);
}

static wls_status write_reference(waitless_context *context, wls_writer *writer, const void *unused)
{
    (void)context;
    (void)unused;
    wls_write_rule_reference(writer);
    return WLS_OK;
}

waitless_status waitless_write_rule_reference(waitless_context *context, waitless_sink *sink,
                                              void *user)
{
    return wls_call_to_write(context, write_reference, NULL, sink, user);
}

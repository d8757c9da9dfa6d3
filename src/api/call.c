/* The frame around every public call, and the objects that such calls make. */
#include "api/internal.h"

_Static_assert((int)WLS_ERR_NO_MEMORY == WAITLESS_NO_MEMORY &&
                   (int)WLS_ERR_USAGE == WAITLESS_BAD_USAGE &&
                   (int)WLS_ERR_IO == WAITLESS_IO_ERROR &&
                   (int)WLS_ERR_MALFORMED == WAITLESS_MALFORMED &&
                   (int)WLS_ERR_UNSUPPORTED == WAITLESS_UNSUPPORTED &&
                   (int)WLS_ERR_LIMIT == WAITLESS_OVER_LIMIT &&
                   (int)WLS_ERR_NEEDS_LLVM == WAITLESS_NEEDS_LLVM &&
                   (int)WLS_ERR_NO_CODE == WAITLESS_NO_CODE,
               "statuses cross the API by a cast");

typedef struct call {
    waitless_context *context;
    wls_status (*work)(waitless_context *context, void *arguments);
    void *arguments;
} call;

static wls_status make_call(void *argument)
{
    call *made = argument;
    return made->work(made->context, made->arguments);
}

waitless_status wls_call(waitless_context *context,
                         wls_status (*work)(waitless_context *context, void *arguments),
                         void *arguments)
{
    const wls_file_watcher *outer = wls_set_file_watcher(&context->watcher);
    wls_status status = wls_protect(make_call, &(call){context, work, arguments}, &context->error);
    wls_set_file_watcher(outer);
    wls_arena_reset(&context->scratch);
    wls_arena_reset(&context->keep);
    if (status == WLS_ERR_NO_MEMORY) {
        /* The loader may have been halfway through a change. */
        wls_arena_free(&context->loader.arena);
        context->loader = (wls_loader){.thread_count = context->loader.thread_count};
    }
    if (status != WLS_OK) {
        wls_error raw = context->error;
        wls_copy_printable(context->error.message, sizeof raw.message, wls_text_of(raw.message));
    }
    return (waitless_status)status;
}

void *wls_new_object(size_t size)
{
    void *object = calloc(1, size);
    if (!object)
        wls_out_of_memory();
    return object;
}

void *wls_try_new_object(waitless_context *context, size_t size)
{
    void *object = calloc(1, size);
    if (!object)
        (void)wls_fail(&context->error, WLS_ERR_NO_MEMORY, "out of memory");
    return object;
}

void wls_free_object(void *object)
{
    if (object)
        wls_arena_free(object);
    free(object);
}

void *wls_object_unless_failed(waitless_status status, void *object)
{
    if (status == WAITLESS_OK)
        return object;
    wls_free_object(object);
    return NULL;
}

wls_writer *wls_new_writer(waitless_context *context, waitless_sink *sink, void *user)
{
    wls_writer *writer = WLS_NEW(&context->scratch, wls_writer);
    writer->sink = sink;
    writer->user = user;
    writer->scratch = &context->scratch;
    writer->colour = context->colour;
    return writer;
}

typedef struct writing {
    wls_write_work *write;
    const void *subject;
    waitless_sink *sink;
    void *user;
} writing;

static wls_status write_and_flush(waitless_context *context, void *arguments)
{
    const writing *request = arguments;
    wls_writer *writer = wls_new_writer(context, request->sink, request->user);
    WLS_TRY(request->write(context, writer, request->subject));
    return wls_finish_writing(writer, &context->error);
}

waitless_status wls_call_to_write(waitless_context *context, wls_write_work *write,
                                  const void *subject, waitless_sink *sink, void *user)
{
    return wls_call(context, write_and_flush, &(writing){write, subject, sink, user});
}

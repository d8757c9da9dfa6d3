/* What a subcommand is, and the options that subcommands share. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <waitless/waitless.h>

enum {
    EXIT_CLEAN = 0,
    EXIT_ERRORS_FOUND = 1,
    EXIT_TROUBLE = 2, /* bad usage, or input or output that failed */
    EXIT_NOT_ANALYSED = 3,
};

/* What the command line said. */
typedef struct invocation {
    waitless_context *context; /* with the input and check options set */
    char **paths;
    size_t path_count;
    waitless_format format;
    const char *output_path; /* NULL for standard output */
    unsigned jobs;
    int colour; /* 0 on a terminal only, 1 always, 2 never */
    bool selects_kernels;
    bool skips_non_gpu; /* a sweep passes over files with no GPU instructions */
    const struct command *subcommand;
    struct file_guard *guard;
    waitless_report *failures; /* if set, visit_functions() records files that do not open */
    void *settings;            /* the subcommand's own, zeroed to start with */
} invocation;

typedef struct command_option {
    const char *name;  /* "tighten"; NULL ends a table */
    const char *value; /* "FILE", or NULL if it takes none */
    const char *help;
    /* Returns false after saying what is wrong. */
    bool (*apply)(invocation *call, const char *value);
    char letter; /* of the short form, or 0 */
} command_option;

/* The groups of shared options. */
enum {
    TAKES_INPUT = 1 << 0,  /* --target, --wave32, --wave64, --kernel, -I, --defsym, -j */
    TAKES_CHECKS = 1 << 1, /* --tracking, --all-paths, --strict, --flat */
    TAKES_OUTPUT = 1 << 2, /* -o, --color */
    TAKES_PATHS = 1 << 3,  /* --exclude; it goes with any number of paths */
};

typedef struct command {
    const char *name;
    const char *arguments; /* "PATH..." */
    const char *summary;   /* one line */
    const char *examples;  /* lines, each indented by two spaces and ended by a line feed */
    const command_option *options;
    unsigned shared_options;
    unsigned formats; /* bit N: --format takes waitless_format N; 0 for no --format */
    size_t least_paths, most_paths;
    bool edits_its_input; /* so its output may replace its first argument */
    size_t settings_size;
    void (*free_settings)(void *settings); /* what they point to; may be NULL */
    int (*run)(invocation *call);          /* returns the exit status */
} command;

/* Prints "waitless: ..." on standard error, with control characters made harmless. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* "unknown option `--strikt`; did you mean `--strict`?", or the advice if no name is near. */
void complain_of_unknown(const char *what, const char *prefix, const char *typed,
                         const char *const *names, size_t count, const char *advice);
/* Returns the result of an allocation; if that failed, complains and exits. */
void *allocated(void *memory) __attribute__((returns_nonnull));
/* Complains with the context's error unless the status is WAITLESS_OK. */
bool succeeded(const waitless_context *context, waitless_status status);

/* Both complain, naming the option, if the value is not allowed. `choices` ends with NULL. */
bool parse_number(const char *option, const char *value, uint64_t least, uint64_t most,
                  uint64_t *number);
bool parse_choice(const char *option, const char *value, const char *const *choices, int *index);

/* Fills `call` from a subcommand's arguments. Returns false if there is nothing to run, with the
 * exit status in `status`: after --help, or a complaint. */
bool parse_arguments(const command *subcommand, int count, char **arguments, invocation *call,
                     int *status);

#endif

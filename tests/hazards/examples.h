/* For each hazard rule, pairs of instructions that break it, and what is just enough. */
#ifndef TESTS_HAZARDS_EXAMPLES_H
#define TESTS_HAZARDS_EXAMPLES_H

#include <stdbool.h>
#include <stddef.h>

/* Between producer and consumer there must be `states` wait states, or `valus` VALUs, or `enough`
 * where `too_little` will not do. */
typedef struct hazard_example {
    const char *rule, *target;
    const char *producer; /* its last line; any before that prepare the ground */
    const char *consumer;
    unsigned states, valus;
    const char *too_little, *enough;
    bool warns;  /* it is a warning that is always shown */
    bool strict; /* it is a warning under --strict */
} hazard_example;

extern const hazard_example hazard_examples[];
extern const size_t hazard_example_count;

#endif

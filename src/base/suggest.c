#include "base/suggest.h"

#include <ctype.h>

enum {
    LONGEST_NAME = 63
};

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(wls_text a, wls_text b)
{
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int differ = tolower((uint8_t)a.data[i - 1]) != tolower((uint8_t)b.data[j - 1]);
            int best = WLS_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = WLS_MIN(best, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = WLS_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.size][b.size];
}

void wls_offer_name(wls_suggestion *suggestion, const char *name)
{
    wls_text known = wls_text_of(name);
    if (known.size > LONGEST_NAME || suggestion->typed.size > LONGEST_NAME)
        return;
    size_t distance = edit_distance(suggestion->typed, known);
    size_t allowed = WLS_MIN(1 + known.size / 5, 3);
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

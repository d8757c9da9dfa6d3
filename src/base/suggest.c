#include "base/suggest.h"

#include <ctype.h>

enum {
    LONGEST_NAME = 63
};

static bool differ(char a, char b)
{
    return a != b && tolower((uint8_t)a) != tolower((uint8_t)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. Stops early, with
 * some larger number, once the distance must be over `most`. */
static size_t edit_distance(wls_text a, wls_text b, size_t most)
{
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t j = 0; j <= b.size; j++)
        cost[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= a.size; i++) {
        size_t least = cost[i][0] = (uint8_t)i;
        for (size_t j = 1; j <= b.size; j++) {
            int best = WLS_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = WLS_MIN(best, cost[i - 1][j - 1] + differ(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = WLS_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
            least = WLS_MIN(least, (size_t)best);
        }
        if (least > most)
            return least;
    }
    return cost[a.size][b.size];
}

static bool have_same_letters(wls_text a, wls_text b)
{
    int surplus[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < a.size; i++)
        surplus[(uint8_t)a.data[i]]++;
    for (size_t i = 0; i < b.size; i++)
        if (surplus[(uint8_t)b.data[i]]-- == 0)
            return false;
    return a.size == b.size;
}

void wls_offer_name(wls_suggestion *suggestion, const char *name)
{
    wls_text typed = suggestion->typed, known = wls_text_of(name);
    size_t allowed = WLS_MIN(1 + known.size / 5, 3);
    size_t longer = WLS_MAX(known.size, typed.size), shorter = WLS_MIN(known.size, typed.size);
    if (longer > LONGEST_NAME || longer - shorter > allowed)
        return;
    size_t distance = edit_distance(typed, known, allowed);
    if (distance > allowed)
        return;
    /* Of names that are equally near, a swap is the likeliest slip: gfx924 is gfx942, not gfx904.
     */
    if (!suggestion->best || distance < suggestion->distance ||
        (distance == suggestion->distance && have_same_letters(typed, known))) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

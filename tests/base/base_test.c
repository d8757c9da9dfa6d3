#include "base/file.h"
#include "base/map.h"
#include "base/printable.h"
#include "support/unit.h"

static void count_release(void *count)
{
    ++*(int *)count;
}

TEST(a_restore_releases_only_what_came_after_the_mark)
{
    wls_arena arena = {0};
    int early = 0, late = 0;
    wls_arena_defer(&arena, count_release, &early);
    wls_arena_mark mark = wls_arena_save(&arena);
    wls_arena_defer(&arena, count_release, &late);
    wls_allocate(&arena, 1 << 20, 1);
    size_t reserved = arena.reserved;
    wls_arena_restore(&arena, mark);
    assert_true(early == 0 && late == 1);
    wls_allocate(&arena, 1 << 20, 1);
    assert_int_equal(arena.reserved, reserved);
    wls_arena_free(&arena);
    assert_true(early == 1 && late == 1);
}

static wls_status ask_too_much(void *arena)
{
    wls_allocate(arena, SIZE_MAX / 2, 4);
    return WLS_OK;
}

TEST(a_size_that_overflows_is_out_of_memory)
{
    wls_arena arena = {0};
    wls_error error;
    assert_int_equal(wls_protect(ask_too_much, &arena, &error), WLS_ERR_NO_MEMORY);
}

TEST(a_map_keeps_every_key_as_it_grows)
{
    wls_arena arena = {0};
    wls_map map = {0};
    for (uint32_t i = 0; i < 5000; i++)
        *wls_map_at(&arena, &map, wls_text_of(wls_format(&arena, "label_%u", i))) = i;
    for (uint32_t i = 0; i < 6000; i++)
        assert_int_equal(wls_map_get(&map, wls_text_of(wls_format(&arena, "label_%u", i))),
                         i < 5000 ? i : WLS_NONE);
    wls_arena_free(&arena);
}

TEST(printable_text_keeps_characters_and_escapes_the_rest)
{
    static const char *const pairs[][2] = {
        {"a\tb é 矩 😀", "a b é 矩 😀"},     {"\033[2J\n", "\\x1b[2J\\x0a"},
        {"\xc2\x9b", "\\xc2\\x9b"},          {"\xc0\xaf", "\\xc0\\xaf"},
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"}, {"\xe7\x9f", "\\xe7\\x9f"},
    };
    wls_arena arena = {0};
    for (size_t i = 0; i < WLS_COUNT_OF(pairs); i++)
        assert_string_equal(wls_printable(&arena, wls_text_of(pairs[i][0])), pairs[i][1]);
    char cut[5];
    wls_copy_printable(cut, sizeof cut, wls_text_of("ab矩"));
    assert_string_equal(cut, "ab");
    wls_arena_free(&arena);
}

TEST(an_endless_file_is_refused_at_the_limit)
{
    wls_arena arena = {0};
    wls_text text;
    wls_error error;
    assert_int_equal(wls_read_file(&arena, "/dev/zero", 1 << 20, &text, &error), WLS_ERR_LIMIT);
    assert_contains(error.message, "1 MiB");
    wls_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restore_releases_only_what_came_after_the_mark),
        cmocka_unit_test(a_size_that_overflows_is_out_of_memory),
        cmocka_unit_test(a_map_keeps_every_key_as_it_grows),
        cmocka_unit_test(printable_text_keeps_characters_and_escapes_the_rest),
        cmocka_unit_test(an_endless_file_is_refused_at_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

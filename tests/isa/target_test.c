#include "isa/target.h"
#include "support/unit.h"

static wls_arena arena;

/* The target's own name, or the error. */
static const char *reread(const char *text)
{
    wls_target target;
    wls_error error;
    if (wls_parse_target(wls_text_of(text), &target, &error) != WLS_OK)
        return wls_format(&arena, "%s", error.message);
    return wls_target_name(&arena, &target);
}

TEST(names_are_read_as_tools_write_them)
{
    assert_string_equal(reread("GFX90A:xnack-:sramecc+"), "gfx90a:sramecc+:xnack-");
    assert_string_equal(reread("amdgcn-amd-amdhsa--gfx9-4-generic:xnack+"),
                        "gfx9-4-generic:xnack+");
    assert_string_equal(reread("hipv4-amdgcn-amd-amdhsa--gfx1100"), "gfx1100");
    assert_string_equal(reread("amdgcn-amd-amdhsa--gfx906+xnack+sram-ecc"),
                        "gfx906:sramecc+:xnack+");
    assert_string_equal(reread("amdgcn-amd-amdhsa--fiji"), "gfx803");
    assert_string_equal(reread("amdgcn-amd-amdhsa--gfx1250-strict"), "gfx1250-strict");
    assert_string_equal(reread("amdgpu9.42-amd-amdhsa--gfx942:xnack-"), "gfx942:xnack-");
}

TEST(other_names_are_refused)
{
    assert_contains(reread("gfx700"), "unsupported target `gfx700`; supported are");
    assert_contains(reread("gxf942"), "did you mean `gfx942`?");
    assert_contains(reread("gfx1310"), "`gfx1310`, which is newer than this release");
    assert_contains(reread("gfx1203"), "unsupported target `gfx1203`; supported are");
    assert_contains(reread("gfx942:xnack"), "needs a + or a -");
    assert_contains(reread("gfx942:fast+"), "unknown target feature `fast`");
    assert_contains(reread(""), "unsupported target");
}

TEST(settings_that_clang_rejects_are_refused)
{
    assert_contains(reread("gfx1100:xnack+"), "gfx1100 has no xnack setting");
    assert_contains(reread("gfx1030:xnack-"), "gfx1030 has no xnack setting");
    assert_contains(reread("gfx1250:xnack-"), "gfx1250 has no xnack setting");
    assert_contains(reread("gfx1251:sramecc+"), "gfx1251 has no sramecc setting");
    assert_contains(reread("gfx900:sramecc-"), "gfx900 has no sramecc setting");
    assert_contains(reread("gfx942:xnack+:xnack-"), "sets xnack twice");
}

TEST(each_processor_has_its_own_elf_machine)
{
    const wls_processor *processor;
    wls_target target;
    wls_error error;
    for (size_t i = 0; (processor = wls_processor_at(i)); i++) {
        assert_int_equal(wls_target_from_elf(processor->elf_machine, &target, &error), WLS_OK);
        assert_ptr_equal(target.processor, processor);
    }
    assert_int_equal(wls_target_from_elf(0x22, &target, &error), WLS_ERR_UNSUPPORTED);
}

static bool runs(const char *name, unsigned wave_size)
{
    wls_target target;
    wls_error error;
    assert_int_equal(wls_parse_target(wls_text_of(name), &target, &error), WLS_OK);
    return wls_set_wave_size(&target, wave_size, &error) == WLS_OK;
}

TEST(wave_sizes_depend_on_the_chip)
{
    assert_true(runs("gfx1201", 32) && runs("gfx1201", 64));
    assert_false(runs("gfx942", 32) || runs("gfx1250", 64) || runs("gfx1030", 16));
}

TEST(families_are_named_by_whole_generations)
{
    assert_string_equal(wls_families_name(&arena, WLS_GFX9 | WLS_GFX1010 | WLS_GFX12),
                        "gfx9, gfx1010, gfx12");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_read_as_tools_write_them),
        cmocka_unit_test(other_names_are_refused),
        cmocka_unit_test(settings_that_clang_rejects_are_refused),
        cmocka_unit_test(each_processor_has_its_own_elf_machine),
        cmocka_unit_test(wave_sizes_depend_on_the_chip),
        cmocka_unit_test(families_are_named_by_whole_generations),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    wls_arena_free(&arena);
    return failures;
}

# Tests are found by name, so adding one needs no edit here:
#   tests/FOLDER/NAME_test.c    a cmocka program, linked with every other C file under tests/
#   tests/FOLDER/NAME_test.py   a unittest script, which finds the command in $WAITLESS
#   bench/NAME.c                a benchmark program, built as bench_NAME
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB test_sources CONFIGURE_DEPENDS tests/*/*_test.c)
file(GLOB support_sources CONFIGURE_DEPENDS tests/*/*.c)
list(FILTER support_sources EXCLUDE REGEX "_(test|fuzzer)\\.c$")
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC src tests)
target_compile_options(test_support PUBLIC -Wall -Wextra)
target_link_libraries(test_support PUBLIC waitless_internal PkgConfig::CMOCKA)

function(register_test name)
    add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set(environment WAITLESS=${PROJECT_BINARY_DIR}/waitless WAITLESS_BUILD=${PROJECT_BINARY_DIR}
                    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_BINARY_DIR}/python
                    PYTHONDONTWRITEBYTECODE=1)
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
endfunction()

function(test_name source result)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    get_filename_component(name ${source} NAME_WE)
    set(${result} ${folder}_${name} PARENT_SCOPE)
endfunction()

foreach(source ${test_sources})
    test_name(${source} name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
    register_test(${name} ${name})
endforeach()

# This test makes the library's allocations fail.
target_link_options(api_allocation_test PRIVATE LINKER:--wrap=malloc,--wrap=calloc)

# The example is built as a user's program is: against the shared library, with no other header.
add_executable(jit_client examples/jit_client.c)
target_compile_options(jit_client PRIVATE ${source_warnings})
target_link_libraries(jit_client PRIVATE waitless_shared)

file(GLOB test_scripts CONFIGURE_DEPENDS tests/*/*_test.py)
if(WAITLESS_SANITIZE) # Python cannot load a library that was built so
    list(FILTER test_scripts EXCLUDE REGEX "/tests/python/[^/]*$")
endif()
foreach(script ${test_scripts})
    test_name(${script} name)
    register_test(${name} python3 ${script})
endforeach()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.c)
foreach(source ${bench_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(bench_${name} ${source})
    target_compile_options(bench_${name} PRIVATE ${source_warnings})
    target_link_libraries(bench_${name} PRIVATE test_support)
endforeach()

# Each tests/fuzz/NAME_fuzzer.c is a libFuzzer target. Without WAITLESS_FUZZ they are only
# compiled, so that they keep up with the code and the linter sees them.
file(GLOB fuzzer_sources CONFIGURE_DEPENDS tests/fuzz/*_fuzzer.c)
if(NOT WAITLESS_FUZZ)
    add_library(fuzzer_objects OBJECT ${fuzzer_sources})
    target_link_libraries(fuzzer_objects PRIVATE test_support)
    return()
endif()

add_custom_target(fuzzers)
foreach(source ${fuzzer_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source} tests/fuzz/exercise.c)
    target_include_directories(${name} PRIVATE src tests)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${name} PRIVATE waitless_internal)
    add_dependencies(fuzzers ${name})
endforeach()

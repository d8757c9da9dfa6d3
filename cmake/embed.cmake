# Turns files into `const char SYMBOL[]`, ended by a NUL, and `const size_t SYMBOL_size`.
# Included, it sets up the build rules; run as a script, it converts one list of files.
if(CMAKE_SCRIPT_MODE_FILE)
    foreach(input ${INPUT})
        if(input MATCHES "[.]js$")
            file(READ ${input} text)
            string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
            string(HEX "${text}" part)
        else()
            file(READ ${input} part HEX)
        endif()
        string(APPEND bytes "${part}")
    endforeach()
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    file(WRITE ${OUTPUT} "#include <stddef.h>\nconst char ${SYMBOL}[] = {${bytes}0};\n"
                         "const size_t ${SYMBOL}_size = sizeof ${SYMBOL} - 1;\n")
    return()
endif()

set(embedded_sources)
function(embed symbol input)
    set(output ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
    add_custom_command(
        OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} "-DINPUT=${input}" -DOUTPUT=${output} -DSYMBOL=${symbol}
                -P ${CMAKE_CURRENT_LIST_FILE}
        DEPENDS ${input} ${CMAKE_CURRENT_LIST_FILE}
        VERBATIM)
    set(embedded_sources ${embedded_sources} ${output} PARENT_SCOPE)
endfunction()

# The page's script is written as modules, and joined because a page in one file cannot import.
# So their top-level names must differ, and only main.js may use another module as it loads.
set(web ${PROJECT_SOURCE_DIR}/src/report/page/web)
file(GLOB styles CONFIGURE_DEPENDS ${web}/*.css)
file(GLOB modules CONFIGURE_DEPENDS ${web}/*.js)
list(REMOVE_ITEM modules ${web}/main.js)
embed(wls_embedded_page_html ${web}/page.html)
embed(wls_embedded_page_css "${styles}")
embed(wls_embedded_page_js "${modules};${web}/main.js")

# The program that holds LLVM's disassembler. Sanitizers would not fit its limit on memory.
add_executable(disassembler_server src/input/llvm/server/main.c)
target_include_directories(disassembler_server PRIVATE src)
target_compile_options(disassembler_server PRIVATE ${source_warnings} -fno-sanitize=all)
target_link_options(disassembler_server PRIVATE -s -fno-sanitize=all)
target_link_libraries(disassembler_server PRIVATE ${CMAKE_DL_LIBS})
embed(wls_embedded_server $<TARGET_FILE:disassembler_server>)

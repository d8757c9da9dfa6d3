# Turns each src/*/embedded/NAME.EXT into `const char wls_embedded_NAME_EXT[]`, ended by a NUL.
# Included, it sets up the build rules; run as a script, it converts one file.
if(CMAKE_SCRIPT_MODE_FILE)
    file(READ ${INPUT} bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {${bytes}0};\n")
    return()
endif()

file(GLOB embedded_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*/embedded/*)
set(embedded_sources)
foreach(input ${embedded_files})
    get_filename_component(name ${input} NAME)
    string(MAKE_C_IDENTIFIER wls_embedded_${name} symbol)
    set(output ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
    add_custom_command(
        OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -DSYMBOL=${symbol}
                -P ${CMAKE_CURRENT_LIST_FILE}
        DEPENDS ${input} ${CMAKE_CURRENT_LIST_FILE}
        VERBATIM)
    list(APPEND embedded_sources ${output})
endforeach()

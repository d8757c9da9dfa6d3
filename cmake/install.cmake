# The libraries that users link, and everything that is installed or packaged.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(waitless_shared SHARED $<TARGET_OBJECTS:waitless_objects>)
target_link_libraries(waitless_shared PRIVATE ${system_libraries})
set_target_properties(waitless_shared PROPERTIES
    EXPORT_NAME waitless VERSION ${PROJECT_VERSION} SOVERSION 0)

# Visibility means nothing in an archive. So the objects are first joined into one, in which every
# hidden symbol can be made local, and our wls_ names cannot clash with a user's.
set(joined_object ${PROJECT_BINARY_DIR}/waitless.o)
add_custom_command(
    OUTPUT ${joined_object}
    COMMAND ${CMAKE_LINKER} -r -o ${joined_object} $<TARGET_OBJECTS:waitless_objects>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${joined_object}
    DEPENDS waitless_objects $<TARGET_OBJECTS:waitless_objects>
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(waitless_static STATIC ${joined_object})
target_link_libraries(waitless_static INTERFACE ${DEPENDENCIES_LDFLAGS} pthread ${CMAKE_DL_LIBS} m)
set_target_properties(waitless_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

foreach(library waitless_shared waitless_static)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME waitless)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

# The command prints its own man page and completion, from the tables that parse its options.
set(man_page ${PROJECT_BINARY_DIR}/waitless.1)
set(completion ${PROJECT_BINARY_DIR}/waitless.bash)
add_custom_command(
    OUTPUT ${man_page} ${completion}
    COMMAND waitless --man-page > ${man_page}
    COMMAND waitless --bash-completion > ${completion}
    DEPENDS waitless
    VERBATIM)
add_custom_target(command_documents ALL DEPENDS ${man_page} ${completion})

# Paths in waitless.pc are relative to it, since the prefix is known only when installing.
file(RELATIVE_PATH headers_from_pc
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/waitless.pc.in waitless.pc @ONLY)
write_basic_package_version_file(waitless-config-version.cmake COMPATIBILITY AnyNewerVersion)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/waitless)
install(TARGETS waitless)
install(TARGETS waitless_shared waitless_static EXPORT waitless)
install(EXPORT waitless FILE waitless-config.cmake NAMESPACE waitless::
        DESTINATION ${package_directory})
install(FILES ${PROJECT_BINARY_DIR}/waitless-config-version.cmake DESTINATION ${package_directory})
install(FILES ${PROJECT_BINARY_DIR}/waitless.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY include/waitless TYPE INCLUDE)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completion} RENAME waitless
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The waitless maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-22 | llvm-21 | llvm-20 | llvm-19, lld-22 | lld-21 | lld-20 | lld-19")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME waitless-${PROJECT_VERSION})
set(CPACK_VERBATIM_VARIABLES ON)
string(REGEX REPLACE "[][.+*?^$()|]" "\\\\\\0" source_pattern ${PROJECT_SOURCE_DIR})
set(CPACK_SOURCE_IGNORE_FILES
    "^${source_pattern}/(\\.git|build|build-[^/]*)/" "/(__pycache__|\\.mypy_cache|node_modules)/")
include(CPack)

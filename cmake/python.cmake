# BUILD/python/waitless is the whole Python package: its sources, and the library that they load.
file(GLOB python_sources CONFIGURE_DEPENDS python/waitless/*.py python/waitless/py.typed)
set(python_package ${PROJECT_BINARY_DIR}/python/waitless)
add_custom_command(
    OUTPUT ${python_package}/libwaitless.so
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${python_package}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${python_package}
    COMMAND ${CMAKE_COMMAND} -E copy ${python_sources} ${python_package}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:waitless_shared> ${python_package}/libwaitless.so
    DEPENDS waitless_shared ${python_sources}
    VERBATIM)
add_custom_target(python_package ALL DEPENDS ${python_package}/libwaitless.so)

cmake_minimum_required(VERSION 3.20)
project(waitless VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Checks, repairs and times the waits and hazards of AMD GPU machine code")

option(WAITLESS_TESTS "Build the tests, examples and benchmark programs" OFF)
option(WAITLESS_WERROR "Treat compiler warnings in the source as errors" OFF)
set(WAITLESS_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)

set(source_warnings -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
if(WAITLESS_WERROR)
    list(APPEND source_warnings -Werror)
endif()
if(WAITLESS_SANITIZE)
    add_compile_options(-fsanitize=${WAITLESS_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${WAITLESS_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DEPENDENCIES REQUIRED IMPORTED_TARGET libelf libdw libzstd zlib jansson)
set(system_libraries PkgConfig::DEPENDENCIES Threads::Threads ${CMAKE_DL_LIBS} m)

include(cmake/embed.cmake)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(waitless_objects OBJECT ${library_sources} ${embedded_sources})
target_include_directories(waitless_objects PUBLIC include src)
target_compile_definitions(waitless_objects PRIVATE WLS_VERSION="${PROJECT_VERSION}")
target_compile_options(waitless_objects PRIVATE ${source_warnings})
target_link_libraries(waitless_objects PUBLIC ${system_libraries})

# The command and the tests link this; unlike the installed libraries it keeps wls_ names visible.
add_library(waitless_internal STATIC $<TARGET_OBJECTS:waitless_objects>)
target_include_directories(waitless_internal PUBLIC include)
target_link_libraries(waitless_internal PUBLIC ${system_libraries})

# src/ is not on the command's include path, so it can use nothing but the public header.
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
if(command_sources)
    add_executable(waitless ${command_sources})
    target_compile_options(waitless PRIVATE ${source_warnings})
    target_link_libraries(waitless PRIVATE waitless_internal)
endif()

if(WAITLESS_TESTS)
    enable_testing()
    include(cmake/tests.cmake)
endif()

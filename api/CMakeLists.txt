# The library and the shell.
file(GLOB api_sources CONFIGURE_DEPENDS *.c adbc/*.c arrow/*.c)
add_library(soliton_api OBJECT ${api_sources})
target_compile_definitions(soliton_api PRIVATE SOLITON_VERSION="${PROJECT_VERSION}")
target_link_libraries(soliton_api PUBLIC ${SOLITON_ENGINE_LAYERS})

add_library(soliton_static STATIC)
add_library(soliton_shared SHARED)
foreach(library soliton_static soliton_shared)
    target_link_libraries(${library} PRIVATE soliton_api ${SOLITON_ENGINE_LAYERS})
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endforeach()

file(GLOB shell_sources CONFIGURE_DEPENDS shell/*.c)
add_executable(soliton_shell ${shell_sources})
target_include_directories(soliton_shell PRIVATE ${PROJECT_SOURCE_DIR})
soliton_find_libraries(shell_libraries edit)
if(NOT SOLITON_SANITIZE)
    soliton_find_libraries(allocator jemalloc)
endif()
target_link_libraries(soliton_shell PRIVATE ${allocator} soliton_api ${SOLITON_ENGINE_LAYERS} ${shell_libraries})

set_target_properties(soliton_static soliton_shared soliton_shell PROPERTIES
    OUTPUT_NAME soliton
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

target_link_options(soliton_shared PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    # Idle workers run the library's code, so dlclose must leave it mapped.
    LINKER:-z,nodelete)

find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(Python_FOUND OR SKBUILD)
    add_subdirectory(python)
endif()

# A wheel holds no symbolic links, and none of the C package.
if(NOT SKBUILD)
    set_target_properties(soliton_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    include(${PROJECT_SOURCE_DIR}/cmake/Package.cmake)
endif()

if(SOLITON_MICROBENCHMARKS)
    add_executable(latency ${PROJECT_SOURCE_DIR}/perf/latency.c)
    target_link_libraries(latency PRIVATE soliton_shared)
    set_target_properties(latency PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

cmake_minimum_required(VERSION 3.25)
project(Soliton VERSION 0.1.0 DESCRIPTION "A vectorized execution kernel for Spark SQL" LANGUAGES C)

option(SOLITON_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SOLITON_MICROBENCHMARKS "Build the microbenchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SOLITON_WERROR "Treat compiler warnings as errors" OFF)
set(SOLITON_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

soliton_layer(core Threads::Threads m)
soliton_layer(kernels soliton_core ${SOLITON_KERNEL_LIBRARIES})
soliton_layer(io soliton_kernels ${SOLITON_IO_LIBRARIES})
soliton_layer(planner soliton_io)
set_property(SOURCE planner/cluster/wire.c PROPERTY COMPILE_DEFINITIONS SOLITON_VERSION="${PROJECT_VERSION}")
soliton_layer(runtime soliton_planner)

# Every layer below the API, with its internal symbols, for the API itself, tests and microbenchmarks.
set(SOLITON_ENGINE_LAYERS soliton_core soliton_kernels soliton_io soliton_planner soliton_runtime)
add_library(soliton_engine STATIC EXCLUDE_FROM_ALL)
target_link_libraries(soliton_engine PUBLIC ${SOLITON_ENGINE_LAYERS})

add_subdirectory(api)
if(SOLITON_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(SOLITON_MICROBENCHMARKS)
    add_subdirectory(perf/micro)
endif()

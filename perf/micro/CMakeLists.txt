enable_language(CXX)
find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_bench.c)
add_executable(microbenchmarks EXCLUDE_FROM_ALL main.c shim.cpp ${sources})
target_link_libraries(microbenchmarks PRIVATE soliton_engine benchmark::benchmark)
set_target_properties(microbenchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

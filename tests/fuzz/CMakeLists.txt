if(NOT SOLITON_SANITIZE MATCHES fuzzer)
    set(unbuilt EXCLUDE_FROM_ALL) # but still known to the linter
endif()
foreach(name sql parquet tables zstd)
    add_executable(fuzz_${name} ${unbuilt} ${name}.c harness.c)
    target_link_libraries(fuzz_${name} PRIVATE soliton_engine)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
endforeach()

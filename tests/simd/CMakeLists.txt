# The vector vocabulary is inline code, so its test is compiled once for each back end.
foreach(target IN LISTS SOLITON_TARGETS)
    string(TOUPPER ${target} upper_target)
    add_library(simd_checks_${target} OBJECT checks.c)
    target_compile_definitions(simd_checks_${target} PRIVATE SOL_TARGET=${target} SOL_TARGET_${upper_target})
    target_compile_options(simd_checks_${target} PRIVATE ${SOLITON_FLAGS_${target}})
    target_include_directories(simd_checks_${target} PRIVATE ${PROJECT_SOURCE_DIR})
    list(APPEND checks simd_checks_${target})
endforeach()

add_executable(simd_test simd_test.c)
target_link_libraries(simd_test PRIVATE ${checks} soliton_core PkgConfig::CMOCKA)
add_test(NAME simd_test COMMAND simd_test)
set_tests_properties(simd_test PROPERTIES LABELS unit)

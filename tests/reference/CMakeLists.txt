add_executable(function_reference functions.c)
target_link_libraries(function_reference PRIVATE soliton_engine)
add_test(NAME function_reference COMMAND function_reference ${PROJECT_SOURCE_DIR}/docs/functions.md)
set_tests_properties(function_reference PROPERTIES LABELS unit)

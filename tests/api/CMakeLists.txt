# Tests of the public C interface. They link the library's objects, so that they can inject faults.
file(GLOB api_tests CONFIGURE_DEPENDS *_test.c)
foreach(source IN LISTS api_tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(api_${name} ${source})
    target_link_libraries(api_${name} PRIVATE soliton_api ${SOLITON_ENGINE_LAYERS} PkgConfig::CMOCKA)
    add_test(NAME api_${name} COMMAND api_${name})
    set_tests_properties(api_${name} PROPERTIES LABELS api)
endforeach()

# This one is not linked to the library at all.
add_executable(api_guest guest.c)
target_include_directories(api_guest PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(api_guest PRIVATE PkgConfig::CMOCKA ${CMAKE_DL_LIBS})
add_dependencies(api_guest soliton_shared)
add_test(NAME api_guest COMMAND api_guest $<TARGET_FILE:soliton_shared>)
# LeakSanitizer misreads the thread-local storage of a library that dlopen loaded.
set_tests_properties(api_guest PROPERTIES LABELS guest ENVIRONMENT ASAN_OPTIONS=intercept_tls_get_addr=0)

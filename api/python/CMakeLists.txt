# The Python package. With PYTHONPATH=<build>/python it can be imported without being installed.
set(package ${PROJECT_BINARY_DIR}/python/soliton)

add_library(soliton_python MODULE capsules.c connection.c cursor.c module.c script.c)
target_compile_definitions(soliton_python PRIVATE Py_LIMITED_API=0x030A0000)
target_include_directories(soliton_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(soliton_python PRIVATE soliton_shared Python::Module)
set_target_properties(soliton_python PROPERTIES
    PREFIX ""
    OUTPUT_NAME _native
    SUFFIX .abi3.so
    LIBRARY_OUTPUT_DIRECTORY ${package}
    INSTALL_RPATH $ORIGIN)

if(SKBUILD)
    install(TARGETS soliton_python soliton_shared soliton_shell LIBRARY DESTINATION soliton
        RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
    install(FILES ../include/soliton.h DESTINATION soliton/include)
    return()
endif()

file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${PROJECT_BINARY_DIR}/libsoliton.so ${package}/libsoliton.so SYMBOLIC)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/soliton soliton/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/soliton/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

# What `cmake --install` and `cpack` make: the libraries, the header, the shell, a CMake package and a pkg-config file.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Soliton)
set_target_properties(soliton_shared PROPERTIES EXPORT_NAME soliton)
add_library(Soliton::soliton ALIAS soliton_shared)

install(TARGETS soliton_shared EXPORT SolitonTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS soliton_static soliton_shell)
install(FILES ${PROJECT_SOURCE_DIR}/api/include/soliton.h TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/api/shell/soliton.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(EXPORT SolitonTargets NAMESPACE Soliton:: DESTINATION ${package_folder})

# Both files find the prefix from their own place, so an installed tree can be moved.
set(static_dependencies ${SOLITON_IO_LIBRARY_NAMES} ${SOLITON_KERNEL_LIBRARY_NAMES} m pthread)
list(JOIN static_dependencies " -l" static_flags)
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(${CMAKE_CURRENT_LIST_DIR}/soliton.pc.in soliton.pc @ONLY)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/SolitonConfig.cmake.in SolitonConfig.cmake
    INSTALL_DESTINATION ${package_folder}
    PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(SolitonConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/soliton.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/SolitonConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/SolitonConfigVersion.cmake
    DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Soliton developers")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION database)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    include(CPack)
endif()

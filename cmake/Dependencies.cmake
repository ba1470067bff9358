find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_path(SIMDE_INCLUDE_DIR simde/simde-common.h REQUIRED)

# Sets `variable` to the paths of the named libraries.
function(soliton_find_libraries variable)
    foreach(name IN LISTS ARGN)
        find_library(SOLITON_LIBRARY_${name} ${name} REQUIRED)
        list(APPEND paths ${SOLITON_LIBRARY_${name}})
    endforeach()
    set(${variable} ${paths} PARENT_SCOPE)
endfunction()

set(SOLITON_KERNEL_LIBRARY_NAMES pcre2-8 utf8proc xxhash nettle deflate)
set(SOLITON_IO_LIBRARY_NAMES uring zstd snappy lz4 brotlidec jansson avro roaring murmurhash)
soliton_find_libraries(SOLITON_KERNEL_LIBRARIES ${SOLITON_KERNEL_LIBRARY_NAMES})
soliton_find_libraries(SOLITON_IO_LIBRARIES ${SOLITON_IO_LIBRARY_NAMES})

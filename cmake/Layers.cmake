set(SOLITON_TARGETS neon scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND SOLITON_TARGETS avx512 avx2)
    # core/isa.c asks the processor for the same features.
    set(SOLITON_FLAGS_avx2 -mavx2 -mfma -mbmi -mbmi2 -mlzcnt -mpopcnt -mf16c)
    set(SOLITON_FLAGS_avx512 ${SOLITON_FLAGS_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512cd
        -mavx512vbmi -mavx512vbmi2 -mprefer-vector-width=512)
endif()

# Makes the target soliton_<folder> from the folder's sources, linked to the remaining arguments.
# A source named *_isa.c is compiled once for each instruction set: see kernels/dispatch.h.
function(soliton_layer folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
    set(kernel_sources ${sources})
    list(FILTER kernel_sources INCLUDE REGEX "_isa\\.c$")
    list(FILTER sources EXCLUDE REGEX "_isa\\.c$")

    foreach(source IN LISTS kernel_sources)
        file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
        foreach(target IN LISTS SOLITON_TARGETS)
            string(TOUPPER ${target} upper_target)
            set(variant ${PROJECT_BINARY_DIR}/${target}/${name})
            file(CONFIGURE OUTPUT ${variant} CONTENT "#include \"${name}\" // NOLINT(bugprone-suspicious-include)\n")
            set_source_files_properties(${variant} PROPERTIES
                COMPILE_DEFINITIONS "SOL_TARGET=${target};SOL_TARGET_${upper_target}"
                COMPILE_OPTIONS "${SOLITON_FLAGS_${target}}")
            list(APPEND sources ${variant})
        endforeach()
    endforeach()

    add_library(soliton_${folder} OBJECT ${sources})
    target_include_directories(soliton_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(soliton_${folder} PUBLIC ${ARGN})
endfunction()

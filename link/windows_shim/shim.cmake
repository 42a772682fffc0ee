# Compiles each C file here for Windows, and writes its object as a C++ initializer for link/windows_shim.cpp. Run as a
# script, it does the second step for the file OBJECT.
if(CMAKE_SCRIPT_MODE_FILE)
    file(READ ${OBJECT} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
    file(WRITE ${OBJECT}.inc "${bytes}\n")
    return()
endif()

find_program(AOTC_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED DOC "Compiles the Windows start-up shim")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
foreach(part compiler_support library module program)
    set(source ${CMAKE_CURRENT_LIST_DIR}/${part}.c)
    set(object ${PROJECT_BINARY_DIR}/generated/${part}.obj)
    add_custom_command(OUTPUT ${object}.inc DEPENDS ${source} ${CMAKE_CURRENT_LIST_DIR}/shim.h
        COMMAND ${AOTC_CLANG} --target=x86_64-pc-windows-msvc -std=c23 -O2 -Wall -Werror -ffreestanding -fno-ident
            -fno-stack-protector -funwind-tables -mno-incremental-linker-compatible -c ${source} -o ${object}
        COMMAND ${CMAKE_COMMAND} -DOBJECT=${object} -P ${CMAKE_CURRENT_LIST_FILE})
    target_sources(aotc_link PRIVATE ${object}.inc)
endforeach()
set_property(SOURCE link/windows_shim.cpp PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)

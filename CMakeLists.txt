cmake_minimum_required(VERSION 3.25)

# aotc is built with Clang 19, which need not be the system's default compiler.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
    find_program(CMAKE_CXX_COMPILER clang++-19 REQUIRED)
endif()

file(STRINGS aotc/version.h version REGEX "kVersion =")
string(REGEX MATCH "[0-9.]+" version "${version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS aotc/version.h)
project(aotc VERSION ${version} LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_package(LibXml2 REQUIRED)

add_library(aotc_base INTERFACE)
target_include_directories(aotc_base INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(aotc_base SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(aotc_base INTERFACE -Wall -Wextra -Werror -Wno-missing-field-initializers)
target_link_directories(aotc_base INTERFACE ${LLVM_LIBRARY_DIRS})
target_link_libraries(aotc_base INTERFACE LLVM)

# One library for each top-level folder, made of every source file in it.
function(aotc_folder folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_library(aotc_${folder} STATIC ${sources})
    target_link_libraries(aotc_${folder} PUBLIC aotc_base ${ARGN})
endfunction()

aotc_folder(frontend)
target_link_libraries(aotc_frontend PRIVATE LibXml2::LibXml2 minizip z)
aotc_folder(opt aotc_frontend)
aotc_folder(backend aotc_opt)
aotc_folder(link lldELF lldCOFF lldCommon z zstd)
include(link/windows_shim/shim.cmake)

file(GLOB command_sources CONFIGURE_DEPENDS aotc/*.cpp)
file(GLOB support_sources CONFIGURE_DEPENDS aotc/*.cs)
add_custom_command(OUTPUT generated/support_assembly.inc DEPENDS ${support_sources} aotc/support_assembly.cmake
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=generated/support_assembly.inc -P ${PROJECT_SOURCE_DIR}/aotc/support_assembly.cmake)
add_executable(aotc ${command_sources} generated/support_assembly.inc)
set_property(SOURCE aotc/support_assembly.cpp PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(aotc PRIVATE mimalloc aotc_backend aotc_link) # glibc's allocator takes an eighth of a build
include(aotc/install/install.cmake)

file(GLOB unit_tests CONFIGURE_DEPENDS testsuite/unit/*.cpp)
add_executable(unit_tests ${unit_tests})
target_link_libraries(unit_tests PRIVATE aotc_backend aotc_link)
set_source_files_properties(testsuite/unit/ir_test.cpp PROPERTIES
    COMPILE_DEFINITIONS IR_TEST_FOLDER="${PROJECT_SOURCE_DIR}/testsuite/ir")

add_executable(fuzz_readers EXCLUDE_FROM_ALL testsuite/readers/fuzz_readers.cpp testsuite/unit/whole_reading.cpp)
target_link_libraries(fuzz_readers PRIVATE aotc_opt -fsanitize=fuzzer)
add_executable(damage_il testsuite/readers/damage_il.cpp)
target_link_libraries(damage_il PRIVATE aotc_opt)

target_precompile_headers(aotc_frontend PRIVATE frontend/precompiled.h)
foreach(target aotc_opt aotc_backend aotc_link aotc unit_tests damage_il)
    target_precompile_headers(${target} REUSE_FROM aotc_frontend)
endforeach()

# Optimizing CLI11 takes four times as long as parsing it, and gains nothing.
file(GLOB option_sources CONFIGURE_DEPENDS aotc/*_command.cpp aotc/*_commands.cpp aotc/option_reader.cpp aotc/main.cpp)
set_source_files_properties(${option_sources} PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

cmake_minimum_required(VERSION 3.25)
project(aotc VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

add_library(aotc_base INTERFACE)
target_include_directories(aotc_base INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(aotc_base SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(aotc_base INTERFACE -Wall -Wextra -Werror -Wno-missing-field-initializers)
target_link_directories(aotc_base INTERFACE ${LLVM_LIBRARY_DIRS})
target_link_libraries(aotc_base INTERFACE LLVM)

# One library for each top-level folder, made of every source file in it.
function(aotc_folder folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    if(sources)
        add_library(aotc_${folder} STATIC ${sources})
        target_link_libraries(aotc_${folder} PUBLIC aotc_base ${ARGN})
    else()
        add_library(aotc_${folder} INTERFACE)
        target_link_libraries(aotc_${folder} INTERFACE aotc_base ${ARGN})
    endif()
endfunction()

aotc_folder(frontend)
aotc_folder(opt aotc_frontend)
aotc_folder(backend aotc_opt)
aotc_folder(link lldELF lldCOFF lldCommon z zstd)

file(GLOB unit_tests CONFIGURE_DEPENDS testsuite/unit/*.cpp)
add_executable(unit_tests ${unit_tests})
target_link_libraries(unit_tests PRIVATE aotc_backend aotc_link)

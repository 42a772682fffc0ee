# What find_package(aotc) reads. The installation is found from this file's own place, so it can be moved.
cmake_policy(VERSION 3.21...3.25)

get_filename_component(_aotc_compiler "${CMAKE_CURRENT_LIST_DIR}/../../../bin/aotc" REALPATH)
if(NOT EXISTS "${_aotc_compiler}")
    set(aotc_FOUND FALSE)
    set(aotc_NOT_FOUND_MESSAGE "${_aotc_compiler} is missing: install aotc again.")
    return()
endif()
if(NOT TARGET aotc::aotc)
    add_executable(aotc::aotc IMPORTED GLOBAL)
    set_target_properties(aotc::aotc PROPERTIES IMPORTED_LOCATION "${_aotc_compiler}")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/dotnet_sdk.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/inputs.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/training.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")

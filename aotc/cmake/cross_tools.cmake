# The part that the toolchain files share. They set _aotc_triple, the compilers to look for, and _aotc_emulator, which is
# used if it is installed. Whatever the user has set already is kept. aotc needs no C compiler,
# so one that is missing is no error here.
find_program(AOTC_CROSS_C_COMPILER NAMES ${_aotc_c_compilers})
find_program(AOTC_CROSS_CXX_COMPILER NAMES ${_aotc_cxx_compilers})
foreach(_aotc_language C CXX)
    if(NOT CMAKE_${_aotc_language}_COMPILER AND AOTC_CROSS_${_aotc_language}_COMPILER)
        set(CMAKE_${_aotc_language}_COMPILER "${AOTC_CROSS_${_aotc_language}_COMPILER}")
    endif()
    if(CMAKE_${_aotc_language}_COMPILER MATCHES "clang[^/]*$")
        set(CMAKE_${_aotc_language}_COMPILER_TARGET ${_aotc_triple})
        foreach(_aotc_kind EXE SHARED MODULE)
            set(CMAKE_${_aotc_kind}_LINKER_FLAGS_INIT "-fuse-ld=lld ${_aotc_link_flags}")
        endforeach()
    endif()
endforeach()

list(POP_FRONT _aotc_emulator _aotc_emulator_name)
find_program(AOTC_EMULATOR ${_aotc_emulator_name})
if(NOT DEFINED CMAKE_CROSSCOMPILING_EMULATOR AND AOTC_EMULATOR)
    set(CMAKE_CROSSCOMPILING_EMULATOR "${AOTC_EMULATOR}" ${_aotc_emulator})
endif()

list(APPEND CMAKE_FIND_ROOT_PATH /usr/${_aotc_triple})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(aotc_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "The folder of aotc's CMake package")

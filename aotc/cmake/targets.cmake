# aotc_add_executable and aotc_add_library; docs/cmake.md is their manual.
#
# They make real executable and library targets, so that install(), add_test(), exports and target properties work as
# they do for C++. A custom command has aotc write the finished file, which is the target's only "object", and the
# target's linker language, AOTC, links by copying it.

set(_aotc_copy "<CMAKE_COMMAND> -E copy <OBJECTS> <TARGET>")
set(CMAKE_AOTC_LINK_EXECUTABLE "${_aotc_copy}" CACHE INTERNAL "")
set(CMAKE_AOTC_CREATE_STATIC_LIBRARY "${_aotc_copy}" CACHE INTERNAL "")
if(WIN32)
    list(APPEND _aotc_copy "<CMAKE_COMMAND> -E copy <OBJECTS>.lib <TARGET_IMPLIB>")
endif()
set(CMAKE_AOTC_CREATE_SHARED_LIBRARY "${_aotc_copy}" CACHE INTERNAL "")
set(CMAKE_SHARED_LIBRARY_SONAME_AOTC_FLAG "--soname=" CACHE INTERNAL "")

function(aotc_add_executable name)
    _aotc_add(${name} exe ${ARGN})
endfunction()

function(aotc_add_library name type)
    if(NOT type MATCHES "^(STATIC|SHARED)$")
        message(FATAL_ERROR "${name}: a library is STATIC or SHARED, not ${type}")
    endif()
    string(TOLOWER ${type} kind)
    _aotc_add(${name} ${kind} ${ARGN})
endfunction()

function(_aotc_add name kind)
    _aotc_read_arguments(${ARGN})
    _aotc_choose_target()
    if(WIN32 AND kind STREQUAL "static" AND "GNU" MATCHES "^(${CMAKE_C_COMPILER_ID}|${CMAKE_CXX_COMPILER_ID})$")
        message(WARNING "${name}: GNU ld cannot link a static library for Windows. Use Clang, as aotc's win-x64.cmake "
            "does, or make the library SHARED.")
    endif()

    # The dot keeps the SDK from taking what it generates here for sources, if the build tree is inside a project.
    get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
    set(suffix "")
    if(is_multi_config)
        set(suffix ".$<CONFIG>")
    endif()
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/.aotc/${name}${suffix}")

    if(arg_ASSEMBLY)
        _aotc_use_assembly()
    elseif(arg_PROJECT)
        _aotc_use_project()
    elseif(kind STREQUAL "exe" OR (runs AND NOT arg_TRAINER))
        _aotc_use_sources(TRUE)
    else()
        _aotc_use_sources(FALSE)
    endif()

    set(training "")
    set(training_files "")
    if(arg_TRAINER)
        _aotc_add_trainer()
    endif()
    _aotc_check_training()
    if(can_train AND arg_TRAINER)
        _aotc_train_with_trainer()
    elseif(can_train)
        _aotc_train_by_itself()
    endif()
    _aotc_add_target(${name} "" "" "${training}")
endfunction()

# Sets `arg_KEYWORD` for each keyword, with paths made absolute; but each TRAIN is a run, whose variable `runs` names.
function(_aotc_read_arguments)
    set(paths SOURCES PROJECT ASSEMBLY REFERENCES PROFILES TRAINER)
    set(runs "")
    set(current "")
    foreach(keyword IN LISTS paths ITEMS OPTIONS)
        set(arg_${keyword} "")
    endforeach()
    foreach(word IN LISTS ARGN)
        if(word STREQUAL "TRAIN")
            list(LENGTH runs count)
            set(current training_run_${count})
            set(${current} "")
            list(APPEND runs ${current})
        elseif(word IN_LIST paths OR word STREQUAL "OPTIONS")
            set(current arg_${word})
        elseif(NOT current)
            message(FATAL_ERROR "${name}: expected SOURCES, PROJECT or ASSEMBLY, not ${word}")
        else()
            if(NOT current MATCHES "^(arg_OPTIONS|training_run_.*)$" AND NOT word MATCHES "^\\$<")
                cmake_path(ABSOLUTE_PATH word NORMALIZE)
            endif()
            list(APPEND ${current} "${word}")
        endif()
    endforeach()

    set(inputs ${arg_PROJECT} ${arg_ASSEMBLY})
    if(arg_SOURCES)
        list(APPEND inputs SOURCES)
    endif()
    list(LENGTH inputs count)
    if(NOT count EQUAL 1)
        message(FATAL_ERROR "${name}: give it exactly one of SOURCES, one PROJECT or one ASSEMBLY")
    elseif(arg_TRAINER AND kind STREQUAL "exe")
        message(FATAL_ERROR "${name}: only a library has a TRAINER; an executable is trained with TRAIN alone")
    elseif(arg_TRAINER AND NOT runs)
        set(runs training_run_0)
        set(training_run_0 "")
    endif()

    list(TRANSFORM paths PREPEND arg_)
    foreach(variable IN LISTS paths runs ITEMS arg_OPTIONS runs)
        set(${variable} "${${variable}}" PARENT_SCOPE)
    endforeach()
endfunction()

# Sets `target` from the toolchain, and `system_libraries`, which a program needs beside a static library.
function(_aotc_choose_target)
    string(TOLOWER "${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR}" system)
    set(system_libraries m pthread dl PARENT_SCOPE)
    if(system MATCHES "^linux (x86_64|amd64|x64)$")
        set(target linux-x64 PARENT_SCOPE)
    elseif(system MATCHES "^linux (aarch64|arm64)$")
        set(target linux-arm64 PARENT_SCOPE)
    elseif(system MATCHES "^windows (x86_64|amd64|x64)?$")
        set(target win-x64 PARENT_SCOPE)
        # The runtime was built by Microsoft's compiler: it takes LLD and the Universal CRT, less the libraries it names.
        set(system_libraries -fuse-ld=lld -Wl,-Xlink=-nodefaultlib ucrt kernel32 ntdll advapi32 bcrypt ole32 PARENT_SCOPE)
    else()
        message(FATAL_ERROR "${name}: aotc does not compile for '${CMAKE_SYSTEM_NAME}' on '${CMAKE_SYSTEM_PROCESSOR}'. "
            "CMAKE_SYSTEM_NAME and CMAKE_SYSTEM_PROCESSOR must be Linux on x86_64 or aarch64, or Windows on x86_64.")
    endif()
endfunction()

# Sets `options`: what follows from the build type, the toolchain and the arguments, but for training.
function(_aotc_compute_options)
    set(options --kind=${kind} --target=${target}
        "$<$<CONFIG:Debug>:-O0>" "$<$<CONFIG:MinSizeRel>:-Os>" "$<$<CONFIG:Debug,RelWithDebInfo>:-g>")
    if(CMAKE_SYSROOT)
        list(APPEND options "--sysroot=${CMAKE_SYSROOT}")
    endif()
    if(CMAKE_CROSSCOMPILING_EMULATOR)
        _aotc_quote(runner ${CMAKE_CROSSCOMPILING_EMULATOR})
        list(APPEND options "--runner=${runner}")
    endif()
    list(TRANSFORM arg_REFERENCES PREPEND -r)
    list(TRANSFORM arg_PROFILES PREPEND --profile=)
    set(options ${options} ${arg_REFERENCES} ${arg_PROFILES} ${arg_OPTIONS} PARENT_SCOPE)
endfunction()

# Adds the target `made`, whose file aotc makes with the words `more`, and in Release with `release_words` too.
function(_aotc_add_target made exclusion more release_words)
    # aotc trains beside its output, and a program may look for files beside itself.
    set(object "${CMAKE_CURRENT_BINARY_DIR}/.${made}${suffix}.o")
    set(own_folder "${CMAKE_CURRENT_BINARY_DIR}/.aotc/${made}${suffix}")
    set(header "${own_folder}/include/${name}.h")
    _aotc_compute_options()
    set(byproducts "")
    set(publish_header "")

    if(kind STREQUAL "exe")
        add_executable(${made} ${exclusion} "${object}")
    else()
        string(TOUPPER ${kind} type)
        add_library(${made} ${type} ${exclusion} "${object}")
        target_include_directories(${made} INTERFACE "$<BUILD_INTERFACE:${own_folder}/include>")
        set_property(TARGET ${made} PROPERTY PUBLIC_HEADER "${header}")
        # A header that is as it was keeps its time, so no C++ is compiled again.
        list(APPEND options "--header=${own_folder}/header.h")
        set(publish_header COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${own_folder}/header.h" "${header}")
        set(byproducts "${header}")
    endif()
    if(kind STREQUAL "static")
        set_property(TARGET ${made} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${system_libraries})
    elseif(kind STREQUAL "shared" AND WIN32)
        list(APPEND options "--soname=$<TARGET_FILE_NAME:${made}>")
    elseif(kind STREQUAL "shared")
        list(APPEND options "--soname=$<TARGET_SONAME_FILE_NAME:${made}>")
    endif()
    # As a property, the words may hold any character; inside $<...> a > would end the expression.
    set_target_properties(${made} PROPERTIES LINKER_LANGUAGE AOTC _AOTC_RELEASE_WORDS "${release_words}")
    list(TRANSFORM training_files REPLACE ".+" "$<$<CONFIG:Release>:\\0>")

    add_custom_command(OUTPUT "${object}" BYPRODUCTS ${byproducts}
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${own_folder}"
        COMMAND aotc::aotc build ${input} -o "${object}" "--depfile=${own_folder}/inputs.d" ${more} ${options}
            "$<$<CONFIG:Release>:$<GENEX_EVAL:$<TARGET_PROPERTY:${made},_AOTC_RELEASE_WORDS>>>"
        ${publish_header}
        DEPENDS "$<TARGET_FILE:aotc::aotc>" ${input_files} ${arg_REFERENCES} ${arg_PROFILES} ${training_files}
        DEPFILE "${own_folder}/inputs.d"
        COMMENT "Compiling ${made} with aotc" COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

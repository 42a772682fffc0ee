# Training, which happens in the Release configuration alone. aotc trains a program, or a library that has a Main, by
# itself. A library with a TRAINER is built twice here: instrumented, for the trainer to link, and then for good.
#
# These functions read the caller's `name`, `kind`, `folder`, `arg_*` and `input`; `runs` holds the names of the
# variables that hold each TRAIN's arguments. They add to `training` and `training_files`, aotc's words and what they
# need.

# Quotes the words for --train or --runner, which split as a shell does. The result is never empty.
function(_aotc_quote result)
    list(TRANSFORM ARGN REPLACE "'" "'\"'\"'")
    list(TRANSFORM ARGN REPLACE ".+" "'\\0'")
    list(JOIN ARGN " " text)
    set(${result} "${text} " PARENT_SCOPE)
endfunction()

# Sets `can_train`. A cross build without an emulator can still be built, untrained.
function(_aotc_check_training)
    string(TOUPPER "${CMAKE_CONFIGURATION_TYPES};${CMAKE_BUILD_TYPE}" configurations)
    set(can_train FALSE PARENT_SCOPE)
    if(NOT runs OR NOT "RELEASE" IN_LIST configurations)
        return()
    elseif(target STREQUAL "linux-x64" OR CMAKE_CROSSCOMPILING_EMULATOR)
        set(can_train TRUE PARENT_SCOPE)
    else()
        message(WARNING "${name} is built without TRAIN, because nothing runs a program for ${target} here. "
            "Set CMAKE_CROSSCOMPILING_EMULATOR, or give it PROFILES from a build for this machine.")
    endif()
endfunction()

function(_aotc_train_by_itself)
    foreach(run IN LISTS runs)
        _aotc_quote(text ${${run}})
        list(APPEND training "--train=${text}")
    endforeach()
    set(training "${training}" PARENT_SCOPE)
endfunction()

function(_aotc_add_trainer)
    _aotc_add_target(${name}_instrumented EXCLUDE_FROM_ALL --instrument "")
    add_executable(${name}_trainer EXCLUDE_FROM_ALL ${arg_TRAINER})
    set_property(TARGET ${name}_trainer APPEND PROPERTY LINK_LIBRARIES ${name}_instrumented)
endfunction()

function(_aotc_train_with_trainer)
    foreach(run IN LISTS runs)
        set(data)
        foreach(argument IN LISTS ${run})
            cmake_path(IS_PREFIX CMAKE_SOURCE_DIR "${argument}" is_source)
            cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${argument}" is_built)
            if(is_source AND NOT is_built AND EXISTS "${argument}" AND NOT IS_DIRECTORY "${argument}")
                list(APPEND data "${argument}")
            endif()
        endforeach()
        # A run that fails must leave no profile for the next build to take as done, and a program adds to its file.
        set(profile "${folder}/${run}.aprof")
        add_custom_command(OUTPUT "${profile}"
            COMMAND "${CMAKE_COMMAND}" -E rm -f "${profile}.new"
            COMMAND "${CMAKE_COMMAND}" -E env "AOTC_PROFILE=${profile}.new"
                ${CMAKE_CROSSCOMPILING_EMULATOR} "$<TARGET_FILE:${name}_trainer>" ${${run}}
            COMMAND "${CMAKE_COMMAND}" -E rename "${profile}.new" "${profile}"
            DEPENDS ${name}_trainer ${name}_instrumented ${data}
            COMMENT "Training ${name}" VERBATIM)
        list(APPEND training "--profile=${profile}")
        list(APPEND training_files "${profile}")
    endforeach()
    set(training "${training}" PARENT_SCOPE)
    set(training_files "${training_files}" PARENT_SCOPE)
endfunction()

# The three kinds of input. Each function here sets `input`, the words that give it to aotc, and `input_files`, which
# must be up to date first. aotc's depfile names the rest: references, and the sources of a project.
#
# They read the caller's `name`, `arg_*` and `folder`, which is for the working files of one target and configuration.

function(_aotc_use_assembly)
    set(input "${arg_ASSEMBLY}" PARENT_SCOPE)
    set(input_files "${arg_ASSEMBLY}" PARENT_SCOPE)
endfunction()

# The C# compiler is run directly, which is several times as quick as MSBuild, with the settings of the SDK's
# template for ahead-of-time programs.
function(_aotc_use_sources needs_main)
    _aotc_find_dotnet_sdk()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${csc}")
    file(GLOB references "${framework}/ref/net10.0/*.dll")
    file(GLOB generators "${framework}/analyzers/dotnet/cs/*.dll")
    list(APPEND references ${arg_REFERENCES})
    list(TRANSFORM references REPLACE ".+" "-reference:\"\\0\"")
    list(TRANSFORM generators REPLACE ".+" "-analyzer:\"\\0\"")
    set(files ${arg_SOURCES} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/implicit_usings.cs")
    list(TRANSFORM files REPLACE ".+" "\"\\0\"" OUTPUT_VARIABLE sources)

    set(assembly "${folder}/${name}.dll")
    set(lines -nologo -deterministic -utf8output -fullpaths -unsafe -nullable:annotations -debug:portable
        "-target:$<IF:$<BOOL:${needs_main}>,exe,library>" "-out:\"${assembly}\""
        "-define:TRACE,NET,NET10_0,NET10_0_OR_GREATER" "$<IF:$<CONFIG:Debug>,-define:DEBUG,-optimize>"
        ${references} ${generators} ${sources})
    foreach(version RANGE 5 9)
        list(APPEND lines -define:NET${version}_0_OR_GREATER)
    endforeach()
    list(JOIN lines "\n" lines)
    file(GENERATE OUTPUT "${folder}/csc.rsp" CONTENT "${lines}\n")
    file(GENERATE OUTPUT "${folder}/${name}.runtimeconfig.json"
        CONTENT [[{"runtimeOptions": {"configProperties": {"System.Globalization.Invariant": true}}}]])

    set(comment "Compiling the C# of ${name}")
    if(needs_main AND NOT kind STREQUAL "exe")
        string(APPEND comment ", which TRAIN runs through its Main")
    endif()
    add_custom_command(OUTPUT "${assembly}" BYPRODUCTS "${folder}/${name}.pdb"
        COMMAND "${dotnet}" "${csc}" -noconfig "@${folder}/csc.rsp"
        DEPENDS ${files} ${arg_REFERENCES} "${folder}/csc.rsp"
        COMMENT "${comment}" VERBATIM)
    set(input "${assembly}" PARENT_SCOPE)
    set(input_files "${assembly}" PARENT_SCOPE)
endfunction()

# The SDK builds into the target's folder, so the source tree stays clean and two build trees do not collide.
function(_aotc_use_project)
    _aotc_list_project_sources("${arg_PROJECT}")
    file(GENERATE OUTPUT "${folder}/sources.txt" CONTENT "${sources}\n")
    # A project's own AotcTrain runs when TRAIN would.
    set(input "${arg_PROJECT}" "--property=ArtifactsPath=${folder}/artifacts"
        "$<$<NOT:$<CONFIG:Release>>:--property=AotcTrain=false>" PARENT_SCOPE)
    set(input_files "${folder}/sources.txt" PARENT_SCOPE)
endfunction()

# A project takes in every source under its folder, and no depfile can name the one that is added tomorrow.
function(_aotc_list_project_sources project)
    if(NOT EXISTS "${project}")
        message(FATAL_ERROR "${name}: there is no PROJECT ${project}")
    endif()
    set(root "${project}")
    if(NOT IS_DIRECTORY "${project}")
        cmake_path(GET project PARENT_PATH root)
    endif()
    file(GLOB sources CONFIGURE_DEPENDS "${root}/*.cs")
    file(GLOB children "${root}/*")
    foreach(child IN LISTS children)
        cmake_path(IS_PREFIX child "${CMAKE_BINARY_DIR}" holds_this_build)
        if(IS_DIRECTORY "${child}" AND NOT holds_this_build AND NOT EXISTS "${child}/CMakeCache.txt"
                AND NOT child MATCHES "/(bin|obj|CMakeFiles|\\.[^/]*)$")
            file(GLOB_RECURSE more CONFIGURE_DEPENDS "${child}/*.cs")
            list(APPEND sources ${more})
        endif()
    endforeach()
    set(sources "${sources}" PARENT_SCOPE)
endfunction()

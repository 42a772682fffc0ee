# Runs during the installation, with `aotc`, `build` and `version` set. It installs what aotc prints about itself, and
# the NuGet package, which holds the installed compiler and MSBuild files.
get_filename_component(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
string(RANDOM token)
set(staging "${prefix}/share/aotc/.staging-${token}")
file(MAKE_DIRECTORY "${staging}/package")

macro(install_printed destination name)
    execute_process(COMMAND "${aotc}" ${ARGN} OUTPUT_FILE "${staging}/${name}" COMMAND_ERROR_IS_FATAL ANY)
    file(INSTALL "${staging}/${name}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${destination}")
endmacro()

install_printed(share/man/man1 aotc.1 manual)
install_printed(share/bash-completion/completions aotc completion bash)
if(CMAKE_INSTALL_PREFIX MATCHES "(^|/_CPack_Packages/.*)/usr$")
    install_printed(share/zsh/vendor-completions _aotc completion zsh)
else()
    install_printed(share/zsh/site-functions _aotc completion zsh)
endif()

file(COPY "${build}/Aotc.nuspec" DESTINATION "${staging}/package")
file(COPY "${prefix}/bin/aotc" DESTINATION "${staging}/package/tools")
file(COPY "${prefix}/share/aotc/msbuild/" DESTINATION "${staging}/package/build")
file(GLOB_RECURSE contents RELATIVE "${staging}/package" "${staging}/package/*")
execute_process(COMMAND "${CMAKE_COMMAND}" -E tar cf ../Aotc.${version}.nupkg --format=zip ${contents}
    WORKING_DIRECTORY "${staging}/package" COMMAND_ERROR_IS_FATAL ANY)
file(INSTALL "${staging}/Aotc.${version}.nupkg" DESTINATION "${CMAKE_INSTALL_PREFIX}/share/aotc/nuget")
file(REMOVE_RECURSE "${staging}")

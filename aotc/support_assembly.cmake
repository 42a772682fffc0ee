# A script: compiles this folder's C# with the .NET 10 SDK, and writes the assembly to OUTPUT as a C++ initializer.
execute_process(COMMAND dotnet --list-sdks OUTPUT_VARIABLE sdks ERROR_QUIET)
if(NOT sdks MATCHES "(^|\n)(10\\.[^ ]*) \\[([^\n]*)\\]")
    message(FATAL_ERROR "Building aotc takes the .NET 10 SDK, with dotnet on PATH. `./dev build` sets that up.")
endif()
set(compiler ${CMAKE_MATCH_3}/${CMAKE_MATCH_2}/Roslyn/bincore/csc.dll)
file(GLOB frameworks ${CMAKE_MATCH_3}/../packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0)
list(POP_BACK frameworks framework)

cmake_path(REPLACE_FILENAME OUTPUT Aotc.Support.dll OUTPUT_VARIABLE assembly)
cmake_path(GET OUTPUT PARENT_PATH folder)
file(GLOB sources ${CMAKE_CURRENT_LIST_DIR}/*.cs)
file(MAKE_DIRECTORY ${folder})
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND dotnet ${compiler} -nologo -noconfig -target:library -optimize+ -unsafe
    -nullable:enable -deterministic -nowarn:CS0649,CS8500 -r:${framework}/System.Runtime.dll
    -r:${framework}/System.Runtime.InteropServices.dll -r:${framework}/System.Threading.dll -out:${assembly} ${sources})
file(READ ${assembly} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
file(WRITE ${OUTPUT} "${bytes}\n")

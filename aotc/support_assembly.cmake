# A script: compiles this folder's C# with the .NET 10 SDK, and writes the assembly to OUTPUT as a C++ initializer.
include(${CMAKE_CURRENT_LIST_DIR}/cmake/dotnet_sdk.cmake)
_aotc_find_dotnet_sdk()
string(APPEND framework /ref/net10.0)

cmake_path(REPLACE_FILENAME OUTPUT Aotc.Support.dll OUTPUT_VARIABLE assembly)
cmake_path(GET OUTPUT PARENT_PATH folder)
file(GLOB sources ${CMAKE_CURRENT_LIST_DIR}/*.cs)
file(MAKE_DIRECTORY ${folder})
set(references Collections Diagnostics.Tracing Memory Runtime Runtime.InteropServices Runtime.Loader Threading)
list(TRANSFORM references PREPEND -r:${framework}/System.)
list(TRANSFORM references APPEND .dll)
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${dotnet} ${csc} -nologo -noconfig -target:library -optimize+ -unsafe
    -nullable:enable -deterministic -nowarn:CS0649,CS8500 ${references} -out:${assembly} ${sources})
file(READ ${assembly} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
file(WRITE ${OUTPUT} "${bytes}\n")

# Builds for linux-arm64 on Debian, with GCC's cross compiler or else with Clang, and trains and tests under QEMU.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(_aotc_triple aarch64-linux-gnu)
set(_aotc_c_compilers ${_aotc_triple}-gcc clang-19 clang)
set(_aotc_cxx_compilers ${_aotc_triple}-g++ clang++-19 clang++)
set(_aotc_emulator qemu-aarch64 -L /usr/${_aotc_triple})
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/aotc/cross_tools.cmake")

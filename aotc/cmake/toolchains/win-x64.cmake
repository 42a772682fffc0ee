# Builds for win-x64 on Debian, and trains and tests under Wine. C and C++ are compiled by Clang, because only LLD links
# aotc's static libraries, against MinGW-w64's libraries (g++-mingw-w64-x86-64-win32).
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(_aotc_triple x86_64-w64-mingw32)
set(_aotc_c_compilers clang-19 clang)
set(_aotc_cxx_compilers clang++-19 clang++)
set(_aotc_link_flags -static) # so that a program needs no DLL of GCC's beside it
set(_aotc_emulator wine)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/aotc/cross_tools.cmake")

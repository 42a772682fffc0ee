# What `cmake --install` and CPack make. Installed files find each other by relative paths, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(summary "Profile-guided ahead-of-time compiler for .NET")
set(description "aotc compiles a .NET 10 program, together with the class library, into a native
executable or library for linux-x64, linux-arm64 or win-x64. It works from the
command line, from CMake and from dotnet publish.")

install(TARGETS aotc DESTINATION bin)

write_basic_package_version_file(aotcConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/aotcConfigVersion.cmake DESTINATION share/cmake/aotc)
install(DIRECTORY aotc/cmake/ DESTINATION share/cmake/aotc PATTERN toolchains EXCLUDE)
install(DIRECTORY aotc/cmake/toolchains DESTINATION share/aotc)
install(DIRECTORY aotc/msbuild DESTINATION share/aotc PATTERN Aotc.Build.targets EXCLUDE)
install(FILES README.md DESTINATION share/doc/aotc)
install(FILES LICENSE DESTINATION share/doc/aotc RENAME copyright)
install(DIRECTORY docs DESTINATION share/doc/aotc)

configure_file(${CMAKE_CURRENT_LIST_DIR}/Aotc.nuspec.in Aotc.nuspec @ONLY)
install(CODE "set(aotc [[$<TARGET_FILE:aotc>]])
    set(build [[${PROJECT_BINARY_DIR}]])
    set(version ${PROJECT_VERSION})
    include([[${CMAKE_CURRENT_LIST_DIR}/generated_files.cmake]])")

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The aotc authors" CACHE STRING "The maintainer of the packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${summary}")
set(CPACK_PACKAGE_DESCRIPTION "${description}")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Every link reads the start-up files of these two. The SDK is not Debian's, and an assembly compiles without it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6-dev, libgcc-12-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "dotnet-sdk-10.0, libicu72")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "cmake, libc6-dev-arm64-cross, libgcc-12-dev-arm64-cross, qemu-user, mingw-w64-x86-64-dev, wine")
include(CPack)

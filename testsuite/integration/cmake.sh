# find_package(aotc), and the targets that it makes.
# shellcheck shell=bash disable=SC2154,SC2016

# write_project LANGUAGES: the rest of CMakeLists.txt is read from standard input.
write_project() {
    printf 'cmake_minimum_required(VERSION 3.21)\nproject(sample %s)\nfind_package(aotc 0.1 REQUIRED)\n' "$1" >CMakeLists.txt
    cat >>CMakeLists.txt
}

# rebuilds "WHAT": builds the folder $tree. WHAT is the C# and C that is compiled, and the targets that aotc makes.
rebuilds() {
    exits 0 cmake --build "$tree"
    same "$(sed -nE 's/.*Compiling the C# of (\w+).*/\1.dll/p; s/.*Compiling (\w+) with aotc.*/\1/p
        s/.*Building C object .*\/(.*)\.o$/\1/p' <<<"$said" | sort | xargs)" "$1"
}

test_cmake_program_example() { follow cmake.md "A program"; }

test_cmake_library_example() {
    follow cmake.md "A C++ program that calls a C# library"
    exits 0 aotc profile show build/.aotc/words/*.aprof --top 1000 && says Words::CountDistinct
    exits 0 ninja -C build -t commands words && says --profile=
    exits 0 ninja -C build && says "no work to do"
    touch sample.txt
    tree=build rebuilds words
    says "Training words"
}

test_slow_cmake_cross_example() {
    example cmake.md "A program" | write_files
    follow cmake.md "Cross builds"
}

rebuilds_exactly() {
    local tree="../build ü tree"
    mkdir -p "sources é/il"
    cd "sources é" || return
    echo 'public class Greeter { public static int Answer() => 42; }' >greeter.cs
    csc "il/Greeter.dll" greeter.cs -target:library
    cp il/Greeter.dll il/Unused.dll
    echo 'System.Console.WriteLine(Greeter.Answer());' >client.cs
    csc il/client.dll client.cs -r:il/Greeter.dll
    echo 'class Sums { [System.Runtime.InteropServices.UnmanagedCallersOnly(EntryPoint = "twice")]
        static int Twice(int n) => 2 * n; }' >"my sums.cs"
    printf '#include <sums.h>\nint main(void) { return twice(21); }\n' >main.c
    write_project C <<'END'
aotc_add_executable(client ASSEMBLY il/client.dll OPTIONS -O0 "@${CMAKE_CURRENT_SOURCE_DIR}/more options.rsp")
aotc_add_library(sums SHARED SOURCES "my sums.cs" OPTIONS -O0)
set_target_properties(sums PROPERTIES OUTPUT_NAME arithmetic SOVERSION 2)
add_executable(host main.c)
target_link_libraries(host PRIVATE sums)
set_target_properties(host PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
enable_testing()
add_test(NAME answers COMMAND client)
install(TARGETS client sums host)
END
    echo --instrument >"more options.rsp"
    exits 0 cmake -B "$tree" -G "$1"
    rebuilds "client main.c sums sums.dll"
    rebuilds ""
    AOTC_PROFILE="$PWD/größe 1.aprof" exits 0 ctest --test-dir "$tree" --verbose && says ": 42"

    touch il/Unused.dll
    rebuilds ""
    touch il/Greeter.dll
    rebuilds client
    echo "--profile '$PWD/größe 1.aprof'" >"more options.rsp"
    rebuilds client
    touch "größe 1.aprof"
    rebuilds client
    sed -i 's/2 \* n/3 * n/' "my sums.cs"
    rebuilds "sums sums.dll"
    rebuilds ""

    exits 0 cmake --install "$tree" --prefix ../dist
    rm -r "$tree"
    prints 42 ../dist/bin/client
    exits 63 ../dist/bin/host
    same "$(cd ../dist && echo include/* lib/*)" "include/sums.h lib/libarithmetic.so lib/libarithmetic.so.2"
}

test_cmake_rebuilds_exactly_with_make() { rebuilds_exactly "Unix Makefiles"; }
test_slow_cmake_rebuilds_exactly_with_ninja() { rebuilds_exactly Ninja; }

test_cmake_build_types() {
    local type expected
    touch app.dll app.aprof
    write_project NONE <<<'aotc_add_executable(app ASSEMBLY app.dll TRAIN PROFILES app.aprof)'
    exits 0 cmake -B multi -G "Ninja Multi-Config" -DCMAKE_CONFIGURATION_TYPES="Debug;Release;RelWithDebInfo;MinSizeRel"
    while read -r type expected; do
        exits 0 cmake -B single -G Ninja -DCMAKE_BUILD_TYPE="$type"
        exits 0 ninja -C single -t commands app && says "--profile=$PWD/app.aprof"
        same "$(grep -oP ' "?\K(-O.|-g|--train)\b' <<<"$said" | xargs)" "$expected"
        exits 0 ninja -C multi -f "build-$type.ninja" -t commands app
        same "$(grep -oP ' "?\K(-O.|-g|--train)\b' <<<"$said" | xargs)" "$expected"
    done <<'END'
Debug -O0 -g
Release --train
RelWithDebInfo -g
MinSizeRel -Os
END
}

test_slow_cmake_multi_config() {
    write_logger app.cs
    write_project NONE <<<'aotc_add_executable(app SOURCES app.cs TRAIN log)'
    exits 0 cmake -B build -G "Ninja Multi-Config"
    exits 0 cmake --build build --config Debug
    [[ ! -e build/log ]] || die "a debug build was trained"
    exits 0 cmake --build build --config Release
    same "$(build/Debug/app) $(build/Release/app) $(wc -l <build/log)" "debug linux-x64 1"
    exits 0 cmake --build build --config Debug && says "no work to do"
}

test_cmake_project() {
    local tree=build
    mkdir library
    echo '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>' >library/library.csproj
    echo 'public class Greeter { public static string Greet() => "greetings"; }' >library/Greeter.cs
    write_csproj '<AotcTrain>never</AotcTrain>' '<ProjectReference Include="library/library.csproj"/><Compile Remove="library/**"/>'
    echo 'System.Console.WriteLine(Greeter.Greet()); return args.Length;' >Program.cs
    write_project NONE <<<'aotc_add_executable(app PROJECT app.csproj)'
    exits 0 cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=MinSizeRel
    rebuilds app
    prints greetings build/app
    same "$(find . -name build -prune -o \( -name bin -o -name obj \) -print)" ""
    touch notes.txt
    rebuilds ""
    exits 0 cat build/.aotc/app/inputs.d && says "$PWD/library/Greeter.cs" "$PWD/library/library.csproj" "$PWD/Program.cs"
    echo 'class Added { oops }' >Added.cs
    exits 1 cmake --build build && says Added.cs "error CS"
}

# trains_for TARGET FILE
trains_for() {
    write_logger app.cs
    write_project NONE <<'END'
aotc_add_executable(app SOURCES app.cs OPTIONS -O0 TRAIN log "a b" "it's" [[$x>*]] größe TRAIN log $<CONFIG>)
enable_testing()
add_test(NAME runs COMMAND app)
END
    exits 0 cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release --toolchain "$prefix/share/aotc/toolchains/$1.cmake"
    exits 0 cmake --build build --target app
    same "$(cat build/log)" $'a b|it\'s|$x>*|größe\nRelease'
    [[ -f build/$2 ]] || die "there is no build/$2"
    exits 0 ctest --test-dir build --verbose && says ": $1"
}

test_cmake_trains_for_arm64() { trains_for linux-arm64 app; }
test_slow_cmake_trains_for_windows() { start_wine && trains_for win-x64 app.exe; }

# calls_library TARGET TYPE: the manual's library, for another target.
calls_library() {
    example cmake.md "A C++ program that calls a C# library" | write_files
    sed -i "s/STATIC/$2/" CMakeLists.txt
    printf '%s\n' 'enable_testing()' 'add_test(NAME runs COMMAND distinct ../sample.txt)' >>CMakeLists.txt
    exits 0 cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release --toolchain "$prefix/share/aotc/toolchains/$1.cmake"
    exits 0 cmake --build build && says "Training words"
    exits 0 ctest --test-dir build --verbose && says "4 distinct words"
}

test_slow_cmake_static_library_for_arm64() { calls_library linux-arm64 STATIC; }
test_slow_cmake_static_library_for_windows() { start_wine && calls_library win-x64 STATIC; }
test_slow_cmake_shared_library_for_windows() { start_wine && calls_library win-x64 SHARED; }

test_cmake_explains_mistakes() {
    local call message
    while IFS='|' read -r call message; do
        write_project NONE <<<"$call"
        exits 1 cmake -B build && says "$message"
    done <<'END'
aotc_add_executable(app)|exactly one of SOURCES
aotc_add_executable(app a.cs)|expected SOURCES
aotc_add_executable(app SOURCES a.cs ASSEMBLY a.dll)|exactly one of SOURCES
aotc_add_executable(app PROJECT absent.csproj)|there is no PROJECT
aotc_add_executable(app SOURCES a.cs TRAINER main.c)|only a library
aotc_add_library(app SOURCES a.cs)|STATIC or SHARED
END
    write_project NONE <<<'aotc_add_executable(app ASSEMBLY a.dll TRAIN)'
    exits 1 cmake -B riscv -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=riscv64 && says "does not compile for"
    exits 0 cmake -B arm -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_BUILD_TYPE=Release
    says CMAKE_CROSSCOMPILING_EMULATOR
}

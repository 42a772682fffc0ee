# The target win-x64. Its programs run under Wine.
# shellcheck shell=bash disable=SC2154

windows_sources=$root/testsuite/cli/windows
mingw=/usr/x86_64-w64-mingw32

# windows_builds INPUT OPTION...: Wine's server may have ended while other cases ran.
windows_builds() {
    start_wine
    builds "$@" --target win-x64
}

# wine_prints TEXT PROGRAM [ARGUMENT...]
wine_prints() {
    exits 0 wine "${@:2}"
    same "${said//$'\r'/}" "$1"
}

# windows_cc SOURCE [OPTION...]: makes native.obj.
windows_cc() { clang-19 --target=x86_64-w64-mingw32 -isystem "$mingw/include" -I. -O1 -c -o native.obj "$@"; }

test_windows_program() {
    windows_builds app.dll -o out.exe
    wine_prints hello out.exe
    exits 7 wine out.exe fail
    LC_ALL=C.UTF-8 wine_prints recording out.exe record log 'a "b"' größe ''
    same "$(<log)" 'a "b"|größe|'
    same "$(llvm-readobj-19 --coff-imports out.exe | sed -n 's/^  Name: //p' | grep -v '^api-ms-win-crt-' | tr '[:upper:]' '[:lower:]' | sort -u | xargs)" \
        "advapi32.dll bcrypt.dll kernel32.dll ntdll.dll ole32.dll"
    windows_builds app.dll -o again.exe -j 1
    cmp out.exe again.exe
}

test_windows_object() {
    windows_builds app.dll -o out.obj --kind object --sysroot .
    llvm-readobj-19 --file-headers --sections --symbols --relocations --unwind out.obj >listing 2>complaints
    same "$(<complaints)" ""
    said=$(grep -E 'Machine:|Name: __managed__Main|Name: \.pdata \(' listing)
    says IMAGE_FILE_MACHINE_AMD64 __managed__Main .pdata
    said=$(grep -oE 'PUSH_NONVOL|ALLOC_SMALL|SET_FPREG' listing | sort -u | xargs)
    same "$said" "ALLOC_SMALL PUSH_NONVOL SET_FPREG"
}

test_windows_import_libraries_are_missing() {
    refuses app.dll -o out --target win-x64 --sysroot .
    says "not a sysroot for win-x64" mingw-w64-x86-64-dev
}

test_windows_member_functions_and_system_dlls() {
    clang-19 --target=x86_64-pc-windows-msvc -fno-rtti -c "$windows_sources/members.cc" -o native.obj
    windows_builds "$(il_of "$windows_sources/members.cs")" -o out.exe --native-library native.obj -O0
    wine_prints $'3,2 6,3 9,4 12,5 805 805\n-1 2 16 not found' out.exe
}

test_windows_unwinds_at_every_instruction() {
    windows_cc "$windows_sources/unwinding.c"
    windows_builds "$(il_of "$windows_sources/unwinding.cs")" -o out.exe --native-library native.obj --verify
    wine_prints "many steps, 0 faults" out.exe
}

test_windows_profiles() {
    copy_program shapes
    mkdir bin
    windows_builds shapes.dll -o bin/counting.exe --instrument
    if grep -qF "$PWD" bin/counting.exe; then die "the program holds a path of the machine that built it"; fi
    local runs=()
    for _ in 1 2 3; do wine bin/counting.exe 1000 2 >/dev/null & runs+=($!); done
    all_succeed "${runs[@]}"
    wine bin/counting.exe 1000 2 exit >/dev/null
    same "$(calls_of Shapes::Measure counting.exe.aprof)" 4,000

    echo precious >größe
    LC_ALL=C.UTF-8 AOTC_PROFILE=größe exits 0 wine bin/counting.exe 1 1
    says "cannot add the profile to größe: it holds something else"
    same "$(<größe)" precious
}

test_windows_training() {
    refuses app.dll -o out --target win-x64 --train ""
    says --runner
    windows_builds app.dll -o out.exe -O0 --train "record log a" --runner wine
    same "$(<log)" a
    wine_prints hello out.exe
}

# links_caller LIBRARY: links library/caller.c as MinGW-w64 would, into caller.exe.
links_caller() {
    windows_cc "$library_sources/caller.c" -D_UCRT
    # In place of libgcc's stack probe, which no frame here is large enough to need.
    echo '.globl ___chkstk_ms; ___chkstk_ms: ret' | clang-19 --target=x86_64-w64-mingw32 -x assembler -c - -o probe.obj
    ld.lld-19 -m i386pep -o caller.exe -Xlink=-nodefaultlib "$mingw/lib/crt2.o" native.obj probe.obj "$1" -L"$mingw/lib" \
        -l{mingw32,mingwex,ucrt,kernel32,ntdll,advapi32,bcrypt,ole32}
}

test_windows_dll() {
    make_exports
    mkdir out
    windows_builds exports.dll -o out/exports.dll --kind shared --instrument
    cd out || return
    same "$(llvm-readobj-19 --coff-exports exports.dll | sed -n 's/^  Name: //p' | xargs)" \
        "churn count_starts doubler fill light middle total weigh"
    links_caller exports.lib
    wine_prints "all is well" caller.exe
    same "$(calls_of Geometry.Exports::Churn exports.dll.aprof)" 8
}

test_windows_static_library() {
    make_exports
    windows_builds exports.dll -o exports.lib --kind static
    links_caller exports.lib
    wine_prints "all is well" caller.exe
}

test_windows_export_clashes_with_the_runtime() {
    exporting clash.dll '@strtoull int Sort() => 0;'
    refuses clash.dll -o out --target win-x64 --kind shared -O0
    says 'cannot export "strtoull"'
}

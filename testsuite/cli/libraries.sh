# Libraries, called from C and C++.
# shellcheck shell=bash disable=SC2154

library_sources=$root/testsuite/cli/library
strict=(-Wall -Wextra -Wpedantic -Werror -I.)

make_exports() { csc exports.dll "$library_sources/exports.cs" -target:library; }

# exporting NAME.dll MEMBERS [TYPES]: in MEMBERS, @name stands for the attribute and modifiers of an export.
exporting() {
    # shellcheck disable=SC2001
    compile "$1" "using System; using System.Runtime.InteropServices; ${3:-}
        unsafe class Library { $(sed 's/@\([^ ]*\)/[UnmanagedCallersOnly(EntryPoint = "\1")] static/g' <<<"$2") }" \
        -target:library
}

visible_names() {
    llvm-readelf-19 --dyn-syms "$1" | awk '$1 ~ /^[0-9]+:/ && $6 != "HIDDEN" && $7 != "UND" { print $8 }' | sort | xargs
}

test_shared_library_from_c_and_cpp() {
    make_exports
    builds exports.dll -o libexports.so --kind shared --verify
    same "$(visible_names libexports.so)" "churn count_starts doubler fill light middle total weigh"
    grep -qF 'middle(Geometry_Point Point, Geometry_Point new_);' exports.h
    local compiler
    for compiler in "clang-19 -std=c11" "clang++-19 -std=c++11 -x c++" "gcc -std=c17" "g++ -std=c++20 -x c++"; do
        $compiler "${strict[@]}" "$library_sources/caller.c" -L. -lexports -o caller
        LD_LIBRARY_PATH=. prints "all is well" ./caller
    done

    # So many that the loader has no room left beside the program's own thread variables.
    local copy
    for copy in {1..12}; do cp libexports.so "copy-$copy.so"; done
    clang-19 "$library_sources/loader.c" -o loader
    DOTNET_GCHeapHardLimit=4000000 prints "all is well" ./loader ./copy-*.so
}

test_static_library_in_programs_and_shared_objects() {
    make_exports
    mkdir include
    builds exports.dll -o libexports.a --kind static --header include/exports.h
    [[ ! -e exports.h ]] || die "the header is in two places"
    clang-19 -c -Iinclude "$library_sources/caller.c"
    local linker
    for linker in bfd lld-19; do
        prints "" clang-19 "-fuse-ld=$linker" caller.o libexports.a -lm -o caller
        prints "all is well" ./caller
        clang-19 "-fuse-ld=$linker" -shared -Wl,-u,churn,-z,defs libexports.a -lm -o libwrapped.so
        same "$(visible_names libwrapped.so)" "churn count_starts doubler fill light middle total weigh"
        clang-19 caller.o ./libwrapped.so -o caller
        prints "all is well" ./caller
    done
}

test_libraries_on_arm64() {
    make_exports
    local cc=(clang-19 --target=aarch64-linux-gnu -fuse-ld=lld-19) run=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
    builds exports.dll -o libexports.so --kind shared --target linux-arm64
    "${cc[@]}" "${strict[@]}" "$library_sources/caller.c" ./libexports.so -o caller
    prints "all is well" "${run[@]}" -E LD_LIBRARY_PATH=. caller

    builds exports.dll -o libexports.a --kind static --target linux-arm64 -Os
    "${cc[@]}" "${strict[@]}" "$library_sources/caller.c" libexports.a -lm -o caller
    prints "all is well" "${run[@]}" caller
    "${cc[@]}" -shared -Wl,-u,churn,-z,defs,-z,nodelete libexports.a -lm -o libwrapped.so
    "${cc[@]}" "$library_sources/loader.c" -o loader
    prints "all is well" "${run[@]}" loader ./libexports.so ./libwrapped.so
}

test_two_static_libraries_and_an_early_call() {
    local shared='struct Span { public int From, To; }'
    exporting one.dll '@length int F(Span span) { GC.Collect(); return new int[span.To - span.From].Length; }' "$shared"
    exporting two.dll '@digits int F(Span span) { GC.Collect(); return span.To.ToString().Length; }' "$shared"
    builds one.dll -o libone.a --kind static -O0
    builds two.dll -o libtwo.a --kind static -O0 -g
    cat >main.cpp <<'END'
#include "one.h"
#include "two.h"
int before_main = length({3, 10});
int main() { return before_main + digits({0, 12345}) + length({0, 30}); }
END
    g++ "${strict[@]}" main.cpp libone.a libtwo.a -o host
    exits 42 ./host
}

test_libraries_write_their_profiles() {
    exporting sums.dll '@digits int Digits(int n) { GC.Collect(); return n.ToString().Length; }'
    printf '#include "sums.h"\nint main(void) { return digits(7) + digits(12345) - 6; }' >main.c
    builds sums.dll -o libsums.a --kind static --instrument
    clang-19 main.c libsums.a -lm -o host
    AOTC_PROFILE=static.aprof ./host
    same "$(calls_of Library::Digits static.aprof)" 2

    builds sums.dll -o libsums.so.1 --kind shared --instrument
    clang-19 main.c libsums.so.1 -o host
    LD_LIBRARY_PATH=. ./host
    same "$(calls_of Library::Digits libsums.so.1.aprof)" 2
    refuses sums.dll -o out --kind static --train a && says sums.dll --instrument
}

test_bad_exports() {
    refuses app.dll -o out --kind shared && says app.dll "exports nothing" EntryPoint
    exporting twice.dll '@same void One() {} @same void Two() {}'
    refuses twice.dll -o out --kind static && says twice.dll Library::One Library::Two '"same"'

    exporting bad.dll '@my-name void A() {} @delete void B() {} @ void C() {} @when void D(DateTimeOffset time) {}
        @wide Int128 E() => 0; @gaps void F(Gaps gaps) {} @fine void G(Gaps* gaps) {}' \
        '[StructLayout(LayoutKind.Explicit)] struct Gaps { [FieldOffset(4)] public float Value; }'
    refuses bad.dll -o out --kind shared
    says bad.dll 'A() as "my-name"' '"delete"' 'C() as ""' "parameter 'time'" "automatic layout" "result: System.Int128" \
        "parameter 'gaps'"
    lacks fine
    [[ ! -e out.h ]] || die "a failed build left a header"

    exporting free.dll '@free void F(void* memory) {}'
    refuses free.dll -o out --kind shared -O0 && says '"free"' "the runtime uses"
    exporting log.dll '@log double F(double x) => Math.Log(x);'
    refuses log.dll -o out --kind static -O0 && says '"log"' "the runtime uses"
}

test_header_replaces_no_other_file() {
    exporting one.dll '@one int F() => 1;'
    echo "int mine;" >out.h
    refuses one.dll -o out --kind shared && says out.h "did not write" --header
    same "$(<out.h)" "int mine;"
    refuses one.dll -o out --kind shared --header one.dll && says one.dll
    refuses one.dll -o out --kind shared --header ./out && says "replace the library"
    refuses one.dll -o out --kind shared --header absent/one.h && says absent/one.h --header
    misuses build app.dll -o out --header app.h && says --kind
}

test_native_libraries_and_strip() {
    echo 'int in_object(void) { return 2; }' | clang-19 -x c -fPIC -c - -o object.o
    echo 'int in_archive(void) { return 10; }' | clang-19 -x c -fPIC -c - -o member.o
    llvm-ar-19 rc archive.a member.o
    mkdir bin
    echo 'int in_shared(void) { return 30; }' | clang-19 -x c -shared - -o bin/libshared.so
    local import='[System.Runtime.InteropServices.DllImport("*")] static extern int'
    local natives=(-O0 --native-library object.o --native-library archive.a)

    compile sum.dll "return in_object() + in_archive() + in_shared();
        $import in_object(); $import in_archive(); $import in_shared();"
    builds sum.dll -o bin/sum "${natives[@]}" --native-library bin/libshared.so --strip
    mv bin moved
    exits 42 moved/sum
    exits 0 llvm-nm-19 moved/sum && says "no symbols"

    exporting part.dll "@part int F() => in_object() + in_archive(); $import in_object(); $import in_archive();"
    builds part.dll -o libpart.a --kind static "${natives[@]}" --strip
    printf '#include "part.h"\nint main(void) { return part(); }' | clang-19 -I. -x c - -x none libpart.a -lm -o host
    exits 12 ./host
    exits 0 llvm-nm-19 libpart.a && lacks Library::F

    refuses part.dll -o out --kind static --native-library moved/libshared.so && says libshared.so "link it into"
    refuses sum.dll -o out --native-library absent.a && says absent.a "No such file"
    misuses build sum.dll -o out --strip -g
}

test_library_is_trained_through_its_main() {
    compile sums.dll 'public static class Sums {
        [System.Runtime.InteropServices.UnmanagedCallersOnly(EntryPoint = "twice")]
        public static int Twice(int n) => 2 * n;
        static void Main(string[] args) => System.IO.File.WriteAllText(args[0], "trained"); }'
    builds sums.dll -o libsums.a --kind static -O0 --train marker
    same "$(cat marker)" trained
    clang-19 -fuse-ld=lld-19 -x c - -x none libsums.a -lm -o host <<<'int twice(int); int main(void) { return twice(21); }'
    exits 42 ./host
}

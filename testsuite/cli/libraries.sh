# Libraries, called from C and C++.
# shellcheck shell=bash disable=SC2154

test_static_library_and_its_profile() {
    compile sums.dll 'public static class Sums {
        [System.Runtime.InteropServices.UnmanagedCallersOnly(EntryPoint = "digits")]
        public static int Digits(int n) { System.GC.Collect(); return n.ToString().Length; } }' -target:library
    echo 'int digits(int); int main(void) { return digits(7) + digits(12345) - 6; }' >main.c
    builds sums.dll -o libsums.a --kind static --instrument
    clang-19 -fuse-ld=lld-19 main.c libsums.a -lm -o host
    AOTC_PROFILE=sums.aprof ./host
    same "$(calls_of Sums::Digits sums.aprof)" 2
    builds sums.dll -o libsums.a --kind static --profile sums.aprof
    clang-19 -fuse-ld=lld-19 main.c libsums.a -lm -o host
    ./host
    refuses sums.dll -o out --kind static --train a && says sums.dll --instrument
    refuses app.dll -o out --kind static && says app.dll "exports nothing"
}

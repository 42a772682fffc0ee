# Each target's C convention, against Clang's.
# shellcheck shell=bash disable=SC2154

# The types of a struct's fields, which leave no padding.
field_lists=(byte "byte byte" "byte byte byte" "int int int" "long long" "long long long long long" float "float float"
    "float float float" "float float float float" "float float float float float" double "double double"
    "double double double double" "float int" "double long" "long float float" "float float double")

write_structs() {
    local index field place c cs
    echo 'typedef signed char byte_t; typedef int int_t; typedef long long long_t; typedef float float_t; typedef double double_t;' >structs.h
    echo 'using System.Runtime.InteropServices;' >structs.cs
    for index in "${!field_lists[@]}"; do
        c='' cs='' place=0
        for field in ${field_lists[index]}; do c+="${field}_t f$place; " cs+="${cs:+, }$field F$((place++))"; done
        echo "typedef struct { $c} S$index; RELAY(S$index)" >>structs.h
        sed "s/\bT\b/S$index/g; s/_T(/_S$index(/g" >>structs.cs <<END
record struct T($cs);
unsafe partial class Convention {
    [DllImport("*")] static extern T relay_T(short a, T b, double c, float d, T e, double f, T g, long h, T i, float j, void* back);
    [UnmanagedCallersOnly] static T Back_T(float a, T b, long c, double d, T e, T f, T g, sbyte h, float i) => Back(a, b, c, d, e, f, g, h, i);
}
END
    done
    echo "unsafe partial class Convention { static void TryAll() {
        $(printf '%s\n' "${!field_lists[@]}" | sed 's/.*/Try<S&>(\&relay_S&, \&Back_S&);/') } }" >>structs.cs
}

# follows_convention TARGET TRIPLE
follows_convention() {
    write_structs
    mkdir bin
    csc bin/convention.dll structs.cs "$root/testsuite/cli/convention.cs"
    clang-19 "--target=$2" -O1 -ffreestanding -I. -c "$root/testsuite/cli/convention.c" -o native.o
    builds bin/convention.dll -o out.exe --target "$1" --native-library native.o --verify
    echo "$((3 * ${#field_lists[@]})) checks, 0 faults here and 0 in C" >expected
    expect_output "$1" expected ./out.exe
}

test_convention_system_v() { follows_convention linux-x64 x86_64-linux-gnu; }
test_convention_aapcs64() { follows_convention linux-arm64 aarch64-linux-gnu; }
test_convention_windows() { follows_convention win-x64 x86_64-pc-windows-msvc; }

# Every method of the vector classes, against the JIT. With FULL=1 all calls are made, and otherwise a seeded share.
# shellcheck shell=bash disable=SC2034,SC2154

portable=(Vector128 'Vector128`1' Vector256 'Vector256`1')
numerics=(Numerics.Vector 'Numerics.Vector`1' Numerics.Vector{2,3,4})
level_2=(X86.{X86Base,Sse,Sse2,Sse3,Ssse3,Sse41,Sse42,Popcnt,Aes,Pclmulqdq})
level_3=(X86.{Avx,Avx2,Fma,Bmi1,Bmi2,Lzcnt})
arm=(Arm.{ArmBase,AdvSimd,Crc32,Rdm,Dp,Aes,Sha1,Sha256})

# agrees_with_jit CPU SETTING CLASS...: the JIT runs with the setting in its environment.
agrees_with_jit() {
    local stride=${stride:-16} target=linux-x64
    [[ ! ${FULL:-} ]] || stride=1
    [[ $1 != arm* ]] || target=linux-arm64
    dotnet "$(il_of "$root/testsuite/cli/vectors/write_cases.cs")" "$stride" "${@:3}" >cases.cs
    mkdir -p bin
    csc bin/cases.dll cases.cs "$root"/testsuite/cli/vectors/{harness,arm_reference}.cs
    env "$2" dotnet bin/cases.dll >expected
    (($(wc -l <expected) > 50)) || die "there are too few cases"
    builds bin/cases.dll -o out --target $target --cpu "$1" --verify
    expect_output $target expected ./out
}

# Without its intrinsics the JIT runs the library's software code, which works on one lane at a time.
test_vectors_against_scalar_code_v2() { agrees_with_jit x86-64-v2 DOTNET_EnableHWIntrinsic=0 "${portable[@]::2}" "${numerics[@]}"; }
test_vectors_against_scalar_code_v3() { agrees_with_jit x86-64-v3 DOTNET_EnableHWIntrinsic=0 "${portable[@]}"; }
test_vectors_against_scalar_code_arm64() {
    stride=24 agrees_with_jit armv8-a DOTNET_EnableHWIntrinsic=0 Vector64 'Vector64`1' "${portable[@]::2}" "${numerics[@]}"
}

# On x64 the JIT runs arm_reference.cs in their place, whatever its setting.
test_vectors_arm_intrinsics() { stride=8 agrees_with_jit armv8-a DOTNET_TieredCompilation=1 "${arm[@]}"; }

test_vectors_of_the_machine_width() { agrees_with_jit x86-64-v3 DOTNET_EnableAVX512=0 "${numerics[@]}"; }
test_vectors_x86_intrinsics_v2() { agrees_with_jit x86-64-v2 DOTNET_EnableAVX=0 "${level_2[@]}"; }
test_vectors_x86_intrinsics_v3() { agrees_with_jit x86-64-v3 DOTNET_EnableAVX512=0 "${level_2[@]}" "${level_3[@]}"; }

test_vectors_keep_their_values() {
    local assembly
    assembly=$(il_of "$root/testsuite/cli/vectors/registers.cs")
    dotnet "$assembly" >expected
    builds "$assembly" -o out --cpu x86-64-v3 --verify
    expect_output linux-x64 expected ./out
    builds "$assembly" -o out --target linux-arm64 --verify
    expect_output linux-arm64 expected ./out
    builds "$assembly" -o out --target linux-arm64 --verify --stress registers
    expect_output linux-arm64 expected ./out
}

test_vectors_supported_by_cpu() {
    compile bin/sets.dll 'using System.Runtime.Intrinsics; using System.Runtime.Intrinsics.X86;
        System.Console.Write($"{System.Numerics.Vector<int>.Count} {Vector128.IsHardwareAccelerated} {Vector256.IsHardwareAccelerated} ");
        System.Console.Write($"{Sse42.X64.IsSupported} {Avx2.IsSupported} {Avx512F.IsSupported} {Aes.IsSupported} ");
        try { System.Console.WriteLine(Bmi2.ParallelBitDeposit((uint)args.Length + 3, 10)); }
        catch (System.PlatformNotSupportedException) { System.Console.WriteLine(X86Base.CpuId(1, 0).Edx >> 26 & 1); }'
    builds bin/sets.dll -o out -O0
    same "$(qemu-x86_64 -cpu Nehalem out 2>/dev/null)" "4 True False True False False False 1"
    same "$(qemu-x86_64 -cpu Westmere out 2>/dev/null)" "4 True False True False False True 1"
    builds bin/sets.dll -o out -O0 --cpu x86-64-v3
    prints "8 True True True True False True 10" ./out
    rejects_cpu qemu-x86_64 Westmere
}

test_vectors_supported_by_arm_cpu() {
    compile bin/sets.dll 'using System.Runtime.Intrinsics; using System.Runtime.Intrinsics.Arm;
        System.Console.Write($"{System.Numerics.Vector<int>.Count} {Vector64.IsHardwareAccelerated} {Vector256.IsHardwareAccelerated} ");
        System.Console.Write($"{AdvSimd.Arm64.IsSupported} {Crc32.Arm64.IsSupported} {Aes.IsSupported} {Sha1.IsSupported} ");
        System.Console.Write($"{Sha256.IsSupported} {Rdm.IsSupported} {Dp.IsSupported} {System.Runtime.Intrinsics.X86.Sse2.IsSupported}");'
    builds bin/sets.dll -o out -O0 --target linux-arm64
    prints "4 True False True True True True True False False False" qemu-aarch64 -cpu cortex-a53 out
    prints "4 True False True True True True True True True False" qemu-aarch64 -cpu neoverse-n1 out
    builds bin/sets.dll -o out -O0 --target linux-arm64 --cpu armv8-a+dotprod
    rejects_cpu qemu-aarch64 cortex-a53
}

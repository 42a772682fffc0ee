# The target linux-arm64. Its programs run under qemu-user.
# shellcheck shell=bash disable=SC2034,SC2154

arm64_builds() { builds "$@" --target linux-arm64; }

# orders METHOD INSTRUCTIONS: in `out`, the method has just these of the instructions that order memory.
orders() {
    same "$1: $(llvm-objdump-19 -d --no-show-raw-insn -j __managedcode out | awk -v name="<$1(" '
        /^[0-9a-f]+ </ { found += inside = index($0, name) } inside && /dmb/ { print $2 ":" $3 }
        inside && $2 ~ /^(lda|stl|swp|cas)/ { print $2 } inside && /AssignRef/ { print $NF }
        END { if (!found) print "no such method" }' | xargs)" "$1: $2"
}

# An emulator on x64 has x64's stronger memory model, so only the instructions can show that arm64's is kept.
test_arm64_memory_model() {
    local assembly
    assembly=$(il_of "$root/testsuite/cli/ordering.cs")
    arm64_builds "$assembly" -o out
    prints "6 0 0 -2 3 7 1" qemu-aarch64 -cpu cortex-a53 out
    orders Ordering::Plain ""
    orders Ordering::Read ldar
    orders Ordering::ReadSigned ldarb
    orders Ordering::Write stlr
    orders Ordering::WriteSigned stlrb
    orders Ordering::ReadFloat dmb:ishld
    orders Ordering::WriteFloat dmb:ish
    orders Ordering::Publish "<RhpAssignRefArm64>"
    orders Ordering::PublishAnywhere "dmb:ish <RhpCheckedAssignRefArm64>"
    orders Ordering::Fences "dmb:ishld dmb:ish dmb:ish"
    orders Ordering::Add "ldaxr stlxr dmb:ish"
    orders Ordering::Swap "ldaxr stlxr dmb:ish"
    orders Ordering::CompareSmall "ldaxrh stlxrh dmb:ish"
    orders Lazy::Get ldar

    arm64_builds "$assembly" -o out --cpu armv8.2-a
    prints "6 0 0 -2 3 7 1" qemu-aarch64 -cpu cortex-a76 out
    orders Ordering::Add ldaddal
    orders Ordering::Swap swpal
    orders Ordering::CompareSmall casalh
    rejects_cpu qemu-aarch64 cortex-a53
}

test_arm64_object() {
    arm64_builds app.dll -o out.o --kind object --sysroot .
    llvm-readobj-19 --file-headers --sections --symbols --relocations --unwind out.o >listing 2>complaints
    same "$(<complaints)" ""
    said=$(grep -oE 'EM_AARCH64|__managed__Main|R_AARCH64_CALL26|return_address_register: 30' listing | sort -u)
    says EM_AARCH64 __managed__Main R_AARCH64_CALL26 "return_address_register: 30"
}

test_arm64_sysroot() {
    refuses app.dll -o out --target linux-arm64 --sysroot .
    says "not a sysroot for linux-arm64" libc6-dev-arm64-cross
    misuses build app.dll -o out --target linux-arm64 --cpu x86-64-v3
    says armv8.2-a

    # The C library's linker script names its files from the root of the tree.
    mkdir -p "the root"/usr/lib
    cp -r /usr/aarch64-linux-gnu "the root"/usr/
    refuses app.dll -o out --target linux-arm64 --sysroot "the root"
    says libgcc-12-dev-arm64-cross
    cp -r /usr/lib/gcc-cross "the root"/usr/lib/
    arm64_builds app.dll -o out -O0 --sysroot "the root"
    prints hello qemu-aarch64 out
    rm "the root"/usr/aarch64-linux-gnu/lib/libc.so.6
    rm out
    refuses app.dll -o out -O0 --target linux-arm64 --sysroot "the root"
    says libc.so.6
}

test_arm64_profiles() {
    local assembly
    assembly=$(il_of "$root/testsuite/cli/shapes.cs")
    refuses "$assembly" -o out --target linux-arm64 --train "10 2"
    says --runner
    refuses "$assembly" -o out --target linux-arm64 --train "10 2" --runner absent-emulator
    says "absent-emulator: the runner is not on PATH"

    arm64_builds "$assembly" -o counting --instrument -O0
    AOTC_PROFILE=arm64.aprof qemu-aarch64 counting 1000 2 >expected
    same "$(calls_of Shapes::Measure arm64.aprof)" 1,000

    builds "$assembly" -o counting --instrument -O0
    AOTC_PROFILE=x64.aprof ./counting 1000 2 >/dev/null
    exits 0 "$aotc" build "$assembly" -o out --target linux-arm64 --profile x64.aprof --dump 'Shapes::Measure*'
    says "after guard"
    qemu-aarch64 out 1000 2 | cmp - expected
}

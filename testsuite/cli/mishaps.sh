# Builds that something stops or races. None may leave a broken output or a stray file, which `run` looks for.
# shellcheck shell=bash disable=SC2154

# A limit on the size of files stands in for a full disk: writes fail in the same way, with another cause.
test_full_disk() {
    local kilobytes few=16
    [[ ${AOTC:-} != */thread/* ]] || few=600 # the thread sanitizer writes a file of 512 KiB as it starts
    echo earlier >earlier
    builds app.dll -o whole.o -O0 --kind object
    # First the object does not fit, and then the executable, which a large native object makes larger.
    printf '.section .rodata.large,"aR"\n.fill 20000000, 1, 1\n' | clang-19 -x assembler -c - -o large.o
    for kilobytes in $few $(($(stat -c %s whole.o) / 1024 + 1)); do
        exits 1 bash -c "trap '' XFSZ && ulimit -f $kilobytes && exec \"\$@\"" - \
            "$aotc" build app.dll -o earlier -O0 --native-library large.o
        says "error: " "File too large"
        same "$(<earlier)" earlier
    done
}

test_two_builds_of_one_output() {
    "$aotc" build app.dll -o out -O0 --train "" --save-profile saved.aprof &
    builds app.dll -o out -O0 --train "" --save-profile saved.aprof
    ends_with 0 $!
    prints hello ./out
    exits 0 "$aotc" profile show saved.aprof --top 1000 && says Probe
}

test_crash_is_reported_as_a_bug() {
    touch app.csproj
    mock_dotnet "echo \$\$ >'$PWD/pid' && exec sleep 60"
    export TSAN_OPTIONS=report_signal_unsafe=0 # the report is known to allocate
    PATH=$PWD/bin:$PATH "$aotc" build app.csproj -o out 2>errors &
    await pid $!
    kill -SEGV $!
    ends_with 3 $!
    exits 0 cat errors && says "internal error: aotc crashed" "a bug in aotc"
    [[ ! -e out ]] || die "a crash left an output"
}

test_interrupt_ends_training_and_tidies_up() {
    echo earlier >earlier
    "$aotc" build app.dll -o earlier -O0 --train "wait pid" &
    await pid $!
    kill -TERM $!
    ends_with 143 $!
    if kill -0 "$(<pid)" 2>/dev/null; then die "the training run outlived the build"; fi
    same "$(<earlier)" earlier
}

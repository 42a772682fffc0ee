# What the scripts here share: a seed's program, and what becomes of each of its tests under the JIT and aotc.
# A mode is as for `choose_options`, and may have `mistrain` in place of `train`, which trains on other input.
# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

fuzz=$root/testsuite/fuzz
classes=${CLASSES:-30}

# Without optimization the JIT is seldom wrong.
jit=(env DOTNET_TieredCompilation=0 DOTNET_JITMinOpts=1 dotnet)

enter_empty() {
    rm -rf "$1"
    mkdir -p "$1"
    cd "$1" || exit
}

# generate SEED: writes program.cs.
generate() {
    local generator
    generator=$(il_of "$fuzz"/generator/*.cs)
    dotnet "$generator" "$1" "$classes" >program.cs
}

# outcomes INPUT COMMAND...: prints each test's name and checksum. After a crash or a hang it goes on with the next class,
# unless GIVES_UP is set.
outcomes() {
    local first=0 status last
    while true; do
        status=0
        { timeout --foreground "${PATIENCE:-120}" "${@:2}" "$1" "$first" || status=$?; } >printed 2>>stderr
        tr -d '\r' <printed
        ((status != 0)) || return 0
        echo " exit status $status"
        last=$(tail -1 printed)
        [[ ! ${GIVES_UP:-} && $last =~ ^T([0-9]+)\.Test[0-9]+$ ]] || return 0
        first=$((BASH_REMATCH[1] + 1))
    done
}

# Compiles program.cs, and sets `assembly`.
compile_program() { assembly=$(il_of program.cs "$fuzz/harness.cs" -debug- -nullable:annotations -keepalive:180); }

# ask_jit INPUT: compiles program.cs, sets `assembly`, and writes the JIT's outcomes to `expected`.
ask_jit() {
    local kept
    compile_program
    kept=${assembly%.dll}.$1.expected
    [[ -f $kept ]] || { outcomes "$1" "${jit[@]}" "$assembly" >expected && cp expected "$kept.$$" && mv "$kept.$$" "$kept"; }
    cp "$kept" expected
}

# ask_aotc INPUT MODE: builds the assembly, and writes its outcomes to `actual`. If the build fails, that has its message.
ask_aotc() {
    local target options training=$1
    [[ $2 != *mistrain* ]] || training=0
    SEED=$1 choose_options "${2/mistrain/train}" "$training"
    echo "$aotc build $assembly -o program.exe ${options[*]@Q}" >build_command
    timeout --foreground --verbose 1200 "$aotc" build "$assembly" -o program.exe "${options[@]}" &>actual || return 1
    outcomes "$1" "$(runner_of "$target")" ./program.exe >actual
}

# Prints the lines of `actual` that the JIT did not print.
differences() { grep -vxFf expected actual || true; }

# compare SEED MODE: fails, and says why, unless aotc agrees with the JIT on every test.
compare() {
    if ask_aotc "$1" "$2" && cmp -s expected actual; then return; fi
    cat build_command
    differences | head -20 | cut -c1-200
    echo "To shrink it: CLASSES=$classes testsuite/fuzz/reduce $1 $2"
    return 1
}

# build_damaged ASSEMBLY SEED MODE: builds all of a copy with damaged IL, and writes the number of its damaged methods to
# `damaged`. Returns aotc's status.
build_damaged() {
    local target options copy=${1##*/}
    cp "$1" .
    "${DAMAGE_IL:-$root/build/bin/damage_il}" "$copy" "$2" >damaged || return 3
    SEED=$2 choose_options "$3"
    options+=(--root-assembly "${copy%.dll}")
    build_program "$copy"
}

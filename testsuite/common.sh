# What `dev`, the test suites and the benchmark share: where things are, the .NET SDK, and a way to run test cases.
# shellcheck shell=bash disable=SC2034

set -euo pipefail
shopt -s inherit_errexit nullglob

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
# Results that follow from content alone are kept outside the checkout, for every clone to use.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/aotc
aotc=$(realpath -m "${AOTC:-$root/build/bin/aotc}")
jobs=${JOBS:-$(nproc)}

pack_version=$(sed -n 's/.*kPackVersion = "\(.*\)";/\1/p' "$root/link/pack.h")
pack_prefix=Microsoft.NETCore.App.Runtime.NativeAOT
pack_package=$pack_prefix.linux-x64
ilasm_package=runtime.linux-x64.Microsoft.NETCore.ILAsm
cross_targets=(linux-arm64 win-x64)
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1

die() {
    printf '%s\n' "$@" >&2
    exit 1
}

digest() { sha256sum | cut -c1-32; }

# The .NET SDK

conda_prefix=$cache/dotnet

use_conda_dotnet() {
    export DOTNET_ROOT=$conda_prefix/lib/dotnet PATH=$conda_prefix/lib/dotnet:$PATH
}

# Prints the newest .NET 10 SDK's folder, or nothing.
sdk_folder() {
    { dotnet --list-sdks 2>/dev/null || true; } | sed -n 's|^\(10\.[^ ]*\) \[\(.*\)\]$|\2/\1|p' | tail -1
}

if [[ -x $conda_prefix/lib/dotnet/dotnet && -z $(sdk_folder) ]]; then use_conda_dotnet; fi

package_folder() { echo "${NUGET_PACKAGES:-$HOME/.nuget/packages}/${1,,}/$pack_version"; }

# restore PACKAGE: puts the package, at the pack's version, in the NuGet cache.
restore() {
    [[ ! -f $(package_folder "$1")/.nupkg.metadata ]] || return 0
    echo "Restoring $1 $pack_version"
    mkdir -p "$cache/restore"
    cat >"$cache/restore/restore.csproj" <<END
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup><PackageDownload Include="$1" Version="[$pack_version]"/></ItemGroup>
</Project>
END
    dotnet restore "$cache/restore/restore.csproj" --verbosity quiet --disable-build-servers
}

# csc OUT.dll ARGUMENT...: compiles C# against the framework, and writes the configuration with which dotnet runs it.
csc() {
    local sdk frameworks references
    sdk=$(sdk_folder)
    [[ $sdk ]] || die "The .NET 10 SDK is missing: run ./dev setup"
    frameworks=("$sdk"/../../packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0)
    references=("${frameworks[-1]}"/*.dll)
    dotnet "$sdk/Roslyn/bincore/csc.dll" -shared -keepalive:30 -nologo -noconfig -optimize+ -unsafe -nullable:enable \
        -langversion:latest -deterministic -debug:portable -warn:0 "${references[@]/#/-r:}" -out:"$1" "${@:2}" >&2
    cat >"${1%.dll}.runtimeconfig.json" <<END
{"runtimeOptions": {
  "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
  "configProperties": {"System.Globalization.Invariant": true, "System.Globalization.PredefinedCulturesOnly": true}
}}
END
}

# il_of FILE.cs [FILE|OPTION...]: prints the path of the program's assembly, which is compiled once for each content.
il_of() {
    local name folder argument
    name=$(basename "$1" .cs)
    folder=$cache/il/$name-$({
        for argument in "$@"; do if [[ $argument == -* ]]; then echo "$argument"; else cat "$argument"; fi; done
        sdk_folder && declare -f csc
    } | digest)
    mkdir -p "$folder"
    (
        flock 9
        [[ -f $folder/complete ]] || { csc "$folder/$name.dll" "$@" 9>&- && [[ -f $folder/$name.dll ]] && touch "$folder/complete"; }
    ) 9>"$folder/lock"
    echo "$folder/$name.dll"
}

# assemble FILE.il: assembles it here, and prints the assembly's path.
assemble() {
    local assembly
    assembly=$PWD/$(basename "$1" .il).dll
    "$(package_folder "$ilasm_package")/runtimes/linux-x64/native/ilasm" -quiet -nologo -exe -include="$(dirname "$1")" -output="$assembly" "$1" >&2
    echo "$assembly"
}

# il_of_project NAME: prints the path of the project's assembly, which is built once for each content of its folder.
il_of_project() {
    local folder source=$root/testsuite/packages/$1
    folder=$cache/projects/$1-$({
        cd "$source" && find . -type f ! -name '*.expected' -exec sha256sum {} + | sort && sdk_folder
    } | digest)
    mkdir -p "$folder"
    (
        flock 9
        [[ ! -f $folder/complete ]] || exit 0
        cp -rT "$source" "$folder/source"
        dotnet build "$folder/source" -c Release -o "$folder/out" --verbosity quiet --disable-build-servers >&2 9>&-
        touch "$folder/complete"
    ) 9>"$folder/lock"
    echo "$folder/out/$1.dll"
}

# Targets

export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu WINEPREFIX=$cache/wine WINEDEBUG=-all

# Wine's first start takes long and talks. Its server would keep the output of the case that started it open.
start_wine() {
    mkdir -p "$WINEPREFIX"
    if wineserver --persistent=120 &>/dev/null 3>&-; then wineboot &>/dev/null 3>&-; fi
}

# wine_suspension: compiles here, and prints the name of, the object that lets the runtime stop threads under Wine.
wine_suspension() {
    clang-19 --target=x86_64-pc-windows-msvc -c "$root/testsuite/wine/suspension.c" -o suspension.obj
    echo suspension.obj
}

# runner_of TARGET: prints the command that starts the target's programs.
runner_of() {
    case $1 in
    linux-arm64) echo qemu-aarch64 ;;
    win-x64) echo wine ;;
    *) echo env ;;
    esac
}

# choose_options MODE[@TARGET] [TRAINING_ARGUMENTS]: sets `target`, and the `options` with which aotc builds in that mode.
# MODE is O0, O2, Os, v3 (the CPU), train, a stress mode whose seed is $SEED, or several of those joined by +.
# All but O0 have --verify, unless UNVERIFIED is set.
choose_options() {
    local mode modes
    IFS=@ read -r mode target <<<"$1"
    IFS=+ read -ra modes <<<"$mode"
    read -ra options <<<"${AOTC_FLAGS:-}"
    options+=(--target "${target:=linux-x64}")
    [[ $mode == O0 || ${UNVERIFIED:-} ]] || options+=(--verify)
    for mode in "${modes[@]}"; do
        case $mode in
        O?) options+=("-$mode") ;;
        v3) options+=(--cpu x86-64-v3) ;;
        train) options+=(--train "${2:-}" --runner "$(runner_of "$target")") ;;
        *) options+=(--stress "$mode:${SEED:-1}") ;;
        esac
    done
    [[ $target != win-x64 ]] || options+=(--native-library "$(wine_suspension)")
}

# build_program ASSEMBLY: builds program.exe with those `options`, and first prints the command, for repeating a failure.
build_program() {
    echo "$aotc build $1 -o program.exe ${options[*]@Q}"
    timeout --foreground --verbose 1200 "$aotc" build "$1" -o program.exe "${options[@]}"
}

# expect_output TARGET FILE PROGRAM [ARGUMENT...]: the program must print the file's text, and exit with status 0.
expect_output() {
    local status=0
    timeout --foreground --verbose 600 "$(runner_of "$1")" "${@:3}" >stdout 2>stderr || status=$?
    if [[ $1 == win-x64 ]]; then sed -i 's/\r$//' stdout; fi
    if ((status == 0)) && cmp -s "$2" stdout; then return; fi
    diff -u --text --label expected --label actual "$2" stdout | head -30 || true
    head -20 stderr
    die "exit status $status"
}

# Suites

# tally PASSED FAILED: ends a suite. `dev test` adds up the lines in the file that TALLY names.
tally() {
    echo "$1 passed, $2 failed" | tee -a "${TALLY:-/dev/null}"
    (($2 == 0))
}

# Runs one case in an empty folder of its own, which is kept if the case fails.
report_case() {
    local folder=$root/build/cases/$suite/${1//[\/:]/-} log status
    rm -rf "$folder"
    mkdir -p "$folder"
    set +e
    log=$(set -e && cd "$folder" && run_case "$1" 2>&1 </dev/null)
    status=$?
    set -e
    if ((status == 0)); then
        rm -rf "$folder"
        echo "ok    $1"
    else
        printf 'FAIL  %s\n%s\n' "$1" "$(printf '%s\nfiles: %s' "$log" "$folder" | sed 's/^/      /')"
    fi
}

# run_suite NAME [REGEX...]: runs, several at a time, the cases that match any REGEX. The calling script defines
# `list_cases`, which prints one name a line, and `run_case NAME`, which fails at its first failing command.
run_suite() {
    local suite=$1 cases results passed
    shift
    if [[ ${1:-} == --case ]]; then
        report_case "$2"
        return
    fi
    cases=$(list_cases | grep -E "$(IFS='|' && echo "$*")") || die "No case of '$suite' matches: $*"
    { results=$(xargs -d '\n' -n 1 -P "$jobs" "$0" --case <<<"$cases" | tee >(cat >&3)) || true; } 3>&1
    passed=$(grep -c '^ok ' <<<"$results" || true)
    tally "$passed" $(($(wc -l <<<"$cases") - passed))
}

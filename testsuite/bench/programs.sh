# The programs that the benchmark measures. Each is named GROUP/NAME.
# shellcheck shell=bash disable=SC2034,SC2154

list_programs() {
    local path
    echo start/hello
    for path in "$root"/testsuite/bench/workloads/*.cs; do echo "workloads/$(basename "$path" .cs)"; done
    for path in "$root"/testsuite/packages/*/*.ref.expected; do echo "packages/$(basename "$path" .ref.expected)"; done
    echo packages/csc
}

# select_program GROUP/NAME: sets `name`, `assembly`, the arguments `training` (one string) and `timed` (an array), and
# the file `expected`, which the file `result` must equal after a timed run. Runs start in the current folder.
select_program() {
    name=${1#*/} training=train timed=(ref) result=stdout
    case $1 in
    start/*) assembly=$(il_of "$root/testsuite/bench/$name.cs") expected= ;;
    workloads/*) assembly=$(il_of "$root/testsuite/bench/$1.cs") expected=$root/testsuite/bench/$1.expected ;;
    packages/csc) select_compiler ;;
    packages/*) assembly=$(il_of_project "$name") expected=$root/testsuite/$1/$name.ref.expected ;;
    esac
}

# The SDK's C# compiler is trained on the core test programs and timed on the workloads, six times over.
# It must write what it does on the JIT.
select_compiler() {
    local original frameworks
    original=$(sdk_folder)/Roslyn/bincore
    frameworks=("$(sdk_folder)"/../../packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0)
    mkdir -p csc-il
    cp "$original"/{csc,Microsoft.CodeAnalysis,Microsoft.CodeAnalysis.CSharp}.dll csc-il/
    cp "$(dirname "$(il_of "$root/testsuite/bench/hello.cs")")/hello.runtimeconfig.json" csc-il/csc.runtimeconfig.json
    printf '%s\n' -nologo -deterministic -optimize+ -unsafe -debug:embedded -warn:0 -parallel- -target:library \
        -out:compiled.dll >options.rsp
    printf -- '-r:"%s"\n' "${frameworks[-1]}"/*.dll >>options.rsp
    join_sources "$root"/testsuite/programs/core/*.cs >training.cs
    join_sources "$root"/testsuite/bench/workloads/*.cs{,,,,,} >timed.cs

    assembly=$PWD/csc-il/csc.dll training="-noconfig @options.rsp training.cs" timed=(-noconfig @options.rsp timed.cs)
    result=compiled.dll expected=$PWD/expected.dll
    dotnet "$original/csc.dll" "${timed[@]}"
    mv "$result" "$expected"
}

# Each program gets a namespace, as their types have the same names.
join_sources() {
    awk 'FNR == 1 { print (NR > 1 ? "}" : ""), "namespace Program" ++count " {" } { print } END { print "}" }' "$@"
}

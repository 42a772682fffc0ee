# Debug information, as the real gdb and perf read it.
# shellcheck shell=bash disable=SC2154,SC2016

tour=$root/testsuite/cli/debug/tour.cs

# at NAME: the file and line of tour.cs that has the comment @NAME.
at() { echo "tour.cs:$(grep -n "// @$1\$" "$tour" | cut -d: -f1)"; }

# debugs PROGRAM COMMAND...: leaves in `said` what gdb printed, with "…" for each address and without folders.
debugs() {
    local command commands=()
    for command in "${@:2}"; do commands+=(-ex "$command"); done
    exits 0 "${debugger:-gdb}" -nx -batch -iex 'set debuginfod enabled off' -iex 'set charset UTF-8' \
        -ex 'handle SIG34 nostop noprint pass' "${commands[@]}" "$1"
    said=$(sed -E 's/0x[0-9a-f]{2,}/…/g; s|at /[^:]*/|at |' <<<"$said")
}

# The names of the lines that gdb showed, in order.
stops() { sed -nE 's|^[0-9]+\t.*// @(\w+)$|\1|p' <<<"$said" | xargs; }

managed_code() { llvm-objcopy-19 -O binary --only-section=__managedcode "$1" - | digest; }

# prints_values PROGRAM COMMAND...: the commands start it.
prints_values() {
    local start=("${@:2}")
    debugs "$1" "break $(at values)" 'break Tour.Circle::Scale' "break $(at struct_method)" 'break Last' "${start[@]}" \
        'info locals' 'print *numbers' 'print grid.Items' 'print *words.Items[1]' 'print points._items.Items[0]' \
        'print *shape' "print *('Tour.Circle'*)shape" \
        continue 'print wide' 'print Radius * 2' finish continue 'print *this' continue continue backtrace
    says 'flag = true' "letter = 233 u'é'" 'big = -5000000000' 'mask = 4000000000' 'half = 0.5' 'color = Red' \
        'rights = (Read | Run)' 'point = {X = 3, Y = 4}' 'text = … u"naïve"' 'nothing = 0x0' \
        '$1 = {__type = … <type:System.Int32[]>, Length = 3, Items = {10, 20, 30}}' '$2 = {{1, 2, 3}, {4, 5, 6}}' \
        'Length = 3, Text = u"two"}' '$4 = {X = 3, Y = 4}' \
        '$5 = {__type = … <type:Tour.Circle>, Name = … u"disc", Note = 0x0}' 'Note = 0x0, Radius = 1.5}' \
        'Tour.Circle::Scale (this=…, factor=2, calls=@…: 7, wide=...)' \
        '$7 = {A = 1, B = 2, C = 3, D = 4, Corner = {X = 3, Y = 4}}' '$8 = 3' 'Value returned is $9 = 4' \
        '$10 = {X = 3, Y = 4}' 'Tour.Program::Last<System.Int32> (items=…)' \
        '#0  Tour.Program::Last<System.String> (items=…)' '#2  … in Tour.Program::Main (args=…)'
}

steps_by_statement() {
    # `new Shape()` and string.Concat are passed over, and the property's setter is not.
    debugs "$1" "break $(at step_new)" run step step finish next step step step finish next next next next
    same "$(stops)" "step_new step_library name step_total step_for step_body twice_open twice step_body step_for \
step_body step_for step_end"
    says 'Tour.Program::Twice (n=20)' 'Value returned is $1 = 40'
}

sees_captured_variables() {
    debugs "$1" "break $(at captures)" "break $(at lambda)" "break $(at iterator)" "break $(at async)" run \
        'print seed' continue 'print n + offset + seed' continue continue 'info locals' 'print Radius' \
        continue 'print before - input'
    same "$(stops)" "captures lambda iterator iterator async"
    says '$1 = 101' '$2 = 107' $'square = 4\ni = 2\ncount = 2\n' '$3 = 9' '$4 = 1'
}

stops_in_handlers() {
    debugs "$1" "break $(at filter)" "break $(at catch)" "break $(at finally)" run continue continue backtrace continue \
        'print error._HResult' continue continue continue continue 'print *one'
    same "$(stops)" "finally finally filter catch finally filter catch finally"
    says "Guarded (mode=2) at $(at bounds)" '$1 = -2146233080' "Guarded (mode=3) at $(at finally)" 'Items = {0}'
}

test_debugging_unoptimized_code() {
    csc tour.dll "$tour" -optimize-
    builds tour.dll -o tour -O0 -g --verify
    prints "$(dotnet tour.dll)" ./tour
    prints_values tour run
    steps_by_statement tour
    sees_captured_variables tour
    stops_in_handlers tour
}

test_debugging_optimized_code() {
    csc tour.dll "$tour"
    builds tour.dll -o plain
    exits 0 llvm-readelf-19 --sections --symbols plain && says 'Tour.Program::Spin(System.Int64)'
    [[ $said != *.debug_info* ]] || die "debug sections without -g"
    builds tour.dll -o tour -g -j 1
    same "$(managed_code tour)" "$(managed_code plain)"
    builds tour.dll -o again -g -j 4
    cmp tour again

    debugs tour "break $(at finally)" 'break Tour.Program::Spin' run continue continue continue continue backtrace
    same "$(stops)" "finally finally finally finally spin"
    says "#1  … in Tour.Program::Inner () at $(at inner)" "#2  Tour.Program::Outer () at $(at outer)" \
        "#3  Tour.Program::Work () at $(at work)"
}

test_debugging_a_shared_library_with_an_embedded_pdb() {
    mkdir 'søurce files'
    cat >'søurce files/sum.cs' <<'END'
class Sums {
    [System.Runtime.InteropServices.UnmanagedCallersOnly(EntryPoint = "sum")]
    static int Sum(int a, int b) {
        int total = a + b;
        return total;
    }
}
END
    csc sum.dll 'søurce files/sum.cs' -target:library -optimize- -debug:embedded
    builds sum.dll -o libsum.so --kind shared -O0 -g
    echo 'int sum(int, int); int main(void) { return sum(2, 3) - 5; }' | clang-19 -x c - -L. -lsum -Wl,-rpath,. -o caller
    debugs caller 'set breakpoint pending on' 'break sum.cs:5' run 'print total' backtrace
    says 'Sums::Sum (a=2, b=3) at sum.cs:5' 'return total;' '$1 = 5' 'in main ()'
}

test_debugging_without_a_usable_pdb() {
    compile Stale.dll 'public class Stale { public static int One() => 0; }' -target:library
    mv Stale.pdb old.pdb
    local name
    for name in Stale Damaged Absent; do
        compile $name.dll "public class $name { public static int One() => 1; }" -target:library
    done
    compile main.dll 'return Stale.One() + Damaged.One() + Absent.One();' -r:Stale.dll -r:Damaged.dll -r:Absent.dll
    mv old.pdb Stale.pdb
    truncate -s 200 Damaged.pdb
    rm Absent.pdb main.pdb
    exits 0 "$aotc" build main.dll -o out -O0 -g
    says 'Stale.pdb: the PDB of another build than' 'Damaged.pdb: ' 'main.dll: there is no PDB'
    same "$(grep -c '^warning: ' <<<"$said")" 3
    exits 3 ./out
}

test_debugging_as_documented() {
    doc_block debug-info.md csharp >Program.cs
    csc shop.dll Program.cs -optimize-
    doc_commands debug-info.md
    said=$(sed -E 's/0x[0-9a-f]+/0x…/g; s|at /[^:]*/|at …/|' <<<"$said")
    local expected
    mapfile -t expected < <(doc_block debug-info.md text)
    says "${expected[@]}"
}

test_slow_debugging_information_is_well_formed() {
    csc tour.dll "$tour"
    local target level
    for target in linux-x64 linux-arm64 win-x64; do
        for level in -O0 -O2; do
            builds tour.dll -o tour.o --kind object --target $target $level -g
            exits 0 llvm-dwarfdump-19 --verify tour.o
            [[ $said != *warning:* ]] || die "$(grep -A5 warning: <<<"$said")"
        done
    done
}

test_slow_debugging_a_windows_program() {
    csc tour.dll "$tour"
    builds tour.dll -o tour.exe --target win-x64 -g
    debugger=gdb-multiarch debugs tour.exe 'info line Tour.Program::Spin' "info line $(at inner)"
    says '<Tour.Program::Spin' '<Tour.Program::Work'
}

test_slow_debugging_on_arm64() {
    csc tour.dll "$tour" -optimize-
    builds tour.dll -o tour --target linux-arm64 -O0 -g
    timeout 120 qemu-aarch64 -g stub ./tour >output &
    until [[ -S stub ]]; do
        kill -0 $! || die "QEMU has ended"
        sleep 0.1
    done
    debugger=gdb-multiarch prints_values tour 'target remote stub' continue
    wait $! || true # gdb has killed it
}

# perf needs the kernel's leave, which many containers lack.
test_slow_profiling_with_perf() {
    csc tour.dll "$tour"
    local flag
    for flag in -O2 -g; do
        builds tour.dll -o tour $flag
        exits 0 perf record -o samples --no-buildid-cache -e cpu-clock:u ./tour 200000000
        exits 0 perf report -i samples --stdio --sort sym,srcline && says 'Tour.Program::Spin(System.Int64)'
    done
    says "$(at spin)"
}

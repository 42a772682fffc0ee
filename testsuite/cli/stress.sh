# What provokes and isolates faults of the compiler: limits, stress modes, repeated attempts and bisection.
# shellcheck shell=bash disable=SC2034,SC2154

without_times() { grep -v '"seconds"' "$1"; }

test_bailouts_are_reported_and_the_program_works() {
    builds app.dll -o out --verify --report report.json --limit instructions=400 --limit work=5000 --limit spills=6
    prints hello ./out
    said=$(grep -v '"name"' report.json | tr -d 0-9 | sort -u)
    says '"reason": "IR too large' '"reason": "budget exceeded' '"reason": "too many spill slots' '"phase": "inline"'
    exits 1 "$aotc" build app.dll -o out --report absent/report.json && says absent --report
}

test_repeated_compilation_leaves_no_trace() {
    local stress=(--kind object --stress bailout:3 --stress inline:4 --stress registers:5 --stress layout:6)
    builds app.dll -o once.o "${stress[@]}" --report once.json -j 1
    exits 0 "$aotc" build app.dll -o more.o "${stress[@]}" --report more.json -j 3 \
        --repeat-compilation '2:*[a-m]::*' --dump 'Probe::Main*'
    cmp once.o more.o
    cmp <(without_times once.json) <(without_times more.json)
    grep -q '"reason": "injected by stress"' once.json
    says "repeat 1" "repeat 2"
    lacks "repeat 3"
}

# The collector moves an object that is not pinned, which nothing but stress makes it do here.
test_gc_stress_moves_objects() {
    compile moving/moving.dll '
        using System.Runtime.CompilerServices;
        var item = new object();
        nint first = Unsafe.As<object, nint>(ref item);
        for (int line = 0; line < 3; line++) System.Console.Write("".PadLeft(line % 1));
        System.Console.WriteLine(first == Unsafe.As<object, nint>(ref item) ? "stayed" : "moved");'
    builds moving/moving.dll -o out -O0 --stress gc
    prints moved ./out
}

# A mock stands in for a compiler with a bug: in the method whose hash ends in 101, from its 5th phase on.
test_bisect_names_the_method_and_the_phase() {
    cat >mock <<'END'
#!/bin/bash
bits= limit=99 status=1
while (($#)); do
    case $1 in
    -O0) bits=none ;;
    -o) out=$2 ;;
    --report) report=$2 ;;
    --optimize-only) bits=$2 ;;
    --phase-limit) limit=$2 ;;
    --dump) printf '; M after %s\n' import $(seq -f phase-%g "$limit") lower ;;
    esac
    shift
done
[[ 101 == *"$bits" ]] && ((limit >= 5)) || status=0
echo "exit $status" >"$out"
for hash in {0,1}{0,1}{0,1}; do
    printf '"name": "M%s",\n"effort": "%s",\n' "$hash" "$([[ $hash == *"$bits" ]] && echo small || echo none)"
done >"$report"
END
    chmod +x mock
    # shellcheck disable=SC2016
    AOTC=mock exits 0 "$root/testsuite/bisect" 'sh "$PROGRAM"' app.dll
    says "method: M101" "phase:  phase-5" "--optimize-only '101' --phase-limit 5"
}

# Attempts, stress, replay, diffs and bisection.
# shellcheck shell=bash disable=SC2154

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

test_replay_compiles_what_the_build_did_and_diff_compares() {
    exits 0 "$aotc" record app.dll -o app.collection -Os
    builds app.dll -o out.o --kind object -Os --report built.json
    exits 0 "$aotc" replay app.collection -o same.json && says methods code_bytes score work
    exits 0 "$aotc" diff built.json same.json && says $'\n0 of the' "0 are gone and 0 are new"
    exits 0 "$aotc" replay app.collection -o plain.json -O0
    exits 0 "$aotc" diff plain.json same.json --by score --top 3
    says "code bytes" "Largest gains in score" "Largest regressions in score" " mov " " |"
}

test_replay_has_the_shared_code_of_a_build() {
    compile maker.dll 'System.Console.WriteLine(typeof(System.Lazy<>).MakeGenericType(System.Type.GetType(args[0])));'
    exits 0 "$aotc" record maker.dll -o maker.collection -O0
    exits 0 "$aotc" build maker.dll -o out.o --kind object -O0 --report built.json
    exits 0 "$aotc" replay maker.collection -o same.json --no-assembly
    exits 0 "$aotc" diff built.json same.json && says $'\n0 of the' "0 are gone and 0 are new"
}

test_collection_holds_its_profiles() {
    exits 0 "$aotc" record app.dll -o app.collection -O0 --train ""
    exits 0 "$aotc" replay app.collection -o result.json --no-assembly
    grep -q '"heat": 0\.' result.json
}

test_replay_needs_the_recorded_assemblies() {
    mkdir kept elsewhere
    exits 0 "$aotc" record app.dll -o elsewhere/app.collection
    mv app.dll kept
    exits 1 "$aotc" replay elsewhere/app.collection && says app.dll "is missing"
    cat kept/app.dll - <<<"more" >app.dll
    exits 1 "$aotc" replay elsewhere/app.collection && says app.dll "has changed"
    exits 0 "$aotc" replay elsewhere/app.collection -r kept -O0
}

test_bad_collections_and_results() {
    misuses replay && says COLLECTION
    misuses diff one.json && says AFTER
    exits 1 "$aotc" replay absent && says absent "No such file"
    exits 1 "$aotc" replay app.dll && says app.dll "not JSON"
    printf '[%.0s' {1..200000} >deep
    exits 1 "$aotc" diff deep deep && says deep "nested too deeply"
    exits 0 "$aotc" record app.dll -o good
    exits 1 "$aotc" replay good -o good && says "would replace"
    exits 1 "$aotc" diff good good && says good "not an aotc-report"
    sed 's/"version": 1/"version": 99/' good >newer
    exits 1 "$aotc" replay newer && says newer "version 99"
    sed 's/"hash"/"mash"/' good >damaged
    exits 1 "$aotc" replay damaged && says damaged hash
    sed 's/"options": \[/&"--fast"/' good >strange
    exits 1 "$aotc" replay strange && says strange --fast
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

# Training and profiles.
# shellcheck shell=bash disable=SC2154

test_training_runs_get_their_arguments() {
    builds app.dll -o out -O0 --train "record log 'a b' c\\ d \"\" --e" --train "record log ';'" --train ""
    same "$(<log)" $'a b|c d||--e\n;'
    prints hello ./out
    [[ ! -e out.aprof ]] || die "the trained program is still instrumented"
}

test_failed_training_run() {
    echo earlier >earlier
    refuses app.dll -o earlier -O0 --train fail
    says "training run" "status 7" "last words" --train
    same "$(<earlier)" earlier
}

test_instrument_then_profile() {
    builds app.dll -o counting --instrument
    prints hello ./counting
    AOTC_PROFILE=named.aprof prints workstation ./counting gc
    builds app.dll -o out --profile counting.aprof --profile named.aprof
    prints hello ./out
}

# Makes shapes.dll, and `counting` from it.
make_counting() {
    copy_program shapes
    builds shapes.dll -o counting --instrument
}

test_profile_counts_every_ending() {
    make_counting
    local runs=()
    for _ in 1 2 3 4 5 6; do ./counting 1000 2 >/dev/null & runs+=($!); done
    all_succeed "${runs[@]}"
    ./counting 1000 2 exit >/dev/null
    ./counting 1000 2 wait >printed &
    await printed $!
    kill -TERM $!
    ends_with 143 $!
    same "$(calls_of Shapes::Main counting.aprof) $(calls_of Shapes::Measure counting.aprof) $(calls_of Shapes::Fail counting.aprof)" "8 8,000 24"
    exits 0 "$aotc" profile show counting.aprof && says "virtual call" "cast" "delegate call" "%  Square"

    AOTC_PROFILE=a.aprof ./counting 50000 1 >/dev/null
    AOTC_PROFILE=b.aprof ./counting 50000 1 >/dev/null
    cmp a.aprof b.aprof

    echo precious >other
    exits 0 env AOTC_PROFILE=other ./counting 1 0 && says "cannot add the profile to other"
    same "$(<other)" precious
    exits 0 env AOTC_PROFILE=absent/x ./counting 1 0 && says "No such file"
}

test_profile_guards_calls_whatever_its_scale() {
    make_counting
    ./counting 100000 1 >/dev/null
    exits 0 "$aotc" build shapes.dll -o out --profile counting.aprof --verify --dump 'Shapes::Measure*'
    says "after guard" "Triangle::Corners" "<Main>b__"
    local usual
    for usual in 0 1 2 3 4 5; do
        exits 0 ./counting 1000 "$usual"
        prints "$said" ./out 1000 "$usual"
    done

    exits 0 "$aotc" profile merge counting.aprof -o once.aprof
    exits 0 "$aotc" profile merge --weighted 999 counting.aprof once.aprof -o scaled.aprof
    same "$(calls_of Shapes::Measure scaled.aprof)" 106,000,000
    builds shapes.dll -o once --profile once.aprof -j 1
    builds shapes.dll -o scaled --profile scaled.aprof -j 3
    cmp once scaled
}

test_stale_and_foreign_profiles() {
    make_counting
    ./counting 100000 1 >/dev/null
    mkdir edited
    csc edited/shapes.dll "$root/testsuite/cli/shapes.cs" -define:EDITED
    exits 0 "$aotc" build edited/shapes.dll -o out --profile counting.aprof --verify --timings --dump 'Shapes::Measure*'
    says "Triangle::Corners" "<Main>b__" "100.0% of the profile matches"
    exits 0 ./counting 1000 4
    prints "$said" ./out 1000 4

    exits 0 "$aotc" build app.dll -o out --profile counting.aprof
    says "warning: counting.aprof" "another program" "of the profile matches"
    prints hello ./out

    rm out
    head -c -8 counting.aprof >short.aprof
    refuses app.dll -o out --profile short.aprof && says short.aprof "cut short" --instrument
    exits 1 "$aotc" profile show app.dll && says "an assembly, not a profile"
    exits 1 "$aotc" profile merge counting.aprof -o absent/x && says absent/x
    misuses profile merge -o x
    misuses profile merge --weighted 0 counting.aprof -o x
}

test_profiles_of_the_jit() {
    copy_program shapes
    local expected offset
    expected=$(DOTNET_WritePGOData=1 DOTNET_PGODataPath=jit.txt DOTNET_TieredPGO_InstrumentOnlyHotCode=0 \
        DOTNET_TC_CallCounting=0 DOTNET_TC_OnStackReplacement=0 dotnet shapes.dll 100000 1)
    { printf '\xEF\xBB\xBF# As an editor on Windows saves it\n\n' && cat jit.txt; } | sed 's/$/\r/' >saved.txt
    exits 0 "$aotc" profile merge jit.txt -o jit.aprof
    exits 0 "$aotc" profile merge saved.txt -o saved.aprof
    cmp jit.aprof saved.aprof
    exits 0 "$aotc" build shapes.dll -o out --profile jit.aprof --verify --dump 'Shapes::Measure*'
    says "after guard" "Triangle::Corners" "<Main>b__"
    prints "$expected" ./out 100000 1

    offset=$("$aotc" profile show jit.txt --top 1000 | sed -n 's/.*virtual call at IL_\(.*\) of Shapes.Measure.*/\1/p' | sort | tail -1)
    dotnet "$(il_of "$root/testsuite/cli/make_mibc.cs")" $((16#$offset))
    exits 0 "$aotc" profile show plain.mibc && says Measure Square
    prints "$said" "$aotc" profile show zipped.mibc
    exits 0 "$aotc" build shapes.dll -o out --profile zipped.mibc --verify --dump 'Shapes::Measure*'
    says "after guard" "Square::Corners"
    prints "$expected" ./out 100000 1
    head -c 200 zipped.mibc >short.mibc
    exits 1 "$aotc" profile show short.mibc && says short.mibc damaged
}

# Rounds of the repeatable phases.
# shellcheck shell=bash disable=SC2034,SC2154

# folds METHODS [OPTION...]: the code of just these methods of Cases in rounds.cs comes down to `return 42`.
folds() {
    local folded
    "$aotc" build "$(il_of "$root/testsuite/cli/rounds.cs")" -o out --verify --dump 'Cases::*' "${@:2}" >listing
    prints "42 42 42 42 42" ./out
    folded=$(awk '/^; Cases::/ { split($2, words, /[:(]/); name = /after code generation/ ? words[3] : ""; next }
         /cmp.byte/ { next } # a null check
         name && match($0, /[ \t](mov|ret|call|push|j|xor|cmp|test).*/) { code[name] = code[name] substr($0, RSTART) }
         END { for (name in code) if (code[name] ~ /^.mov.eax, 42.ret$/) print name }' listing | sort | xargs)
    same "$folded" "$1"
}

test_some_code_needs_two_or_three_rounds() {
    local all="SameArgument SameType ThreeRounds TwoRounds TypeGone"
    folds "" --repeat 1
    folds "TwoRounds" --repeat 2 --disable-phase program
    folds "ThreeRounds TwoRounds" --repeat 3 --disable-phase program
    said=$(grep '^;' listing) && says "Cases::ThreeRounds() after inline, round 3" "; changed: "
    folds "$all" --repeat 3
    folds "$all"
}

test_an_option_picks_the_phases_that_repeat() {
    folds "SameArgument SameType TypeGone" --repeat-phase program
    folds "ThreeRounds TwoRounds" --repeat-phase devirtualize --repeat-phase inline
    exits 1 "$aotc" build app.dll -o out --repeat-phase selects && says "no repeatable phase 'selects'" inline
}

test_random_rounds_follow_their_seed() {
    builds app.dll -o first --verify --stress repeat:1 -j 1
    builds app.dll -o again --stress repeat:1 -j 3
    builds app.dll -o other --stress repeat:2
    cmp first again
    if cmp -s first other; then die "the seed changed nothing"; fi
    prints hello ./first
    prints hello ./other
}

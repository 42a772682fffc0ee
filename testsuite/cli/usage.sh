# Words that are wrong usage.
# shellcheck shell=bash disable=SC2154

test_wrong_usage() {
    misuses
    misuses bild && says bild
    misuses build app.dll && says "-o is required"
    misuses build -o out && says "INPUT is required"
    misuses build app.dll -o ""
    misuses build app.dll other.dll -o out && says other.dll
    misuses build app.dll -o out --train a --instrument && says --train --instrument
    local words
    while read -ra words; do
        misuses build app.dll -o out "${words[@]}"
        says "${words[-1]#-O}"
    done <<'END'
--fast
-O3
--kind dynamic
--target linux-riscv
--cpu pentium
-j 0
-j -1
-j many
--repeat 0
--repeat always
--inline-threshold -1
--inline-threshold nan
--feature NoValue
--feature A=maybe
--optimize-only 012
--stress heat
--stress gc:often
--limit time=1
--limit work=-1
--repeat-compilation many
--repeat-compilation 2:[
--report out.txt
--train 'open
--train a|b
END
}

test_unknown_phase() {
    refuses app.dll -o out --disable-phase no-such-phase
    says no-such-phase inline
}

# Optimizations of objects that a program's output cannot show to have happened.
# shellcheck shell=bash disable=SC2154

# The last IR of a method, before its machine code.
last_ir_of() { awk -v name="; $1(" '/^; .* after / && !/code generation/ { on = index($0, name) == 1; if (on) text = "" }
    on { text = text $0 "\n" } /^}/ { on = 0 } END { printf "%s", text }' listing; }

test_objects_that_nothing_keeps_stay_out_of_the_heap() {
    local program=$root/testsuite/programs/whole_program/delayed_objects
    "$aotc" build "$(il_of "$program.cs")" -o out --dump 'Program::*' >listing
    same "$(last_ir_of Program::Lent | grep -c 'expose\.ref')" 3
    said=$(last_ir_of Program::NotLent)
    says return
    lacks expose.ref
    said=$(last_ir_of Program::Closure)
    says return
    lacks call allocate
}

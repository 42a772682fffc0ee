# Static constructors at build time, and what else is known of memory.
# shellcheck shell=bash disable=SC2154

test_only_constructors_that_could_be_noticed_are_left_to_run_time() {
    local program=$root/testsuite/programs/whole_program/preinitialized_statics
    "$aotc" build "$(il_of "$program.cs")" -o out --dump '*::.cctor()' >listing
    same "$(grep -B1 'left to run time' listing | sed -n 's/^; \([A-Za-z]*\)::.*/\1/p' | xargs)" \
        "Catches Divides Finalizes Hashes Long ReadsElement ReadsField ReadsVariable WritesOther"
    exits 0 llvm-nm-19 out
    says frozen:Node 'frozen:System.Func<System.Int32,System.Int32>'
    lacks frozen:Cell init_flag:Frozen
}

test_a_variable_that_rare_calls_borrow_is_promoted() {
    local program=$root/testsuite/programs/whole_program/fields_change_unseen
    exits 0 "$aotc" build "$(il_of "$program.cs")" -o out --train "" --dump 'Variables::Run*'
    says "after lend"
    prints "$(<"$program.expected")" ./out
}

# Optimizations that a program's output cannot show to have happened.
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

test_inlining_folds_and_is_reported() {
    compile work.dll 'using System.Runtime.CompilerServices;
        class Worker {
            string Foo() => "hello";
            [MethodImpl(MethodImplOptions.NoInlining)] static bool DoWork() => new Worker().Foo() == "hello";
            static int Main() => DoWork() ? 0 : 1;
        }'
    exits 0 "$aotc" build work.dll -o out --dump 'Worker::DoWork*' --report report.json
    same "$(sed '1,/after code generation/d' <<<"$said" | grep -oE '\s(mov|ret|call|push|j)\w*\b.*' | tr -s ' \t\n' ' ')" " mov eax, 1 ret "
    ./out
    said=$(tr -d ' \n' <report.json)
    says '"callee":"Worker::Foo()","inlined":true,"reason":"no-growth","frequency":1,"growth":' \
        '"callee":"Worker::DoWork()","inlined":false,"reason":"forbidden"'

    builds work.dll -o out --inline-il-limit 5 --report report.json
    said=$(tr -d ' \n' <report.json)
    says '"callee":"Worker::Foo()","inlined":false,"reason":"too-much-il"'
}

# A common body has the name of one of its instantiations, and a number.
test_small_builds_merge_instantiations() {
    local program=$root/testsuite/programs/image/merged_code_stays_apart
    "$aotc" build "$(il_of "$program.cs")" -o out -Os --verify -g
    expect_output linux-x64 "$program.expected" ./out
    same "$(llvm-nm-19 out | sed -n 's/.* Each<.>::\([A-Za-z]*\)(.*#.*/\1/p' | sort | xargs)" "Describe Five Four Frames Recover Remember"
}

# What a build writes and prints.
# shellcheck shell=bash disable=SC2154

test_paths_with_spaces_and_letters() {
    local folder='100% größer, 日本語'
    mkdir "$folder"
    mv app.dll "$folder/my äpp.dll"
    mv app.runtimeconfig.json "$folder/my äpp.runtimeconfig.json"
    builds "$folder/my äpp.dll" -o "$folder/mein Programm" -O0
    prints hello "$folder/mein Programm"
}

test_same_bytes_anywhere() {
    builds app.dll -o one -j1
    mkdir elsewhere
    cp app.* elsewhere/
    (cd / && builds "$OLDPWD/elsewhere/app.dll" -o "$OLDPWD/two" -j2)
    cmp one two
}

test_object_alone() {
    builds app.dll -o out.o --kind object -Os --cpu x86-64-v3
    exits 0 llvm-readelf-19 --file-header --symbols out.o && says "REL (Relocatable" __managed__Main
}

test_progress_on_a_terminal() {
    exits 0 script --quiet --return --command "${aotc@Q} build app.dll -o out -O0" /dev/null
    says $'\r\e[K' link "out: " methods
}

test_dump_and_timings() {
    exits 0 "$aotc" build app.dll -o out --cpu native --dump '*Probe*Main*' --timings
    says Probe link total "methods imported"
    prints hello ./out
}

# A common body has the name of one of its instantiations, and a number.
test_small_builds_merge_instantiations() {
    local program=$root/testsuite/programs/image/merged_code_stays_apart
    "$aotc" build "$(il_of "$program.cs")" -o out -Os --verify -g
    expect_output linux-x64 "$program.expected" ./out
    same "$(llvm-nm-19 out | sed -n 's/.* Each<.>::\([A-Za-z]*\)(.*#.*/\1/p' | sort | xargs)" "Describe Five Four Frames Recover Remember"
}

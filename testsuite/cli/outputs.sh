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

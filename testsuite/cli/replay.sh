# `aotc record`, `replay` and `diff`.
# shellcheck shell=bash disable=SC2154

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

# The manual's examples, run as they are written.
# shellcheck shell=bash disable=SC2154

# doc_block PAGE LANGUAGE [N]: prints the page's first or Nth block of code in that language.
doc_block() {
    awk -v fence="\`\`\`$2" -v wanted="${3:-1}" '/^```/ { inside = $0 == fence && ++seen == wanted; next } inside' "$root/docs/$1"
}

# doc_commands PAGE [N]: runs the page's first or Nth block of shell commands.
doc_commands() {
    local commands
    commands=$(doc_block "$1" sh "${2:-1}")
    [[ $commands ]] || die "$1 has no such block of commands"
    PATH=$PWD:$PATH exits 0 bash -ec "$commands"
}

test_example_of_a_library() {
    compile Stats.dll "$(doc_block libraries.md csharp)" -target:library
    doc_block libraries.md c >main.c
    doc_commands libraries.md
    same "$said" "$(doc_block libraries.md text)"
}

test_examples_of_reports() {
    copy_program shop
    doc_commands reports.md 1
    grep -qF '"profiles":[["training run 1",1]]' shop.html
    grep -qF '"name": "Shop.Program::Main()"' shop.json
    doc_commands reports.md 2
    same "$said" "$(doc_block reports.md text)"
}

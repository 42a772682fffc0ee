# The HTML report.
# shellcheck shell=bash disable=SC2034,SC2154

# Makes page.html. Its hottest method has a name that C# could not give it, and which ends in a byte that is not UTF-8.
make_page() {
    local name='</script><!--<img src=x onerror="y">\&amp;'\''größe日本' stand_in
    stand_in=$(printf %s "$name" | LC_ALL=C tr -c x X) # the last byte makes up for the backslash, which sed drops
    compile odd.dll "namespace Odd; class Names {
        [System.Runtime.CompilerServices.MethodImpl(8)] static int $stand_in(int n) => n < 2 ? Twice(n) : $stand_in(n - 1) + $stand_in(n - 2);
        static int Twice(int n) => n * 2;
        static int Main() => $stand_in(25) & 1; }"
    LC_ALL=C sed -i "s|$stand_in|$name\xff|" odd.dll
    builds odd.dll -o '<b>"&' --train "" --report page.html
}

test_report_is_one_page_in_which_names_are_text() {
    make_page
    same "$(grep -oiE '</?script|<!--|<img|<b>' page.html | xargs)" "<script </script <script </script"
    if grep -Eq '<link|\bsrc="|url\(|@import|https?:' page.html; then die "the page is not self-contained"; fi
    said=$(grep -oE '>\{"name":[^,]*|\["(link|code generation)",|"hot":[^,]*' page.html)
    says '"name":"\u003cb>\"&"' '["link",' '["code generation",' \
        '"hot":[{"name":"Odd.Names::\u003c/script>\u003c!--\u003cimg src=x onerror=\"y\">&amp;'\''größe日本�(System.Int32)"'
    refuses app.dll -o out --report absent/page.html && says absent --report
}

# browse PAGE: runs browse.js in the page, and prints what that says.
browse() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --window-size="1400,900" --virtual-time-budget=60000)
    if ((EUID == 0)); then flags+=(--no-sandbox); fi
    { cat "$1" && echo "<script>" && cat "$root/testsuite/cli/browse.js" && echo "</script>"; } >driven.html
    chromium "${flags[@]}" --user-data-dir="$PWD/browser" --dump-dom "file://$PWD/driven.html" 2>/dev/null |
        sed -n 's|.*<title>\(.*\)</title>.*|\1|p'
}

test_slow_report_in_a_browser() {
    make_page
    same "$(browse page.html)" "all is well"

    # 40,000 more methods in one type, and 40,000 more types.
    sed '/id="data"/a <script>{ const block = document.getElementById("data"), all = JSON.parse(block.textContent);\
        for (let n = 0; n < 40000; n++) all.methods.push([0, "A::Overload" + n, 20 + n % 90],\
            [all.types.push(["Large", "Space" + n % 50, "Type" + n]) - 1, "Type" + n + "::Run()", 10 + n % 900]);\
        block.textContent = JSON.stringify(all); }</script>' page.html >large.html
    same "$(browse large.html)" "all is well"
}

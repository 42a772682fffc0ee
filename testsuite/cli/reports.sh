# The HTML report, and `aotc why`.
# shellcheck shell=bash disable=SC2154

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

test_why_tells_what_keeps_a_method() {
    copy_program shop
    exits 0 "$aotc" why shop.dll 'Shop.[BP][or]*::*'
    says $'Shop.Book::Finalize() is in the program:\n  finalizes Shop.Book, which is allocated by Shop.Program::Checkout()' \
        $'Shop.Book::Price() is in the program:\n  called by Shop.Cart<Shop.IPriced>::Total(Shop.IPriced[])' \
        $'Shop.Program::HasSale(System.Int32) has no code of its own, and is only inlined:\n  inlined into Shop.Program::Main()' \
        "Shop.Program::Discount() is not in the program: the optimizer removed every use" \
        "Shop.Program::Forgotten() is not in the program: no reachable code"

    exits 0 "$aotc" why shop.dll 'Price()' -O0
    says $'Shop.Book::Price() is in the program:\n  answers Shop.IPriced::Price() for Shop.Book, as called by Shop.Cart<' \
        $'Shop.IPriced::Price() is in the program only through others:\n  implemented by Shop.Book::Price()' \
        "Shop.Pen::Price() is not in the program"
    same "$(ls -A)" "$(printf '%s\n' aotc app.dll app.runtimeconfig.json shop.dll shop.runtimeconfig.json tmp)"
}

test_why_tells_what_keeps_a_type() {
    exporting lists.dll '@count int Count() => Make().Count; static System.Collections.Generic.List<Item> Make() => [];' \
        'struct Item {} class Spare {}'
    exits 0 "$aotc" why lists.dll 'List`1<Item>' --kind static -O0
    same "$said" "System.Collections.Generic.List<Item> is in the program:
  allocated by Library::Make()
  called by Library::Count()
  exported as count"
    exits 0 "$aotc" why lists.dll Spare --kind static -O0 && says "Spare is not in the program"
}

test_why_follows_reflection() {
    compile late.dll 'class Late { public static int Called() => 1; static int Main() => (int)typeof(Late).GetMethod("Called")!.Invoke(null, null)!; }'
    exits 0 "$aotc" why late.dll Late.Called -O0
    says $'Late::Called() is in the program:\n  kept for reflection by Late::Main()\n'
}

test_why_suggests_near_names() {
    copy_program shop
    exits 1 "$aotc" why shop.dll cart.totl -O0 && says shop.dll '"cart.totl"' "did you mean Shop.Cart::Total?"
    misuses why shop.dll && says NAME
    exits 1 "$aotc" why absent.dll Main && says absent.dll "No such file"
}

# `aotc why`.
# shellcheck shell=bash disable=SC2154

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

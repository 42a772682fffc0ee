// Writes a test of one tight loop, of the kind that is versioned, unrolled and vectorized. The test calls it with arrays
// that may be short, null or the same, with spans that overlap, and with awkward bounds, and then reads all that it
// wrote: also when it threw half way.
using static World;

sealed class Kernel
{
    readonly World world;
    readonly Dice dice;
    readonly Number element, other, total, counter;
    readonly bool takesSpans, usesFields;
    // Whether it keeps to what could be done in vectors: it goes up by one, never leaves early and reads before it chooses.
    readonly bool isLaneWise;
    // In percent: how often a choice is not the usual one.
    readonly int oddity;

    Kernel(World world)
    {
        (this.world, dice) = (world, world.Dice);
        element = dice.Chance(50) ? world.AnyNumber() : dice.Pick(Number.All);
        other = dice.Chance(70) ? element : world.AnyNumber();
        total = dice.Chance(60) ? element : dice.Pick(Number.Int, Number.Long, world.AnyNumber());
        takesSpans = dice.Chance(40);
        isLaneWise = dice.Chance(50);
        usesFields = !isLaneWise && dice.Chance(55);
        oddity = dice.Pick(0, 10, 35);
        counter = !isLaneWise && IsOdd() ? dice.Pick(Number.UInt, Number.Long, Number.Byte, Number.NInt) : Number.Int;
    }

    // Adds the kernel to `members`, and returns the body of its test.
    public static string Write(World world, List<string> members) => new Kernel(world).Write(members);

    bool IsOdd() => dice.Chance(oddity);

    string Write(List<string> members)
    {
        string name = world.NewName("K");
        string Items(Number type) => takesSpans ? $"Span<{type}>" : $"{type}[]";
        string Pass(string array) => takesSpans ? $"trial.Part({array})" : $"trial.OrNull({array})";
        string loops = string.Join('\n', dice.Several(1, IsOdd() ? 2 : 1, Loop));
        if (IsOdd()) loops = $"for (int j = 0; j < 3; j++, k += {dice.Pick("1", "j", "n")}) {Braces([loops])}";
        if (dice.Chance(10)) loops = $"try {Braces([loops])} catch (IndexOutOfRangeException) {{ count += 1000; }}";
        members.Add($"[MethodImpl({dice.Pick("Apart", "Apart", "Inline")})] static long {name}({Items(element)} a, {Items(element)} b, {Items(other)} c, int n, int k, {element} s, ref {element} r, Bag<{element}> o) " +
            Braces([$"{total} total = {dice.Below(3)}; {element} last = s; int count = 0;", loops, $"return ({Fold("total", total)} * 31 + {Fold("last", element)}) * 31 + count;"]));
        return Braces(["long h = 0;", "for (int t = 0; t < 8; t++) " + Braces([
            "var trial = new Trial(x, t);",
            $"{element}[] a = trial.Array<{element}>(null), b = trial.Array(a), d = Numbers<{element}>(2, x);",
            $"{other}[] c = trial.Array<{other}>({(other == element ? "a" : "null")});",
            $"var o = new Bag<{element}>(b, trial.Count());",
            $"try {{ h += {name}({Pass("a")}, {Pass("b")}, {Pass("c")}, trial.Count(), trial.Offset(), d[1], ref a.Length > 5 && t % 2 == 0 ? ref a[5] : ref t % 3 == 0 ? ref d[0] : ref o.Value, o); }}",
            "catch (Exception e) { h += Code(e); }",
            $"h = (((h * 31 + Sum<{element}>(a)) * 31 + Sum<{element}>(b)) * 31 + Sum<{other}>(c)) * 31 + Sum<{element}>(d);",
            $"h = (h * 31 + Sum<{element}>(o.Items)) * 31 + {Fold("o.Value", element)};"]), "return h;"]);
    }

    // A loop that its bounds might not end reads an element first, so that an exception does.
    string Loop()
    {
        string Cast(string code) => counter == Number.Int ? code : $"unchecked(({counter})({code}))";
        string low = Cast(IsOdd() ? dice.Pick("1", "k", "2", "n - 9", "-1") : "0");
        string high = Cast(usesFields && dice.Chance(30) ? dice.Pick("o.Count", "o.Items.Length") : dice.Chance(70) && !IsOdd() ? dice.Pick("a.Length", "n") : dice.Pick("a.Length - 1", "b.Length", "n - 1", "n + k", "n - k", "n / 2",
            "Math.Min(a.Length, b.Length)", "(n & ~3)", $"{dice.Pick(2, 3, 4, 7, 8, 16, 33)}", "a.Length - k"));
        int step = !isLaneWise && IsOdd() ? dice.Pick(2, 3, 4) : 1;
        string header = !isLaneWise && dice.Chance(30)
            ? $"{counter} i = {Cast(high + " - 1")}; i {(IsOdd() ? dice.Pick(">", "!=") : ">=")} {low}; i -= {step}"
            : $"{counter} i = {low}; {(IsOdd() ? dice.Pick("i <=", "i !=", "i + 1 <", "i + 3 <") : "i <")} {high}; i += {step}";
        string first = dice.Choose((3, () => $"a[{Index("i")}] = {Lane(element, 2)};"), (2, () => Reduction($"a[{Index("i")}]")));
        if (isLaneWise) first = $"var (u, v, w) = (a[{At()}], b[{At()}], c[{At()}]); {first}";
        // A check that does not depend on the loop must still come after this store.
        if (usesFields && dice.Chance(40)) first = $"{dice.Pick("r", "o.Value")}++; last += {dice.Pick("b[k]", "a[n - 1]", $"({element})(n / k)")}; {first}";
        return $"for ({header}) {Braces([first, .. dice.Several(0, usesFields ? 3 : dice.Pick(0, 1, 3), Statement)])}";
    }

    string Index(string index) => counter == Number.Int ? index : counter.Bits == 64 && !takesSpans ? index : $"(int)({index})";

    string At() => isLaneWise ? IsOdd() ? dice.Pick("i + 1", "i - 1", "i + k", "i - k", "i + 4", "i - 3", "i + 9") : "i" : Index(IsOdd() ? dice.Pick("i + 1", "i - 1", "i + k", "i - k", "k", "n - 1 - i", "i * 2", "i + 4", "i - 4", "i >> 1", "i & 7", "count", "0") : "i");

    string Statement() => dice.Choose(
        (3, () => $"{dice.Pick("a", "b")}[{At()}] {dice.Pick("=", "=", "+=")} {Lane(element, 2)};"),
        (2, () => $"c[{At()}] = {Lane(other, 2)};"),
        (4, () => Reduction(Lane(total, 2))),
        (2, () => $"if ({Test()}) {dice.Choose((2, () => "count++;"), (isLaneWise ? 0 : 1, () => "count = (int)i;"), (isLaneWise ? 1 : 3, Statement))}"),
        (isLaneWise ? 0 : 1, () => $"if ({Test()}) {dice.Pick("break;", "continue;", "return (long)i;", "Fail((int)i);")}"),
        (1, () => $"last = {Lane(element, 1)};"),
        (usesFields ? 4 : 0, () => $"{dice.Pick("r", "o.Value", $"o.Items[{At()}]")} {dice.Pick("=", "+=")} {Lane(element, 1)};"),
        (usesFields ? 8 : 0, () => $"if ({dice.Pick("(int)i == k", "(i & 31) == 3", "o.Value == s")}) {dice.Pick("o.Bump();", "o.Bump();", "o.Shorten();", "o.Replace();", "r++;", "last = o.Peek();")}"),
        (oddity / 10, () => dice.Pick($"r += {Lane(element, 1)};", "k++;", "b = a;", "if (n > 0) n--;")));

    string Reduction(string value) => dice.Choose(
        (5, () => $"total {(total.IsFloat ? dice.Pick("+=", "+=", "*=") : dice.Pick("+=", "+=", "+=", "-=", "^=", "|=", "&=", "*="))} ({total}){value};"),
        (2, () => $"total = Math.{dice.Pick("Min", "Max")}(total, ({total}){value});"),
        (1, () => $"if (({total}){value} {dice.Pick("<", ">")} total) total = ({total}){value};"),
        (isLaneWise ? 0 : 1, () => $"total = ({total})(total * 31 + ({total}){value});"),
        (oddity / 10, () => $"total = checked(({total})(total + ({total}){value}));"));

    string Test() => $"{Lane(element, 1)} {dice.Pick("<", ">", "==", "!=", "<=", ">=")} {dice.Pick("s", $"{dice.Below(9)}", Lane(element, 0))}";

    string Lane(Number type, int depth)
    {
        string Next() => Lane(type, depth - 1);
        string Constant() => $"({type}){dice.Pick(1, 2, 3, 7, 16, 100, 127)}";
        if (depth <= 0 && isLaneWise) return $"({type})" + (IsOdd() ? dice.Pick("i", "k", $"b[{At()}]") : dice.Pick("u", "u", "v", "v", "w", "s"));
        if (depth <= 0 || !isLaneWise && dice.Chance(20))
            return $"({type})" + (usesFields && dice.Chance(50) ? dice.Pick("r", "o.Value", "o.Value", $"o.Items[{At()}]") : IsOdd() ? dice.Pick("i", "r", "last", "total", "k") : dice.Pick($"a[{At()}]", $"b[{At()}]", $"b[{At()}]", $"c[{At()}]", "s"));
        return dice.Choose(
            (8, () => type.Narrow($"{Next()} {(type.IsFloat ? dice.Pick("+", "-", "*", "/") : dice.Pick("+", "+", "-", "*", "&", "|", "^"))} {(dice.Chance(30) ? Constant() : Next())}")),
            (type.IsFloat ? 0 : 2, () => type.Narrow($"{Next()} {dice.Pick("<<", ">>", ">>>")} {dice.Pick("1", "3", "7", "9", "17", "33", "k")}")),
            (type.IsFloat ? 0 : 1, () => type.Narrow(dice.Pick($"~{Next()}", $"({Next()} + {Next()}) {dice.Pick(">> 1", "/ 2")}"))),
            (type.IsFloat || isLaneWise ? 0 : 1, () => type.Narrow($"{Next()} {dice.Pick("/", "%")} {dice.Pick(Constant(), $"({type})s", $"({type})n", Next())}")),
            (type.IsFloat ? 2 : 0, () => dice.Pick($"(-{Next()})", $"{type}.Abs({Next()})", $"{type}.Sqrt({Next()})")),
            (1, () => $"Math.{dice.Pick("Min", "Max")}({Next()}, {Next()})"),
            (isLaneWise ? 3 : 0, () => Lane(type, 0)),
            (isLaneWise ? 2 : 1, () => $"({Test()} ? {Next()} : {Next()})"),
            (1, () => $"({type}){Lane(dice.Pick(element, other, Number.Int), depth - 1)}"));
    }
}

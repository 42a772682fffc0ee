// Writes a test of what the compiler proves about ranges and orders: a method that derives numbers from two arguments,
// compares them, and indexes with them. Its constants and its arguments lie round the same few edges, so that a bound
// that is wrong by one, or that forgets a wrap, shows.
using static World;

sealed class Probe
{
    readonly World world;
    readonly Dice dice;
    readonly Number type;
    readonly List<long> edges;
    List<string> values = ["a", "b"];

    Probe(World world)
    {
        (this.world, dice) = (world, world.Dice);
        type = dice.Pick(Number.Int, Number.Int, Number.Int, Number.UInt, Number.Long, dice.Pick(Number.Integers));
        long top = 1L << type.Bits - 1;
        edges = [0, top, .. dice.Several(2, 2, () => dice.Pick(8, 16, 100, 128, 256, -128, 65536, top >>> 1, top >>> 2, 1L << 31, 1L << 32))];
    }

    // Adds the probe to `members`, and returns the body of its test.
    public static string Write(World world, List<string> members) => new Probe(world).Write(members);

    string Write(List<string> members)
    {
        string name = world.NewName("P");
        members.Add($"[MethodImpl(Apart)] static long {name}({type} a, {type} b, int[] table) {Braces(["long h = 0;", Block(3), "return h;"])}");
        return Braces(["long h = 0;", $"long[] edges = [{string.Join(", ", edges)}];", "var trial = new Trial(x, 0);", "for (int t = 0; t < 40; t++) " + Braces([
            $"try {{ h = h * 31 + {name}(({type})trial.Near(edges), ({type})trial.Near(edges), new int[trial.Below(2) * 8 + trial.Below(9)]); }}",
            "catch (Exception e) { h = h * 31 + Code(e); }"]), "return h;"]);
    }

    string Value() => values[Math.Max(dice.Below(values.Count), dice.Below(values.Count))];
    string Constant(long value) => $"unchecked(({type})({value}L))";
    string Edge() => Constant(dice.Pick(edges) + dice.Pick(0, 0, -1, -1, 1, -2));
    string Small() => Constant(dice.Pick(1, 1, 2, 3, 4, 7, 8));
    string Operand() => dice.Choose((3, Edge), (2, Small), (3, Value), (1, () => $"({type})table.Length"));

    string Block(int depth)
    {
        List<string> outer = values;
        values = [.. outer];
        List<string> lines = dice.Several(2, 4, () => Statement(depth));
        values = outer;
        return Braces(lines);
    }

    string Statement(int depth) => dice.Choose(
        (6, () => $"{Declare(Derived())}; {Record()}"),
        (2, Record),
        (2, () => $"if ({dice.Pick($"{Value()} >= 0 && (long){Value()} < table.Length", $"(uint){values[^1]} <= (uint)table.Length", Test(), Test() + " && " + Test())}) h += table[(int){values[^1]}]++;"),
        (1, () => $"if ({Test()} && {Test()}) return h + 1;"),
        (depth > 0 ? 5 : 0, () => $"if ({Test()}{dice.Pick("", "", $" && {Test()}", $" || {Test()}")}) {Block(depth - 1)}" + (dice.Chance(30) ? $" else {Block(0)}" : "")),
        (depth > 0 ? 2 : 0, () => Loop(depth - 1)));

    string Declare(string value)
    {
        values.Add(world.NewName("v"));
        return $"{type} {values[^1]} = {value}";
    }

    string Loop(int depth)
    {
        string left = world.NewName("n"), start = Declare(Operand()), counter = values[^1];
        string loop = $"for ({start}; {counter} {Relation()} {Operand()}; {counter} {dice.Pick("+=", "+=", "-=")} {dice.Choose((4, Small), (1, Operand))}) " +
            Braces([Block(depth), $"if (--{left} == 0) break;"]);
        values.Remove(counter);
        return $"int {left} = 4; {loop}";
    }

    string Derived() => $"({type})(" + dice.Choose(
        (6, () => $"{Value()} {dice.Pick("+", "-")} {Operand()}"),
        (1, () => $"{Edge()} - {Value()}"),
        (4, () => $"{Value()} {dice.Pick("&", "&", "|", "^", "*")} {Operand()}"),
        (4, () => $"{Value()} {dice.Pick("<<", ">>", ">>>")} {dice.Pick("1", "2", $"{type.Bits - 4}", $"{type.Bits - 1}", $"(int){Value()}")}"),
        (3, () => $"{Value()} {dice.Pick("/", "%")} {dice.Choose((4, Small), (1, Value))}"),
        (3, () => $"({dice.Pick(Number.Integers)}){Value()}"),
        (1, () => dice.Pick("~", "0 - ") + Value()),
        (2, () => dice.Chance(50) ? $"{Test()} ? {Value()} : {Operand()}" : $"Math.{dice.Pick("Min", "Max")}({Value()}, {Operand()})"),
        (1, () => dice.Chance(50) ? $"checked({Value()} {dice.Pick("+", "-", "*")} {Operand()})" : $"checked(({dice.Pick(Number.Integers)}){Value()})")) + ")";

    string Relation() => dice.Pick("<", "<", "<=", ">", ">=", ">=", "!=", "==");

    string Test()
    {
        string cast = dice.Chance(25) ? $"({dice.Pick(Number.Integers)})" : "";
        return $"{cast}{Value()} {Relation()} unchecked({cast}{Operand()})";
    }

    string Record() => $"if ({values[^1]} {Relation()} {Operand()}) h = h * 3 + 1; else h = h * 5 + (long){Value()};";
}

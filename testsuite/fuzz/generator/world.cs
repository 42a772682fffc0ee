// What one test class has declared so far, and its taste. Code uses only what came before it, which bounds all calls.
// Each class leaves most features out and has much of the others: that finds more than an even mixture does.
enum Feature { Floats, Structs, Classes, Arrays, Vectors, Statics, Delegates, Generics, Exceptions, Loops, Jumps, Aliases }

sealed class World
{
    public readonly Dice Dice;
    public readonly List<Number> Numbers = [Number.Int];
    public readonly List<Sort> Sorts = [new Flag()];
    public readonly List<Composite> Composites = [];
    public readonly List<Method> Methods = [];
    public readonly List<Place> Statics = [], Constants = [];
    // In percent: how often an operation is written in a way that may throw.
    public readonly int Risk;

    readonly int[] taste;
    int names;

    public World(Dice dice)
    {
        Dice = dice;
        taste = [.. Enum.GetValues<Feature>().Select(feature => dice.Chance(feature == Feature.Vectors ? 20 : 50) ? dice.Pick(1, 1, 3) : 0)];
        Risk = dice.Pick(0, 0, 1, 3);
        Numbers.AddRange(dice.Several(1, 3, () => dice.Pick(Number.Integers)));
        if (Likes(Feature.Floats)) Numbers.AddRange(dice.Several(1, 2, () => dice.Pick(Number.All[^2..])));
    }

    public int this[Feature feature] => taste[(int)feature];
    public bool Likes(Feature feature) => this[feature] > 0;
    public string NewName(string prefix) => prefix + names++;
    public Number AnyNumber() => Dice.Pick(Numbers);
    public Sort AnySort() => Dice.Chance(Sorts.Count > 3 ? 40 : 70) ? AnyNumber() : Dice.Pick(Sorts);
    public IEnumerable<Composite> Instances(Sort sort) => Composites.Where(type => !type.IsAbstract && type.Is(sort));

    // A long that depends on all of a value, as far as `depth` references lead.
    public static string Fold(string code, Sort sort, string depth = "1") => sort switch
    {
        Number { IsFloat: true } => $"Bits({code})",
        Number => $"(long){code}",
        Flag => $"({code} ? 1L : 0L)",
        Optional optional => $"({code}.HasValue ? {Fold(code + ".Value", optional.Element)} : 9)",
        Vector => $"Sum({code})",
        Text => $"(long){code}.Length",
        Function => $"({code} == null ? 0L : 1L)",
        Grid grid => Fold($"{code}[1, 2]", grid.Element),
        Sequence { Element: Number element } => $"Sum<{element}>({code})",
        Sequence items => $"({Fold(code + "[0]", items.Element, depth)} * 5 + {Fold(code + "[3]", items.Element, depth)})",
        Composite => $"Fold({code}, {depth})",
        _ => $"Fold((object){code}, {depth})",
    };

    public static string Braces(IEnumerable<string> lines) =>
        "{\n" + string.Concat(lines.SelectMany(line => line.Split('\n')).Select(line => $"  {line}\n")) + "}";
}

// Expressions of the portable vector classes. Floats get no operation that shows a NaN's bits or depends on an order.
sealed partial class Body
{
    Vector? AnyVector() => dice.PickOrNull(world.Sorts.OfType<Vector>());

    string NewVector(Vector type, int depth)
    {
        Number lane = type.Element;
        string Next() => Value(type, depth - 1);
        string Mask() => $"{type.Class}.{dice.Pick("Equals", "LessThan", "GreaterThan", "LessThanOrEqual", "GreaterThanOrEqual")}({Next()}, {Next()})";
        string Splat() => $"{type.Class}.Create<{lane}>({Operand(lane, 0)})";
        string Load() => $"{type.Class}.Create<{lane}>(Numbers<{lane}>({type.Lanes}, {Operand(Number.Long, 0)}))";
        if (depth <= 0) return dice.Choose((3, Splat), (3, Load), (1, () => $"{type}.{dice.Pick("Zero", "One", "Indices")}"));

        int integers = lane.IsFloat ? 0 : 1;
        return dice.Choose(
            (1, Splat),
            (6, () => $"({Next()} {dice.Pick("+", "-", "*", lane.IsFloat ? "/" : "+")} {Next()})"),
            (2, () => $"{type.Class}.{dice.Pick("Min", "Max")}({Next()}, {Next()})"),
            (1, () => dice.Pick($"(-{Next()})", $"{type.Class}.{(lane.IsFloat && dice.Chance(50) ? "Sqrt" : "Abs")}({Next()})")),
            (2, () => $"{type.Class}.ConditionalSelect({Mask()}, {Next()}, {Next()})"),
            (2, () => $"{Next()}.WithElement({dice.Below(type.Lanes)}, {Operand(lane, depth - 1)})"),
            (integers, Mask),
            (3 * integers, () => dice.Chance(80) ? $"({Next()} {dice.Pick("&", "|", "^", "& ~")} {Next()})" : $"(~{Next()})"),
            (3 * integers, () => $"({Next()} {dice.Pick("<<", ">>", ">>>")} {ShiftCount(lane, 0)})"),
            (integers, () => $"{type.Class}.{dice.Pick("AddSaturate", "SubtractSaturate")}({Next()}, {Next()})"),
            (lane.IsNative || type.Lanes == 1 ? 0 : integers, () => $"{type.Class}.Shuffle({Next()}, {Next()} & {type.Class}.Create<{lane}>(({lane}){2 * type.Lanes - 1}))"),
            (2 * integers, () => dice.Pick(Number.Integers) is var other ? $"{Value(new Vector(type.Bits, other), depth - 1)}.As<{other}, {lane}>()" : null));
    }

    string? FromVector(int depth) => AnyVector() is not { } type ? null : dice.Choose(
        (3, () => $"{Value(type, depth)}.GetElement({(dice.Chance(70) ? dice.Below(type.Lanes) : $"{NumberLeaf(Number.Int)} & {type.Lanes - 1}")})"),
        (type.Element.IsFloat ? 0 : 2, () => dice.Chance(50) ? $"{type.Class}.Sum({Value(type, depth)})" : $"{Value(type, depth)}.ExtractMostSignificantBits()"));

    string? VectorTest(int depth) => AnyVector() is not { } type ? null
        : $"{type.Class}.{dice.Pick("Equals", "LessThan", "GreaterThanOrEqual")}{dice.Pick("All", "Any")}({Value(type, depth)}, {Value(type, depth)})";
}

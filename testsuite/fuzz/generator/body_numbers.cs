// Expressions of numbers and conditions. Each has exactly the type asked for, and can follow a cast. Only an `Operand`
// may be a constant, since C# refuses constant expressions that overflow.
using System.Globalization;

sealed partial class Body
{
    string Literal(Number type)
    {
        if (type.IsFloat)
        {
            if (dice.Chance(8)) return $"{type}.{dice.Pick("NaN", "PositiveInfinity", "NegativeInfinity", "Epsilon", "MaxValue")}";
            double real = dice.Chance(50) ? dice.Between(-200, 200) / 8.0 : dice.Pick(0, -0.0, 1, -1, 2, 0.5, 0.1, 3, 2147483648, -2147483649, 4294967296, 1e19, 16777217);
            return $"({real.ToString("R", CultureInfo.InvariantCulture)}{type.Name[0]})";
        }
        int bits = type.IsNative ? 32 : type.Bits;
        long value = dice.Below(10) switch
        {
            < 4 => dice.Between(-2, 9),
            < 6 => (1L << dice.Below(bits)) - dice.Below(2),
            < 8 => (1L << dice.Pick(7, 8, 15, 16, 31, 32, bits - 1)) + dice.Between(-2, 1),
            _ => (long)dice.Next() >> dice.Below(64),
        } << 64 - bits;
        string digits = type.IsSigned ? $"{value >> 64 - bits}" : $"{(ulong)value >> 64 - bits}";
        string suffixed = digits + type.Name switch { "uint" => "u", "long" => "L", "ulong" => "UL", _ => "" };
        return (type.Bits < 32 || type.IsNative ? $"({type})" : "") + (digits[0] == '-' ? $"({suffixed})" : suffixed);
    }

    string Operand(Number type, int depth) => dice.Chance(40) ? Literal(type) : Numeric(type, depth);

    string NumberLeaf(Number type) =>
        (dice.Chance(75) ? Readable(type) : null)?.Code ?? $"({type}){Find(place => place.Sort is Number)?.Code ?? "x"}";

    string Numeric(Number type, int depth)
    {
        if (depth <= 0 || dice.Chance(15)) return NumberLeaf(type);
        depth--;
        return Remembered(type, () => dice.Choose(
            (20, () => type.IsFloat ? Real(type, depth) : Integer(type, depth)),
            (4, () => $"({type}){Numeric(dice.Chance(70) ? world.AnyNumber() : dice.Pick(Number.All), depth)}"),
            (3, () => $"({Condition(depth)} ? {Operand(type, depth)} : {Operand(type, depth)})"),
            (2, () => $"Math.{dice.Pick("Min", "Max")}({Numeric(type, depth)}, {Operand(type, depth)})"),
            (5, () => Call(type, depth)),
            (1, () => Find(place => place.Sort is ArrayOf or SpanOf or Text) is { } items ? $"({type}){items.Code}.Length" : null),
            (1, () => Readable(new Optional(type)) is { } optional ? $"({optional.Code} ?? {Literal(type)})" : null),
            (2 * world[Feature.Delegates], () => Invocation(depth) is { } call ? $"({type}){call}" : null),
            (2 * world[Feature.Vectors], () => FromVector(depth) is { } lane ? $"({type}){lane}" : null),
            (world[Feature.Classes], () => TakesRisk() ? $"({type}){Value(new Anything(), depth)}" : $"Or<{type}>({Value(new Anything(), depth)}, {Literal(type)})"),
            (1, () => !isTame && Writable(type.Equals) is { } target ? Update(target, type, depth) : null)));
    }

    // An expression that comes again later is work for value numbering and jump threading.
    string Remembered(Sort sort, Func<string> write)
    {
        int cost = Cost;
        string code = write();
        if (cost == Cost && code.Length < 50 && dice.Chance(25)) scope.Insert(dice.Between(1, scope.Count), new($"({code})", sort, false, false));
        return code;
    }

    string Update(Place target, Number type, int depth) => dice.Choose(
        (2, () => $"({target.Code}{dice.Pick("++", "--")})"),
        (2, () => $"({target.Code} {dice.Pick("=", "+=")} {Operand(type, depth)})"),
        (type == Number.Int || type == Number.Long ? 1 : 0, () => $"Interlocked.{dice.Pick("Add", "Exchange", "Or")}(ref {target.Code}, {Operand(type, depth)})"),
        (type.IsFloat ? 0 : 1, () => $"Interlocked.CompareExchange(ref {target.Code}, {Operand(type, depth)}, {Operand(type, 0)})"),
        (1, () => $"Volatile.Read(ref {target.Code})"));

    string Binary(Number type, int depth, params string[] operators) => dice.Chance(85)
        ? type.Narrow($"{Numeric(type, depth)} {dice.Pick(operators)} {Operand(type, depth)}")
        : type.Narrow($"{Literal(type)} {dice.Pick(operators)} {Numeric(type, depth)}");

    string ShiftCount(Number type, int depth) => dice.Chance(65) ? $"{dice.Pick(1, 2, 8, type.Bits - 1, dice.Below(70))}" : Numeric(Number.Int, depth);

    string Integer(Number type, int depth) => dice.Choose(
        (10, () => Binary(type, depth, "+", "-", "*", "&", "|", "^", "+", "-", "&")),
        (4, () => type.Narrow($"{Numeric(type, depth)} {dice.Pick("<<", ">>", ">>>")} {ShiftCount(type, depth)}")),
        (3, () => type.Narrow($"{Numeric(type, depth)} {dice.Pick("/", "%")} {Divisor(type, depth)}")),
        (1, () => type.Narrow($"{dice.Pick("~", "0 - ")}{Numeric(type, depth)}")),
        (1, () => $"{type}.{dice.Pick("PopCount", "LeadingZeroCount", "TrailingZeroCount")}({Numeric(type, depth)})"),
        (1, () => $"{type}.{dice.Pick("RotateLeft", "RotateRight")}({Numeric(type, depth)}, {ShiftCount(type, depth)})"),
        (1, () => dice.Chance(50) ? $"BinaryPrimitives.ReverseEndianness({Numeric(type, depth)})"
            : $"({type})(Math.BigMul({Numeric(Number.Long, depth)}, {Operand(Number.Long, depth)}) >> 64)"),
        (1, () => $"({type})({Condition(depth)} ? 1 : 0)"),
        (12, () => !TakesRisk() ? null : dice.Chance(60) ? $"checked({Binary(type, 0, "+", "-", "*")})" : $"checked(({type}){NumberLeaf(world.AnyNumber())})"),
        // Checks that pass, or that nearly always do, are those that the compiler tries to remove.
        (isTame ? 0 : 1, () => $"checked(({type})(unchecked({Numeric(Number.Int, depth)} & {dice.Pick(7, 63, 63, 127)}) {dice.Pick("+", "*")} {dice.Pick(1, 2)}))"));

    string Divisor(Number type, int depth)
    {
        if (TakesRisk()) return dice.Chance(50) ? Numeric(type, depth) : type.Narrow($"({Numeric(type, depth)} & 3) - 2");
        if (dice.Chance(30)) return type.Narrow($"({Numeric(type, depth)} & 63) + 1");
        string literal = Literal(type);
        return literal.Split(')', '(').Any(part => part.TrimEnd('u', 'U', 'L') is "0" or "-1") ? $"({type})10" : literal;
    }

    string Real(Number type, int depth) => dice.Choose(
        (12, () => Binary(type, depth, "+", "-", "*", "/", "+", "-", "*")),
        (1, () => Binary(type, depth, "%")),
        (1, () => $"(-{Numeric(type, depth)})"),
        (3, () => $"{type}.{dice.Pick("Abs", "Sqrt", "Floor", "Ceiling", "Round", "Truncate")}({Numeric(type, depth)})"),
        (1, () => $"{type}.{dice.Pick("MinNumber", "MaxNumber", "MinMagnitude", "MaxMagnitude")}({Numeric(type, depth)}, {Operand(type, depth)})"));

    string Condition(int depth)
    {
        Number type = world.AnyNumber();
        int below = depth - 1, low = dice.Below(20), nests = depth > 0 ? 1 : 0;
        return Remembered(new Flag(), () => dice.Choose(
            (10, () => $"({Numeric(type, below)} {dice.Pick("<", "<=", ">", ">=", "==", "!=")} {Operand(type, below)})"),
            (3, () => $"(({Numeric(Number.Int, below)} & {1 << dice.Below(5)}) {dice.Pick("==", "!=")} 0)"),
            (1, () => $"((uint){Numeric(Number.Int, below)} < (uint){Numeric(Number.Int, below)})"),
            (2, () => $"({Numeric(type, below)} is {dice.Pick($">= {low} and <= {low + 9}", $"< {low + 1} or > {low + 30}", $"{low} or {low + 1} or {low + 4}")})"),
            (5, () => Readable(new Flag())?.Code),
            (4 * nests, () => $"({Condition(below)} {dice.Pick("&&", "||", "&&", "||", "&", "|", "^", "==")} {Condition(below)})"),
            (nests, () => $"(!{Condition(below)})"),
            (nests, () => Call(new Flag(), below)),
            (2 * nests * world[Feature.Vectors], () => VectorTest(below)),
            (3 * nests * (world[Feature.Classes] + ownSorts.Count), () => ObjectTest(below))));
    }
}

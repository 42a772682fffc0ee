// Statements, but for loops.
using static World;

sealed partial class Body
{
    const int MaxNesting = 3;

    string Statement()
    {
        Cost += context.Trips;
        int nests = context.Nesting < MaxNesting && dice.Below(MaxNesting) >= context.Nesting ? 1 : 0, throws = isTame ? 0 : world[Feature.Exceptions];
        return dice.Choose(
            (6, Declaration),
            (14, Assignment),
            (5, () => Find(_ => true) is { } place ? Observation(place) : null),
            (4, () => Call(null, 1) is { } call ? $"_ = {call};" : null),
            (world[Feature.Arrays] + world[Feature.Aliases], BulkChange),
            (2 * world[Feature.Aliases], Alias),
            (1 + world[Feature.Jumps], () => Exit() is { } exit ? $"if ({Condition(1)}) {exit}" : null),
            (throws, () => TakesRisk() ? $"if ({Condition(1)}) {Throw()}" : null),
            (seesStatics && context.Trips < 5 && world.Composites.Count > 0 ? 1 : 0, () => dice.Chance(30) ? "Collect();" : null),
            (6 * nests, () => $"if ({Condition(2)}) {Block()}" + (dice.Chance(50) ? $" else {Block()}" : "")),
            (2 * nests * world[Feature.Classes], TypeSwitch),
            (2 * nests * world[Feature.Jumps], Switch),
            (4 * nests * throws, Try),
            (nests * (3 + 4 * world[Feature.Loops]), Loop));
    }

    string Block(Action? prepare = null) => Nested(() =>
    {
        prepare?.Invoke();
        return Braces(dice.Several(1, 3, Statement));
    });

    string Declaration()
    {
        Sort sort = AnySort();
        if (sort is ArrayOf { Element: Number element } && dice.Chance(35))
        {
            bool isOnStack = context is { IsInHandler: false, Trips: < 20 } && dice.Chance(40);
            string span = isOnStack ? $"stackalloc {element}[{Length()}]" : Value(new SpanOf(element), 1);
            return $"Span<{element}> {Declare(new SpanOf(element), isWritable: false, canBeCaptured: false).Code} = {span};";
        }
        string value = Value(sort, 2);
        return $"{sort} {Declare(sort).Code} = {value};";
    }

    string? Alias()
    {
        if (Writable(sort => sort is not Function) is not { } first || Writable(first.Sort.Equals) is not { } second) return null;
        if (dice.Chance(20)) return $"Swap(ref {first.Code}, ref {second.Code});";
        string target = dice.Pick(first.Code, $"{Condition(0)} ? ref {first.Code} : ref {second.Code}", $"Either({Condition(0)}, ref {first.Code}, ref {second.Code})");
        return $"ref {first.Sort} {Declare(first.Sort, "r", canBeCaptured: false).Code} = ref {target};";
    }

    string Assignment()
    {
        Place target = (dice.Chance(35) ? Writable(sort => sort is not Number) : null) ?? Writable(_ => true) ?? new("h", Number.Long);
        if (target.Sort is not Number type || dice.Chance(50)) return $"{target.Code} = {Value(target.Sort, dice.Between(0, 3))};";
        return $"{target.Code} {(type.IsFloat ? dice.Pick("+=", "-=", "*=") : dice.Pick("+=", "+=", "-=", "*=", "^=", "|=", "&="))} {Operand(type, 2)};";
    }

    string? BulkChange()
    {
        if (Find(place => place.Sort is ArrayOf { Element.IsReference: false } or SpanOf) is not { Sort: Sequence type } items) return null;
        string Slice(Place place) => $"{place.Code}.{(type is SpanOf ? "Slice" : "AsSpan")}({dice.Below(2)}, 3)";
        return dice.Choose(
            (2, () => $"{Slice(items)}.CopyTo({Slice(Readable(type) ?? items)});"),
            (1, () => $"{Slice(items)}.Fill({Value(type.Element, 1)});"),
            (type.Element is Number ? 1 : 0, () => $"{Slice(items)}.Clear();"));
    }

    // Reading one number lets an object stay out of the heap, where folding all of it may not.
    string Observation(Place whole)
    {
        Place seen = (dice.Chance(50) ? Descend(whole, place => place.Sort is Number) : null) ?? whole;
        return seesStatics && dice.Chance(25) ? $"Log({Fold(seen.Code, seen.Sort)});" : $"h = h * 31 + {Fold(seen.Code, seen.Sort)};";
    }

    string Return() => result is Number number ? $"return ({number})(h + {Fold(Numeric(number, 2), number)});" : $"return {Value(result!, 2)};";

    string? Exit() => context.CanBreak ? dice.Pick("break;", "continue;") : context.CanReturn && dice.Chance(50) ? Return() : null;

    string Throw() => string.Format(dice.Pick("throw new Oops({0});", "throw new WorseOops({0});", "Fail({0});"), Operand(Number.Int, 1));

    string? TypeSwitch()
    {
        Sort sort = dice.Chance(70) && world.Composites.Count > 0 ? dice.Pick(world.Composites) : AnySort();
        if (sort is Optional or Function) return null;
        string value = Value(new Anything(), 1), name = "", block = Block(() => name = Declare(sort).Code);
        return $"if ({value} is {sort} {name}) {block}" + (dice.Chance(40) ? $" else {Block()}" : "");
    }

    string Switch()
    {
        int first = dice.Pick(0, 0, 1, -2), stride = dice.Pick(1, 1, 1, 3);
        string subject = Numeric(Number.Int, 1) + dice.Pick("", " & 7", " % 6");
        var labels = Enumerable.Range(0, dice.Between(2, 6)).Select(index => first + index * stride).ToList();
        string Arm(int label) => dice.Chance(20) ? "" : $" {Nested(() => Braces([Statement()]))} {(dice.Chance(20) && label != labels[^1] ? $"goto case {label + stride}" : "break")};";
        return $"switch ({subject}) {Braces([.. labels.Select(label => $"case {label}:{Arm(label)}"), $"default: {Nested(() => Braces([Assignment()]))} break;"])}";
    }

    string? Try()
    {
        // A throw costs as much as many statements.
        if (context.Trips > 20) return null;
        bool hasFinally = dice.Chance(35);
        int catches = hasFinally ? dice.Below(2) : dice.Between(1, 2);
        string code = "try " + Nested(() =>
        {
            if (catches > 0) context.Risk = 20;
            return Braces([.. dice.Several(1, 3, Statement), dice.Chance(40) && catches > 0 ? $"if ({Condition(1)}) {Throw()}" : "", Assignment()]);
        });
        for (int index = catches; index > 0; index--)
        {
            string name = world.NewName("e"), type = index > 1 ? dice.Pick("Oops", "WorseOops", "ArithmeticException", "IndexOutOfRangeException") : "Exception";
            code += $" catch ({type} {name}) " + Nested(() =>
            {
                context.IsInHandler = true;
                string filter = dice.Chance(index > 1 ? 60 : 15) ? $"when ({Condition(2)}) " : "";
                return filter + Braces([$"h = h * 31 + Code({name});", .. dice.Several(0, 2, Statement), dice.Chance(8) ? $"if ({Condition(0)}) throw;" : ""]);
            });
        }
        return !hasFinally ? code : $"{code} finally {Block(() => context = context with { IsInHandler = true, CanBreak = false, CanReturn = false })}";
    }
}

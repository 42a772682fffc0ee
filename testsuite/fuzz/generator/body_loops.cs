// Loops round any statements. Nothing else writes their counters, so they end. kernel.cs has the awkward bounds.
using static World;

sealed partial class Body
{
    string? Loop() => !CanAfford(30) ? null : dice.Choose(
        (5, CountedLoop),
        (4, ElementLoop),
        (1, () => Find(place => place.Sort is ArrayOf or SpanOf) is { Sort: Sequence type } items
            ? Nested(() => $"foreach (var {Declare(type.Element, isWritable: false).Code} in {items.Code}) {LoopBody(10)}") : null),
        (world[Feature.Jumps], LoopWithTwoEntries),
        (world[Feature.Classes], ListWalk));

    string LoopBody(int trips) => Block(() => context = context with { Trips = context.Trips * trips, Nesting = context.Nesting - 1, CanBreak = true });

    string CountedLoop() => Nested(() =>
    {
        Number type = dice.Chance(70) ? Number.Int : dice.Pick(Number.Integers);
        string bound = dice.Chance(50) ? $"{dice.Pick(1, 2, 3, 4, 5, 8, 11)}" : $"({type})({NumberLeaf(Number.Int)} & 7)";
        string limit = world.NewName("n"), i = Declare(type, "i", isWritable: false).Code;
        return dice.Choose(
            (5, () => $"for ({type} {i} = {dice.Below(2)}, {limit} = {bound}; {i} {dice.Pick("<", "<=")} {limit}; {i} += {dice.Pick(1, 1, 1, 2, 3)}) {LoopBody(5)}"),
            (2, () => $"for ({type} {i} = {bound}; {i} {dice.Pick(">", "!=")} 0; {i}--) {LoopBody(5)}"),
            (1, () => $"for ({type} {i} = {bound}; {i} != 0; {i} >>= 1) {LoopBody(3)}"),
            (1, () => $"for ({type} {i} = ({type})({type}.MaxValue - 3); {i} != unchecked(({type})({type}.MaxValue + 2)); {i}++) {LoopBody(5)}"),
            (2, () => $"{{ {type} {i} = 0, {limit} = {bound}; do {LoopBody(5)} while (++{i} < {limit}); }}"));
    });

    // The body may replace the array, unless the loop has a variable of its own for it.
    string? ElementLoop() => Find(place => place.Sort is ArrayOf or SpanOf) is not { Sort: Sequence type } items ? null : Nested(() =>
    {
        string name = !isTame && dice.Chance(50) ? items.Code : Declare(type, isWritable: false, canBeCaptured: false).Code;
        string i = Declare(Number.Int, "i", isWritable: false).Code;
        var (header, neighbour) = dice.Pick(
            ($"int {i} = 0; {i} < {name}.Length; {i}++", i),
            ($"int {i} = 0; {i} < {name}.Length; {i}++", $"{name}.Length - 1 - {i}"),
            ($"int {i} = 1; {i} < {name}.Length; {i}++", $"{i} - 1"),
            ($"int {i} = 0; {i} < {name}.Length - 1; {i} += 2", $"{i} + 1"),
            ($"int {i} = {name}.Length - 1; {i} >= 0; {i}--", $"{i} / 2"));
        foreach (string index in new[] { TakesRisk() ? $"{i} + {dice.Pick(-1, 1, 2)}" : neighbour, i })
            scope.Add(new($"{name}[{index}]", type.Element, CanBeCaptured: false));
        string loop = $"for ({header}) {LoopBody(10)}";
        return name == items.Code ? loop : Braces([$"var {name} = {items.Code};", loop]);
    });

    string LoopWithTwoEntries() => Nested(() =>
    {
        string left = world.NewName("n"), top = world.NewName("Top"), middle = world.NewName("Middle");
        string start = $"int {left} = 4; if ({Condition(1)}) goto {middle};";
        context.Trips *= 4;
        return Braces([start, $"{top}: {Block()}", $"{middle}: {Block()}", $"if (--{left} > 0) {{ if ({Condition(1)}) goto {middle}; goto {top}; }}"]);
    });

    string? ListWalk()
    {
        if (Find(place => place.Sort is Composite type && type.Root.Fields[^1].IsLink) is not { Sort: Composite type } head) return null;
        return Nested(() =>
        {
            string left = world.NewName("n"), node = Declare(type.Root, isWritable: false).Code, link = type.Root.Fields[^1].Name;
            return Braces([$"int {left} = 4;", $"for ({type.Root} {node} = {head.Code}; {node} != null && {left}-- > 0; {node} = {node}.{link}) {LoopBody(4)}"]);
        });
    }
}

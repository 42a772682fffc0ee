// Writes one method's body. This file has its outline, its scope and the places in that scope; body_*.cs have the rest.
// Every body has a number x, and a checksum h of what it has seen.
using static World;

sealed partial class Body
{
    readonly World world;
    readonly Dice dice;
    readonly bool isTame, seesStatics;
    readonly int budget;
    readonly Composite? owner;
    readonly List<Sort> ownSorts = [];
    List<Place> scope = [];
    Sort? result;
    Context context = new();

    // An estimate of the statements that one call executes.
    public int Cost { get; private set; }

    record struct Context(int Risk, int Trips = 1, int Nesting = 0, bool CanBreak = false, bool CanReturn = true, bool IsInHandler = false)
    {
        public Context() : this(0) { }
    }

    public Body(World world, List<Parameter> parameters, bool isTame, int budget, Composite? owner = null)
    {
        (this.world, dice, this.isTame, this.budget, this.owner) = (world, world.Dice, isTame, budget, owner);
        seesStatics = !isTame && dice.Chance(75);
        context.Risk = world.Risk;
        scope.AddRange(parameters.Select(each => new Place(each.Name, each.Sort, each.Sort is not SpanOf, !each.IsByRef && each.Sort is not SpanOf)));
        ownSorts.AddRange(parameters.Select(each => each.Sort).OfType<TypeParameter>());
        if (owner != null) scope.Add(new("this", owner, IsWritable: !owner.IsClass, CanBeCaptured: owner.IsClass));
    }

    public string Test()
    {
        result = Number.Long;
        List<string> lines = ["long h = 0;", .. dice.Several(1, 4, Declaration), .. dice.Several(2, 6, Statement)];
        lines.AddRange(scope.Where(place => IsVariable(place) && dice.Chance(80)).ToList().Select(Observation));
        if (dice.PickOrNull(world.Statics) is { } field) lines.Add(Observation(field));
        return Braces([.. lines, "return h;"]);
    }

    public string Method(Method method)
    {
        result = method.Result;
        List<string> lines = ["long h = 0;", .. dice.Several(0, dice.Pick(0, 2, 4), Statement)];
        if (method is { Receiver: null, Generic: null, Result: Number number } && dice.Chance(15))
        {
            // The first statement, so that nothing has changed x.
            string others = string.Concat(method.Parameters.Skip(1).Select(each => $", {(each.IsByRef ? "ref " : "")}{each.Name}"));
            lines.Insert(1, $"if ((x & 3) != 0) {dice.Pick($"return {method.Name}(x - 1{others})", $"h = {Fold($"{method.Name}(x - 1{others})", number)}")};");
            Cost *= 4;
        }
        if (seesStatics && result is not Number) lines.Add("Log(h);");
        return Braces([.. lines, Return()]);
    }

    public string Constructor(Composite type) => Braces(type.Fields.Where(field => field.IsWritable && !(field.IsLink && dice.Chance(80)))
        .Select(field => $"{field.Name} = {(field.IsLink ? "this" : Value(field.Sort, 1))};"));

    public string StaticConstructor(List<Field> fields)
    {
        context.CanReturn = false;
        scope.Add(new("x", Number.Int));
        scope.AddRange(fields.Select(field => new Place(field.Name, field.Sort, CanBeCaptured: false)));
        return Braces([$"long h = 0; int x = {dice.Below(20)};", .. dice.Several(1, 4, Statement), isTame ? "" : "Log(h + 1);"]);
    }

    bool TakesRisk() => !isTame && dice.Chance(context.Risk);
    bool CanAfford(int cost) => Cost + cost * context.Trips <= budget;
    Sort AnySort() => ownSorts.Count > 0 && dice.Chance(30) ? dice.Pick(ownSorts) : world.AnySort();
    static bool IsVariable(Place place) => place.Code.All(char.IsLetterOrDigit);

    // What `write` declares, and what it changes of the context, ends with it.
    string Nested(Func<string> write)
    {
        var outer = (scope, context);
        scope = [.. scope];
        context.Nesting++;
        string code = write();
        (scope, context) = outer;
        return code;
    }

    Place Declare(Sort sort, string prefix = "v", bool isWritable = true, bool canBeCaptured = true)
    {
        scope.Add(new(world.NewName(prefix), sort, isWritable, canBeCaptured));
        return scope[^1];
    }

    Place? Readable(Sort sort) => Find(place => place.Sort == sort);
    Place? Writable(Func<Sort, bool> fits) => Find(place => place.IsWritable && fits(place.Sort));

    Place? Find(Func<Place, bool> fits)
    {
        for (int attempt = 0; attempt < 16; attempt++)
        {
            List<Place> statics = seesStatics ? world.Statics : world.Constants;
            // The later of two draws, since new variables are what a loop or a test is about.
            Place root = statics.Count > 0 && dice.Chance(8 + 8 * world[Feature.Statics]) ? dice.Pick(statics)
                : scope[Math.Max(dice.Below(scope.Count), dice.Below(scope.Count))];
            if (Descend(root, fits) is { } found) return found;
        }
        return null;
    }

    Place? Descend(Place root, Func<Place, bool> fits)
    {
        Place? found = null, place = root;
        for (int depth = 0; depth < 5 && place != null; depth++, place = Part(place))
        {
            if (fits(place) && (found == null || dice.Chance(40))) found = place;
        }
        return found;
    }

    Place? Part(Place whole)
    {
        bool isWritable = whole.IsWritable || whole.Sort.IsReference || whole.Sort is SpanOf;
        switch (whole.Sort)
        {
            case Composite type:
                Field field = dice.Pick(type.AllFields.ToList());
                string code = $"{whole.Code}.{field.Name}";
                return field.IsLink && !TakesRisk() ? new($"({code} ?? {whole.Code})", field.Sort, false) : new(code, field.Sort, isWritable && field.IsWritable);
            case Sequence items:
                return new($"{whole.Code}[{Index(items is InlineArray ? null : whole.Code)}]", items.Element, isWritable);
            case Grid grid:
                return new($"{whole.Code}[{Index(null)}, {Index(null)}]", grid.Element);
            case Text:
                return new($"((int){whole.Code}[{Index(whole.Code)}])", Number.Int, false);
            case Number { IsFloat: false } number when whole.IsWritable && dice.Chance(3 * world[Feature.Aliases]):
                Number part = dice.Pick(Number.Integers.Where(other => other.Bits <= number.Bits).ToList());
                return new($"Unsafe.Add(ref Unsafe.As<{number}, {part}>(ref {whole.Code}), {dice.Below(number.Bits / part.Bits)})", part);
            default:
                return null;
        }
    }

    string Index(string? sequence)
    {
        string index = dice.PickOrNull(scope.Where(place => place.Sort == Number.Int && IsVariable(place)))?.Code ?? "(int)x";
        if (TakesRisk()) return dice.Pick(index, $"{index} & 7", $"{index} % 5", $"(byte){index} >> 5", $"{index} - 1");
        return dice.Choose(
            (5, () => $"{dice.Below(Sort.MinLength)}"),
            (4, () => $"{index} & 3"),
            (1, () => $"{index} >>> 30"),
            (sequence?.Length < 20 ? 2 : 0, () => dice.Pick($"{sequence}.Length - 1", $"(int)((uint){index} % (uint){sequence}.Length)")));
    }
}

// Writes one class of tests, with types, static state and methods of its own.
using static World;

sealed partial class TestClass(Dice dice)
{
    public const int Tests = 10;

    readonly World world = new(dice);
    readonly List<string> members = [];

    public string Write(string name)
    {
        DeclareTypes();
        List<Action> steps = [.. dice.Several<Action>(1, 3, () => AddStaticMethod), .. DeclareStatics()];
        if (world.Composites.Count > 0) steps.AddRange(dice.Several<Action>(1, 3, () => AddInstanceMethod));
        foreach (Action step in steps.OrderBy(_ => dice.Next())) step();
        for (int test = 0; test < Tests; test++)
        {
            string body = dice.Choose((6, TestBody), (3 + 2 * world[Feature.Loops], () => Kernel.Write(world, members)), (1, () => Probe.Write(world, members)));
            members.Add($"[MethodImpl(Apart)] public static long Test{test}(int x) {body}");
        }
        return $"static class {name} {Braces([.. TypeDefinitions(), .. members])}";
    }

    string TestBody() => new Body(world, [new("x", Number.Int)], isTame: false, budget: 1500).Test();

    string Inlining() => dice.Pick("", "", "[MethodImpl(Apart)] ", "[MethodImpl(Inline)] ");

    Method NewMethod(Sort? receiver)
    {
        TypeParameter? generic = dice.Chance(20 * world[Feature.Generics]) ? new(dice.PickOrNull(world.Sorts.OfType<Interface>())) : null;
        List<Parameter> parameters = [new("x", Number.Int)];
        if (generic != null) parameters.Add(new("t", generic));
        parameters.AddRange(dice.Several(0, dice.Chance(10) ? 10 : 3, () =>
        {
            Sort sort = generic != null && dice.Chance(30) ? generic : world.AnySort();
            if (sort is ArrayOf { Element: Number element } && dice.Chance(40)) return new Parameter(world.NewName("p"), new SpanOf(element));
            return new Parameter(world.NewName("p"), sort, sort is not Function && dice.Chance(10 + 15 * world[Feature.Aliases]));
        }));
        Sort result = generic != null && dice.Chance(40) ? generic : world.AnySort();
        return new(world.NewName("M"), receiver, result is Function ? Number.Long : result, parameters, generic, IsTame: dice.Chance(35));
    }

    string Define(Method method, Composite? owner)
    {
        var body = new Body(world, method.Parameters, method.IsTame, budget: 100, owner);
        string code = body.Method(method);
        method.Cost = Math.Max(method.Cost, body.Cost);
        return code;
    }

    void AddStaticMethod()
    {
        Method method = NewMethod(null);
        members.Add($"{Inlining()}static {method.Signature(true)} {Define(method, null)}");
        world.Methods.Add(method);
    }

    void AddInstanceMethod()
    {
        Sort receiver = dice.Pick<Sort>([.. world.Composites.Where(type => type.Base == null), .. world.Sorts.OfType<Interface>()]);
        Method method = NewMethod(receiver);
        bool hasDefault = dice.Chance(25), isVirtual = receiver is Composite { IsClass: true } && dice.Chance(80);
        if (receiver is Interface declarer) declarer.Members.Add(method.Signature(true) + (hasDefault ? " " + Define(method, null) : ";"));
        foreach (Composite type in world.Composites.Where(type => type.Is(receiver)))
        {
            bool isFirst = type == receiver || type.Interfaces.Contains(receiver), overrides = isVirtual && !isFirst;
            if (isFirst ? receiver is Interface && hasDefault && dice.Chance(50) : !overrides || dice.Chance(40)) continue;
            string modifier = overrides ? "override " : isVirtual ? "virtual " : "";
            type.Members.Add($"{Inlining()}public {modifier}{method.Signature(!overrides)} {Define(method, type)}");
        }
        world.Methods.Add(method);
    }

    // Declares the fields now, and returns the steps that write the classes. So constructors can form cycles.
    List<Action> DeclareStatics() => dice.Several<Action>(world[Feature.Statics], world[Feature.Statics] + 1, () =>
    {
        string name = world.NewName("H");
        bool hasConstructor = world.Likes(Feature.Statics) && dice.Chance(50), isGeneric = dice.Chance(15 * world[Feature.Generics]);
        List<Field> fields = dice.Several(1, 4, () => new Field(world.NewName("s"), StorableSort(), IsWritable: dice.Chance(65)));
        foreach (string owner in isGeneric ? [name + "<int>", name + "<string>"] : new[] { name })
            world.Statics.AddRange(fields.Select(field => new Place($"{owner}.{field.Name}", field.Sort, field.IsWritable)));
        return () =>
        {
            List<string> lines = [.. fields.Select(StaticField)];
            if (hasConstructor) lines.Add($"static {name}() {new Body(world, [], isTame: dice.Chance(40), budget: 300).StaticConstructor(fields)}");
            members.Add($"static class {name}{(isGeneric ? "<U>" : "")} {Braces(lines)}");
            if (hasConstructor || isGeneric) return;
            world.Constants.AddRange(fields.Where(field => field is { IsWritable: false, Sort: Number })
                .Select(field => new Place($"{name}.{field.Name}", field.Sort, IsWritable: false)));
        };
    });

    // When an initializer runs is not specified, so it is tame.
    string StaticField(Field field)
    {
        if (field is { IsWritable: true, Sort: Number } && dice.Chance(30))
            return $"{dice.Pick("", "", "[ThreadStatic] ")}public static {field.Sort} {field.Name};";
        var initializer = new Method(world.NewName("M"), null, field.Sort, [new("x", Number.Int)], null, IsTame: true);
        members.Add($"static {initializer.Signature(true)} {Define(initializer, null)}");
        return $"public static {(field.IsWritable ? "" : "readonly ")}{field.Sort} {field.Name} = {initializer.Name}({dice.Below(20)});";
    }
}

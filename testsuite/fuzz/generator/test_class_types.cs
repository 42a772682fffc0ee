// Declares a test class's types. The fields of each are of earlier ones, so that every constructor ends.
using static World;

sealed partial class TestClass
{
    readonly List<Interface> interfaces = [];

    void DeclareTypes()
    {
        if (world.Likes(Feature.Classes) || world.Likes(Feature.Generics))
        {
            world.Sorts.Add(new Anything());
            interfaces.AddRange(dice.Several(0, 2, () => new Interface(world.NewName("I"), [])));
        }
        if (world.Likes(Feature.Delegates)) world.Sorts.Add(new Function());
        if (dice.Chance(15)) world.Sorts.Add(new Text());
        if (dice.Chance(15)) world.Sorts.Add(new Optional(world.AnyNumber()));
        List<Action> steps = [];
        void Plan(Feature feature, int most, Action step)
        {
            if (world.Likes(feature)) steps.AddRange(dice.Several(1, Math.Min(world[feature] + 1, most), () => step));
        }
        Plan(Feature.Structs, 3, () => dice.Pick<Action>(AddStruct, AddStruct, AddStruct, AddUnion, AddInlineArray)());
        Plan(Feature.Classes, 2, AddFamily);
        Plan(Feature.Arrays, 4, AddArray);
        Plan(Feature.Vectors, 2, () => world.Sorts.Add(new Vector(dice.Pick(64, 128, 128, 128, 128, 256), world.AnyNumber())));
        foreach (Action step in steps.OrderBy(_ => dice.Next())) step();
    }

    // A delegate that others could reach might come to call itself.
    Sort StorableSort() => world.AnySort() is var sort and not Function ? sort : world.AnyNumber();

    List<Field> NewFields(int least, int most) => dice.Several(least, most, () => new Field(world.NewName("f"), StorableSort()));

    void AddArray() => world.Sorts.Add(dice.Chance(10) ? new Grid(world.AnyNumber()) : new ArrayOf(dice.Chance(60) && StorableSort() is var sort and not Grid ? sort : world.AnyNumber()));

    void AddInlineArray()
    {
        var type = new InlineArray(world.NewName("B"), world.AnyNumber());
        members.Add($"[InlineArray({dice.Between(Sort.MinLength, 9)})] public struct {type} {{ {type.Element} first; }}");
        world.Sorts.Add(type);
    }

    void AddStruct()
    {
        var type = new Composite(world.NewName("S"), IsClass: false);
        type.Fields.AddRange(NewFields(1, dice.Pick(2, 4, 7)));
        Add([type]);
    }

    // Floats are only read, which keeps the bits of a NaN out of the integers.
    void AddUnion()
    {
        var type = new Composite(world.NewName("U"), IsClass: false) { Modifiers = "[StructLayout(LayoutKind.Explicit)] " };
        int size = dice.Pick(8, 8, 16, 24);
        foreach (Number number in dice.Several(2, 6, () => dice.Pick(Number.All)))
            type.Fields.Add(new(world.NewName("f"), number, IsWritable: !number.IsFloat));
        type.Members.AddRange(type.Fields.Select(field => (field, Size: ((Number)field.Sort).Bits / 8))
            .Select(part => $"[FieldOffset({dice.Below(size / part.Size) * part.Size})] public {part.field.Sort} {part.field.Name};"));
        Add([type], hasDeclaredFields: true);
    }

    void AddFamily()
    {
        List<Composite> family = [new(world.NewName("C"), IsClass: true)];
        family[0].Fields.AddRange(NewFields(1, 3));
        if (dice.Chance(60)) family[0].Fields.Add(new(world.NewName("f"), family[0], IsLink: true));
        for (int count = dice.Below(5); count > 0; count--)
        {
            family.Add(new(world.NewName("C"), IsClass: true, dice.Pick(family)));
            family[^1].Fields.AddRange(NewFields(0, 2));
        }
        foreach (Composite type in family.Where(_ => dice.Chance(30)))
            type.Modifiers = family.Any(other => other.Base == type) ? "abstract " : type.Base != null ? "sealed " : "";
        Add(family);
    }

    void Add(List<Composite> types, bool hasDeclaredFields = false)
    {
        foreach (Composite type in types)
        {
            if (!hasDeclaredFields) type.Members.AddRange(type.Fields.Select(field => $"public {field.Sort} {field.Name};"));
            type.Interfaces.AddRange(interfaces.Where(candidate => !type.Is(candidate) && dice.Chance(40)));
            string body = new Body(world, [new("x", Number.Long)], isTame: true, budget: 0).Constructor(type);
            type.Members.Add($"public {type}(long x){(type.Base != null ? " : base(x + 1)" : "")} {body}");
        }
        world.Composites.AddRange(types);
        world.Sorts.AddRange([types[0], types[0], dice.Pick(types)]);
        world.Sorts.AddRange(interfaces.Where(candidate => world.Instances(candidate).Any()).Except(world.Sorts).ToList());
    }

    IEnumerable<string> TypeDefinitions()
    {
        foreach (Interface type in interfaces) yield return $"public interface {type} {Braces(type.Members)}";
        foreach (Composite type in world.Composites)
        {
            string bases = string.Join(", ", type.Interfaces.Prepend<Sort?>(type.Base).OfType<Sort>());
            yield return $"{type.Modifiers}public {(type.IsClass ? "class" : "struct")} {type}{(bases != "" ? " : " + bases : "")} {Braces(type.Members)}";
            if (type.Base == null) yield return $"static long Fold({type} v, int d) {FoldFields(type)}";
        }
        var cases = world.Composites.Where(type => type.Base == null).Concat<Sort>(world.Numbers.Distinct())
            .Select((sort, index) => $"if (o is {sort} v{index}) return {index} + {Fold($"v{index}", sort, "d")};");
        yield return $"static long Fold(object o, int d) {Braces(["if (o == null || d < 0) return 3;", .. cases, "return 5;"])}";
    }

    string FoldFields(Composite root)
    {
        string Sum(Composite type, string value) => string.Concat(type.Fields.Select(field => $" h = h * 31 + {Fold($"{value}.{field.Name}", field.Sort, "d - 1")};"));
        var heirs = world.Composites.Where(type => type != root && type.Root == root).Select(type => $"if (v is {type} v{type}) {{ h++;{Sum(type, "v" + type)} }}");
        return Braces([(root.IsClass ? "if (v == null || d < 0) return 1; " : "") + "long h = 0;" + Sum(root, "v"), .. heirs, "return h;"]);
    }
}

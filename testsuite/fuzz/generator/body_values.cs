// Expressions of every other type: allocation, casts, calls and delegates.
sealed partial class Body
{
    string Value(Sort sort, int depth)
    {
        if (sort is Number number) return Operand(number, depth);
        if (sort is Flag) return dice.Chance(15) ? dice.Pick("true", "false") : Condition(depth);
        int nests = depth > 0 && sort is not SpanOf ? 1 : 0, below = depth - 1;
        return dice.Choose(
            (depth > 0 ? 6 : 30, () => Readable(sort)?.Code),
            (sort is Vector ? 16 : 6, () => New(sort, depth)),
            (nests, () => $"({Condition(below)} ? {Value(sort, below)} : {Value(sort, below)})"),
            (nests, () => $"Opaque<{sort}>({Value(sort, below)})"),
            (4 * nests, () => Call(sort, below)),
            (sort.IsReference ? 4 : 0, () => Find(place => place.Sort is Composite type && type.Is(sort)) is { } heir ? $"(({sort}){heir.Code})" : null),
            (sort is Composite or Interface or ArrayOf or TypeParameter ? 2 * nests : 0, () => Cast(sort, below)),
            (sort.IsReference ? 1 : 0, () => TakesRisk() ? $"default({sort})" : null));
    }

    string Cast(Sort sort, int depth) =>
        TakesRisk() ? $"(({sort}){Value(new Anything(), depth)})"
        : sort.IsReference && dice.Chance(60) ? $"(({Value(new Anything(), depth)} as {sort}) ?? {Value(sort, depth)})"
        : $"Or<{sort}>({Value(new Anything(), depth)}, {Value(sort, depth)})";

    string Length() => dice.Chance(60) ? $"{dice.Pick(4, 4, 5, 8, 9, 17)}" : $"({NumberLeaf(Number.Int)} & 15) + {Sort.MinLength}";

    string New(Sort sort, int depth)
    {
        int below = depth - 1;
        switch (sort)
        {
            case Composite or Interface:
                Composite type = dice.PickOrNull(world.Instances(sort))!;
                Cost += context.Trips;
                string creation = $"new {type}({Operand(Number.Long, below)})";
                if (depth > 0 && dice.Chance(40) && dice.Pick(type.AllFields.ToList()) is { IsWritable: true } field)
                    creation += $" {{ {field.Name} = {Value(field.Sort, below)} }}";
                return $"(({sort}){creation})";
            case Anything:
                Sort boxed = AnySort();
                return boxed is Anything or Function || depth < -1 ? "default(object)" : $"((object){Value(boxed, below)})";
            case ArrayOf { Element: Number element } when dice.Chance(70):
                return dice.Chance(30) ? $"(new {element}[{Length()}])" : $"Numbers<{element}>({Length()}, {Operand(Number.Long, below)})";
            case ArrayOf { Element: Composite { IsClass: true } element } when TakesRisk():
                return $"(({sort}){New(new ArrayOf(dice.PickOrNull(world.Instances(element))!), below)})";
            case ArrayOf array:
                return array.Element is Number || depth > 0 && dice.Chance(40)
                    ? $"(new {array} {{ {string.Join(", ", dice.Several(4, 5, () => Value(array.Element, 0)))} }})"
                    : $"Fill<{array.Element}>({array.New(Length())}, {Value(array.Element, below)}, {Value(array.Element, below)})";
            case SpanOf span:
                return View(span, below);
            case Grid grid:
                return $"(new {grid.Element}[{Sort.MinLength}, {Length()}])";
            case Optional optional:
                return dice.Chance(30) ? $"default({sort})" : $"(({sort}){Operand(optional.Element, below)})";
            case Text:
                return dice.Pick("\"four\"", "\"a longer text\"", "\"\\u8000\\uffff\\0\\u0080!\"");
            case Function:
                return Lambda();
            case Vector vector:
                return NewVector(vector, depth);
            case TypeParameter:
                return "t";
            default:
                return $"default({sort})";
        }
    }

    string View(SpanOf span, int depth)
    {
        var element = (Number)span.Element;
        Place? wider = Find(place => place.Sort is ArrayOf { Element: Number { IsFloat: false } other } && other.Bits >= element.Bits);
        if (!element.IsFloat && wider != null && dice.Chance(15 * world[Feature.Aliases]))
            return $"MemoryMarshal.Cast<{((ArrayOf)wider.Sort).Element}, {element}>({wider.Code}.AsSpan())";
        return $"new {span}({Value(new ArrayOf(element), depth)})" + (TakesRisk() ? $".Slice({NumberLeaf(Number.Int)} & 7)" : "");
    }

    string ObjectTest(int depth)
    {
        Sort sort = dice.Chance(60) && world.Composites.Count > 0 ? dice.Pick(world.Composites) : AnySort();
        string value = Value(new Anything(), depth);
        return dice.Choose(
            (sort is Optional ? 0 : 5, () => $"({value} is {sort})"),
            (1, () => $"({value} is {dice.Pick("object[]", "ValueType", "IComparable", "uint[]", $"System.Collections.Generic.IEnumerable<{sort}>")})"),
            (1, () => $"({value}?.GetType() == typeof({sort}))"),
            (1, () => $"({value} == null)"),
            (2, () => Find(place => place.Sort is Composite { IsClass: true } or Interface or ArrayOf) is { } other ? $"({value} == (object){other.Code})" : null),
            (ownSorts.Count > 0 ? 2 : 0, () => dice.Pick($"(typeof(T) == typeof({sort}))", "typeof(T).IsValueType")));
    }

    // Calls a method that gives `wanted`, or for null anything.
    string? Call(Sort? wanted, int depth)
    {
        bool Fits(Method method) => wanted == null || (method.Result is TypeParameter generic ? CanBe(generic, wanted) : method.Result == wanted || (method.Result, wanted) is (Number, Number));
        if (dice.PickOrNull(world.Methods.Where(method => Fits(method) && (method.IsTame || !isTame) && CanAfford(method.Cost + 1))) is not { } method) return null;

        Sort? argument = method.Generic == null ? null : method.Result == method.Generic && wanted != null ? wanted
            : dice.PickOrNull(world.Sorts.Concat(world.Numbers).Concat(ownSorts).Where(sort => CanBe(method.Generic, sort)));
        List<string> arguments = [];
        foreach (Parameter parameter in method.Parameters)
        {
            Sort sort = parameter.Sort is TypeParameter ? argument! : parameter.Sort;
            if (!parameter.IsByRef) arguments.Add(Value(sort, Math.Min(depth, 1)));
            else arguments.Add("ref " + (Writable(sort.Equals)?.Code ?? $"Cell<{sort}>({Value(sort, 0)})"));
        }
        Cost += (method.Cost + 1) * context.Trips;
        string receiver = method.Receiver == null ? "" : method.Receiver is Interface && ownSorts is [TypeParameter own, ..] && own.Constraint == method.Receiver
            ? "t." : $"{Value(method.Receiver, depth)}.";
        string call = $"{receiver}{method.Name}{(argument != null ? $"<{argument}>" : "")}({string.Join(", ", arguments)})";
        return wanted is Number && method.Result != wanted ? $"({wanted}){call}" : call;
    }

    static bool CanBe(TypeParameter parameter, Sort sort) => sort is not (SpanOf or Function) &&
        (parameter.Constraint == null || sort == parameter.Constraint || sort == parameter || sort is Composite type && type.Is(parameter.Constraint));

    const int LambdaCost = 10;

    string? Invocation(int depth)
    {
        if (!CanAfford(LambdaCost) || Readable(new Function()) is not { } function) return null;
        Cost += LambdaCost * context.Trips;
        return $"{function.Code}({Operand(Number.Int, depth)})";
    }

    // A lambda is a small method of its own, which sees no delegate and so cannot come to call itself.
    string Lambda()
    {
        string name = world.NewName("a");
        var body = new Body(world, [], isTame, LambdaCost) { result = Number.Long };
        body.scope.AddRange(scope.Where(place => place.CanBeCaptured && place.Sort is not Function && dice.Chance(50)));
        body.scope.Add(new(name, Number.Int));
        body.context.Nesting = MaxNesting;
        string change = dice.Chance(40) ? body.Assignment() : "";
        return $"(({new Function()})({name} => {{ {change} return {body.Numeric(Number.Long, 2)}; }}))";
    }
}

// The types and members of a generated program. Unless a test takes a risk, only an `object` or a link is ever null,
// and every array, span and string has at least MinLength elements.
abstract record Sort(string Name)
{
    public const int MinLength = 4;

    public virtual bool IsReference => false;
    public sealed override string ToString() => Name;
}

sealed record Number(string Name, int Bits, bool IsSigned, bool IsFloat = false) : Sort(Name)
{
    public static readonly Number Byte = new("byte", 8, false), Int = new("int", 32, true),
        UInt = new("uint", 32, false), Long = new("long", 64, true), NInt = new("nint", 64, true);
    public static readonly Number[] Integers =
        [new("sbyte", 8, true), Byte, new("short", 16, true), new("ushort", 16, false), Int, UInt, Long, new("ulong", 64, false), NInt, new("nuint", 64, false)];
    public static readonly Number[] All = [.. Integers, new("float", 32, true, true), new("double", 64, true, true)];

    public bool IsNative => Name[0] == 'n';

    // C# computes with the small types as int.
    public string Narrow(string code) => Bits < 32 ? $"({Name})({code})" : $"({code})";
}

sealed record Flag() : Sort("bool");
sealed record Optional(Number Element) : Sort($"{Element}?");
sealed record Vector(int Bits, Number Element) : Sort($"Vector{Bits}<{Element}>")
{
    public string Class => $"Vector{Bits}";
    public int Lanes => Bits / Element.Bits;
}

abstract record Reference(string Name) : Sort(Name)
{
    public override bool IsReference => true;
}

sealed record Anything() : Reference("object");
sealed record Text() : Reference("string");
sealed record Function() : Reference("Func<int, long>");
sealed record Interface(string Name, List<string> Members) : Reference(Name);
sealed record Grid(Number Element) : Reference($"{Element}[,]");
sealed record TypeParameter(Interface? Constraint) : Sort("T");

abstract record Sequence(string Name, Sort Element) : Sort(Name);
sealed record SpanOf(Sort Element) : Sequence($"Span<{Element}>", Element);
sealed record InlineArray(string Name, Sort Element) : Sequence(Name, Element);
sealed record ArrayOf(Sort Element) : Sequence($"{Element}[]", Element)
{
    public override bool IsReference => true;

    public string New(string length) => Element is ArrayOf inner ? inner.New(length) + "[]" : $"new {Element}[{length}]";
}

sealed record Field(string Name, Sort Sort, bool IsWritable = true, bool IsLink = false);

// A struct or a class. Each has a constructor that sets all its fields from a long.
sealed record Composite(string Name, bool IsClass, Composite? Base = null) : Sort(Name)
{
    public readonly List<Field> Fields = [];
    public readonly List<Interface> Interfaces = [];
    public readonly List<string> Members = [];
    public string Modifiers = "";

    public override bool IsReference => IsClass;
    public bool IsAbstract => Modifiers == "abstract ";
    public Composite Root => Base?.Root ?? this;
    public IEnumerable<Field> AllFields => Base?.AllFields.Concat(Fields) ?? Fields;

    public bool Is(Sort other) => other == this || other is Anything || Interfaces.Contains(other) || Base?.Is(other) == true;
    public bool Equals(Composite? other) => ReferenceEquals(this, other);
    public override int GetHashCode() => Name.GetHashCode();
}

// Code that can be read any number of times: a variable, a part of one, or an expression that was written before.
sealed record Place(string Code, Sort Sort, bool IsWritable = true, bool CanBeCaptured = true);

sealed record Parameter(string Name, Sort Sort, bool IsByRef = false)
{
    public override string ToString() => $"{(IsByRef ? "ref " : "")}{Sort} {Name}";
}

// A method that is tame throws nothing, and touches no state but what it is given.
sealed record Method(string Name, Sort? Receiver, Sort Result, List<Parameter> Parameters, TypeParameter? Generic, bool IsTame)
{
    public int Cost;

    public string Signature(bool hasConstraint) =>
        $"{Result} {Name}{(Generic != null ? "<T>" : "")}({string.Join(", ", Parameters)})" +
        (hasConstraint && Generic?.Constraint is { } constraint ? $" where T : {constraint}" : "");
}

// Every way to run a method or reach a field through reflection, and what the metadata says of members and attributes.
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

[assembly: Mark("assembly")]

[Flags] enum Tint : short { Red = 1, [Mark("green")] Green = 2, Dark = -32768 }

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
class MarkAttribute : Attribute
{
    [Mark("its own constructor")] public MarkAttribute(string? text) => Value = text;
    public MarkAttribute(Type type) => Value = type;
    public MarkAttribute(int unused, object? value) => Value = value;
    public object? Value;
    public Tint[]? Tints { get; set; }
    public override string ToString() => Program.Text(Value) + (Tints is null ? "" : Program.Text(Tints));
}

sealed class TypedAttribute<T>(T value) : Attribute { public override string ToString() => $"{typeof(T).Name} {value}"; }
sealed class UnusedAttribute : Attribute;

[Mark(0, true), Mark(0, 'x'), Mark(0, (sbyte)-3), Mark(0, (short)-300), Mark(0, 70000u), Mark(0, long.MinValue), Mark(0, 1.5f)]
[Mark(0, -2.25), Mark(0, Tint.Red | Tint.Dark), Mark(0, null), Mark((string?)null), Mark(typeof(List<int[]>)), Mark(typeof(Dictionary<,>))]
[Mark(0, new[] { 1, -2 }), Mark(0, new[] { "a", null }), Mark(0, new object[] { 1, "b", Tint.Green }), Mark("tints", Tints = [Tint.Dark])]
[Typed<long>(5)]
class Marked { [return: Mark("result")] public void Method<[Mark("generic")] T>([Mark("parameter")] int x = 4, string y = "y") { } }

record struct Wide(long A, string B, double C, object D, int E);
struct Pair { public float X; public byte Y; public float Sum(int more) => X + Y + more; public void Grow() => Y++; }

interface INamed
{
    string Name();
    string Twice() => Name() + Name();
    string Tag<T>(T value);
}

abstract class Animal : INamed
{
    [Mark("inherited")] public abstract string Name();
    public virtual string Tag<T>(T value) => "animal " + value;
    protected virtual int Legs { get; set; } = 4;
}

sealed class Bird : Animal
{
    public override string Name() => "bird";
    public override string Tag<T>(T value) => $"bird {typeof(T).Name} {value}";
    protected override int Legs => 2;
    public event Action<int>? Sang;
    public void Sing() => Sang?.Invoke(7);
    public string this[int i, string s] => s + i;
    public int Fixed { get; init; }
}

sealed class Lease : IDisposable { void IDisposable.Dispose() { } }

struct Stone : INamed
{
    public int Weight;
    public string Name() => "stone" + Weight++;
    string INamed.Tag<T>(T value) => "stone " + value;
}

static unsafe class Calls
{
    static int cell = 5;
    public static Wide Many(byte a, Wide b, float c, Pair d, Tint e, int? f, string g, double h, char i, decimal j) =>
        b with { B = $"{a} {b.B} {c} {d.Sum(0)} {e} {f} {g} {h} {i} {j}" };
    public static int? Maybe(ref Wide wide, out Tint tint, in long x) { wide.A += x; tint = Tint.Green; return x > 0 ? 1 : null; }
    public static ref int Cell() => ref cell;
    public static sbyte Small(short x) => (sbyte)x;
    public static int* Next(int* p) => p + 1;
    public static int Length(ReadOnlySpan<char> text) => text.Length;
    public static string Join(string left, string right) => left + right;
    // Compiled code passes only one constant, which reflection must not be held to.
    [MethodImpl(MethodImplOptions.NoInlining)] public static int Scale(int x) => x * 10;
    public static T[] Repeat<T>(T item, int count) => Enumerable.Repeat(item, count).ToArray();
}

class Statics<T>
{
    static Statics() => Console.WriteLine("initializing " + typeof(T).Name);
    public static long Plain = 1;
    public static T? Value;
    public static Wide Mixed = new(1, "b", 2, "d", 3);
    [ThreadStatic] public static string? Own;
    public static readonly string Constant = "constant";
}

static class PlainStatics
{
    static PlainStatics() => Console.WriteLine("initializing");
    public static byte Pad = 1;
    public static double Plain = 2;
    public static string Text = "text";
    [ThreadStatic] public static int Own;
}

static unsafe class Program
{
    delegate int Measure(ReadOnlySpan<char> text);
    delegate void OnPair(ref Pair pair);
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

    public static string Text(object? value) =>
        value is Array array ? $"[{string.Join(",", array.Cast<object?>().Select(Text))}]" : value?.ToString() ?? "null";
    static void Show(string label, params object?[] values) => Console.WriteLine($"{label}: {string.Join(" | ", values.Select(Text))}");
    static string Failure(Action action)
    {
        try { action(); } catch (Exception e) { return e.GetType().Name; }
        return "none";
    }

    static void Invocation()
    {
        var wide = new Wide(1, "b", 2.5, "d", 5);
        Show("many", typeof(Calls).GetMethod("Many")!.Invoke(null, [(byte)200, wide, 1.5f, new Pair { X = 1, Y = 2 }, Tint.Dark, 6, "g", 7, 'i', 8.5m]));
        object?[] arguments = [wide, null, 4L];
        Show("by reference", typeof(Calls).GetMethod("Maybe")!.Invoke(null, arguments), arguments, typeof(Calls).GetMethod("Maybe")!.Invoke(null, [wide, null, 0L]));
        Show("results", typeof(Calls).GetMethod("Cell")!.Invoke(null, null), typeof(Calls).GetMethod("Small")!.Invoke(null, [(short)-130]),
            (nint)Pointer.Unbox(typeof(Calls).GetMethod("Next")!.Invoke(null, [Pointer.Box((void*)16, typeof(int*))])!));
        Show("constant argument", Calls.Scale(3), typeof(Calls).GetMethod("Scale")!.Invoke(null, [4]));
        Show("generic", typeof(Calls).GetMethod("Repeat")!.MakeGenericMethod(typeof(Pair)).Invoke(null, [new Pair(), 1]),
            typeof(Calls).GetMethod("Repeat")!.MakeGenericMethod(typeof(string)).Invoke(null, ["s", 2]));
        object stone = new Stone();
        MethodInfo name = typeof(INamed).GetMethod("Name")!;
        Show("dispatch", name.Invoke(new Bird(), null), name.Invoke(stone, null), typeof(INamed).GetMethod("Twice")!.Invoke(stone, null),
            typeof(Animal).GetProperty("Legs", All)!.GetValue(new Bird()), typeof(object).GetMethod("ToString")!.Invoke(12, null));
        Show("generic virtual", typeof(Animal).GetMethod("Tag")!.MakeGenericMethod(typeof(int)).Invoke(new Bird(), [1]),
            typeof(INamed).GetMethod("Tag")!.MakeGenericMethod(typeof(string)).Invoke(stone, ["s"]));
        Show("invokers", MethodInvoker.Create(typeof(Calls).GetMethod("Join")!).Invoke(null, "l", "r"),
            ConstructorInvoker.Create(typeof(Version).GetConstructor([typeof(int), typeof(int)])!).Invoke(1, 2),
            Activator.CreateInstance(typeof(string), 'z', 3), Activator.CreateInstance(typeof(Wide), 1L, "b", 2.0, "d", 3));
        Show("refused", Failure(() => name.Invoke("wrong", null)), Failure(() => name.Invoke(null, null)),
            Failure(() => Activator.CreateInstance(typeof(Animal))));
        Show("interface map", typeof(Lease).GetInterfaceMap(typeof(IDisposable)).TargetMethods[0].Name, new Lease());
    }

    static void Delegates()
    {
        MethodInfo name = typeof(INamed).GetMethod("Name")!, join = typeof(Calls).GetMethod("Join")!;
        var open = name.CreateDelegate<Func<INamed, string>>();
        Show("open", open(new Bird()), open(new Stone()), open.Method == name, open.Target, open == name.CreateDelegate<Func<INamed, string>>(),
            Failure(() => open(null!)), (open + open)(new Bird()), open.DynamicInvoke(new Bird()));
        var pair = new Pair();
        typeof(Pair).GetMethod("Grow")!.CreateDelegate<OnPair>()(ref pair);
        Show("struct", pair.Y, typeof(Pair).GetMethod("Sum")!.CreateDelegate<Func<int, float>>(pair)(2));
        Show("static", join.CreateDelegate<Func<string, string>>("closed ")("over"), join.CreateDelegate<Func<string, string>>(null).Method.Name,
            join.CreateDelegate<Func<string, string, string>>() == new Func<string, string, string>(Calls.Join),
            typeof(Calls).GetMethod("Length")!.CreateDelegate<Measure>()("four"));
        Animal bird = new Bird();
        Show("methods", new Func<string>(bird.Name).Method.DeclaringType, new Func<int, string>(bird.Tag).Method, new Func<int, float>(pair.Sum).Method,
            name.CreateDelegate<Func<string>>(bird) == new Func<string>(bird.Name), Delegate.CreateDelegate(typeof(Func<string>), bird, "Name").DynamicInvoke());
        typeof(Bird).GetEvent("Sang")!.AddEventHandler(bird, new Action<int>(x => Show("event", x)));
        ((Bird)bird).Sing();
    }

    static void Fields([DynamicallyAccessedMembers(DynamicallyAccessedMemberTypes.PublicFields)] Type type, params object[] values)
    {
        FieldInfo[] fields = [.. type.GetFields().Where(field => !field.IsInitOnly)];
        Show("before", [.. fields.Select(field => field.GetValue(null))]);
        foreach (var (field, value) in fields.Zip(values)) field.SetValue(null, value);
        GC.Collect();
        var other = new Thread(() => Show("other thread", [.. fields.Select(field => field.GetValue(null))]));
        other.Start();
        other.Join();
    }

    static void Metadata()
    {
        Show("values", [.. typeof(Marked).GetCustomAttributes(false).Where(a => a.GetType().Namespace is null)]);
        MethodInfo method = typeof(Marked).GetMethod("Method")!;
        Show("places", method.ReturnParameter.GetCustomAttribute<MarkAttribute>(), method.GetParameters()[0].GetCustomAttribute<MarkAttribute>(),
            method.GetGenericArguments()[0].GetCustomAttribute<MarkAttribute>(), typeof(Program).Assembly.GetCustomAttribute<MarkAttribute>(),
            Tint.Green.GetType().GetField("Green")!.GetCustomAttribute<MarkAttribute>(), typeof(Bird).GetMethod("Name")!.GetCustomAttribute<MarkAttribute>(true),
            typeof(MarkAttribute).GetConstructor([typeof(string)])!.GetCustomAttribute<MarkAttribute>(), method.GetCustomAttributes<UnusedAttribute>().Count());
        Show("defaults", [.. method.GetParameters().Select(p => p.DefaultValue)]);
        PropertyInfo indexer = typeof(Bird).GetProperty("Item")!;
        Show("properties", indexer, indexer.CanWrite, indexer.GetValue(new Bird(), [1, "s"]), typeof(Bird).GetEvent("Sang")!.EventHandlerType,
            typeof(Bird).GetProperty("Fixed")!.SetMethod!.ReturnParameter.GetRequiredCustomModifiers(), typeof(Bird).GetMethod("Name")!.GetBaseDefinition().DeclaringType);
        Show("by name", Type.GetType("System.Version, System.Runtime"), Type.GetType("System.Collections.Generic.List`1[[Stone, members]]"), Type.GetType("Absent"),
            typeof(Program).Assembly.EntryPoint, typeof(Program).GetNestedType("Measure", All), Tint.Red | Tint.Green);
    }

    static void Main()
    {
        Invocation();
        Delegates();
        Fields(typeof(PlainStatics), (byte)3, 4.5, new string('t', 2), 6);
        Show("compiled code", PlainStatics.Pad, PlainStatics.Plain, PlainStatics.Text, PlainStatics.Own);
        Fields(typeof(Statics<string>), 2L, "value", new Wide(4, new string('m', 2), 5, 6, 7), "own");
        Fields(typeof(Statics<int>), 3L, 4);
        Show("compiled code", Statics<string>.Plain, Statics<string>.Value, Statics<string>.Mixed, Statics<string>.Own, Statics<int>.Plain, Statics<int>.Value,
            Failure(() => typeof(Statics<int>).GetField("Constant")!.SetValue(null, "")));
        Metadata();
    }
}

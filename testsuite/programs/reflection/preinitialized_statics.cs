// What reflection and casts without a check can change, of the statics and objects that were made at build time.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

static class Reflected
{
    public static int Open = 3;
    public static readonly string Closed = "closed";
    public static readonly long Unread = 8;
    public static readonly object[] Items = ["item"];
    public static readonly Holder Holder = new();
}
static class Generic<T> { public static readonly int Size = Unsafe.SizeOf<T>(); static Generic() { } }
static class Punned { public static readonly Tuple<object, object> Pair = new("first", "second"); }
class Holder { public readonly object Value = "held"; }
abstract class Overlay { public object? First, Second; }

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static string Fresh(char c) => new(c, 2);
    static void Show(params object?[] values) => Console.WriteLine(string.Join(' ', values));

    static void Main()
    {
        RuntimeHelpers.RunClassConstructor(typeof(Reflected).TypeHandle);
        FieldInfo open = typeof(Reflected).GetField("Open")!, closed = typeof(Reflected).GetField("Closed")!;
        Show(open.GetValue(null), closed.GetValue(null), typeof(Reflected).GetField("Unread")!.GetValue(null), typeof(Generic<short>).GetField("Size")!.GetValue(null));
        open.SetValue(null, 4);
        try { closed.SetValue(null, "other"); } catch (FieldAccessException) { Show("refused"); }

        ((object[])typeof(Reflected).GetField("Items")!.GetValue(null)!)[0] = Fresh('a');
        typeof(Holder).GetField("Value")!.SetValue(Reflected.Holder, Fresh('b'));
        Unsafe.As<Overlay>(Punned.Pair).Second = Fresh('c');
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
        for (int i = 0; i < 1000; i++) Fresh('-');
        Show(Reflected.Open, Reflected.Closed, Reflected.Items[0], Reflected.Holder.Value, Punned.Pair.Item2);
    }
}

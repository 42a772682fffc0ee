// The ways in which a field changes between two loads, although no store to it lies between them.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Plain { public int Lent, Other; }
class Fixed { public readonly int Value; public Fixed(int value) => Value = value; }
class Base { protected int size; [MethodImpl(MethodImplOptions.NoInlining)] public Base(int size) => this.size = size; public int Size => size; }
class Derived : Base { public int Seen; public Derived(int n) : base(n) { Seen = size; size *= 2; Seen += size; } }
class Far { public long A, B, C, D, E, Target; }
class Twin { public long A, B, C, D, E, Target; }
class Left { public long A, B, C, D, E, F, Target; }
class Right { public long A, B, C, D, E, F, Target; }
[StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] public Left Left; [FieldOffset(0)] public Right Right; }
[StructLayout(LayoutKind.Sequential)] class Row { public int First, Second; }
class Unset { public object? Cleared; public int ByReference; public void Clear() => Cleared = null; }
class Flag { public bool Stop; }

// Another thread has the object before its constructor sets the field.
class Early
{
    readonly int late;
    readonly Barrier barrier = new(2);
    public int Sum;

    public Early()
    {
        var thread = new Thread(() => { for (int i = 0; i < 2; i++) { Sum += late; barrier.SignalAndWait(); barrier.SignalAndWait(); } });
        thread.Start();
        barrier.SignalAndWait();
        late = 5;
        for (int i = 0; i < 3; i++) barrier.SignalAndWait();
        thread.Join();
    }
}

static class Lazy
{
    public static readonly int Value, Before;
    static Lazy() { Before = Value; Value = Environment.ProcessorCount > 0 ? 4 : 0; Before += Value; }
}

static class Program
{
    static int lent;

    [MethodImpl(MethodImplOptions.NoInlining)] static T Hide<T>(T x) => x;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Set(ref int place, int value) => place = value;
    [MethodImpl(MethodImplOptions.NoInlining)] static int ThroughSpan(Plain plain, Span<int> span) { int x = plain.Lent + lent; span[0] = 7; return x + plain.Lent + lent; }
    [MethodImpl(MethodImplOptions.NoInlining)] static int IntoSpan(Plain plain, Span<int> span) { int x = span[0]; plain.Lent = 9; return x + span[0]; }
    [MethodImpl(MethodImplOptions.NoInlining)] static long Punned(Far far, Twin twin) { long x = far.Target; twin.Target = 3; return x + far.Target; }
    [MethodImpl(MethodImplOptions.NoInlining)] static long United(Left left, Right right) { long x = left.Target; right.Target = 6; return x + left.Target; }
    [MethodImpl(MethodImplOptions.NoInlining)] static int Stepped(Row row, ref int first) { int x = row.Second; Unsafe.Add(ref first, 1) = 8; return x + row.Second; }
    [MethodImpl(MethodImplOptions.NoInlining)] static int Forced(Fixed item) { int x = item.Value; Set(ref Unsafe.AsRef(in item.Value), 20); return x + item.Value; }
    [MethodImpl(MethodImplOptions.NoInlining)] static int FirstUse(int n) { int sum = 0; for (int i = 0; i < n; i++) if (Hide(i) > 0) sum += Lazy.Value; return sum; }

    static void Main()
    {
        var plain = new Plain { Lent = 1, Other = 2 };
        Console.WriteLine($"{ThroughSpan(plain, new(ref plain.Lent))} {ThroughSpan(plain, new(ref lent))} {IntoSpan(plain, new(ref plain.Lent))}");
        var far = new Far();
        var union = new Union { Left = new Left() };
        var row = new Row();
        Hide<object>(new Twin());
        Hide<object>(new Right());
        Console.WriteLine($"{Punned(far, Unsafe.As<Twin>(far))} {United(union.Left, union.Right)} {Stepped(row, ref row.First)} {Forced(new Fixed(1))}");
        var derived = new Derived(Hide(3));
        Console.WriteLine($"{derived.Seen} {derived.Size} {new Early().Sum} {FirstUse(3)} {Lazy.Before}");

        var unset = Hide(new Unset());
        unset.Clear();
        Set(ref unset.ByReference, 2);
        Console.WriteLine($"{unset.Cleared is null} {unset.ByReference}");

        var flag = new Flag();
        var waiter = new Thread(() => { while (!flag.Stop) Hide(0); });
        waiter.Start();
        Thread.Sleep(10);
        flag.Stop = true;
        waiter.Join();
    }
}

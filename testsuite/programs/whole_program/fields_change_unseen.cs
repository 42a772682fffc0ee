// The ways in which a field or a variable changes between two loads, although no store to it lies between them.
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

// A hot loop uses a variable whose address a rare call gets.
unsafe static class Variables
{
    struct Sums { public long Total; public object? Last; public float Half; public byte Small; }
    ref struct Holder { public ref long Place; }
    static long* remembered;

    [MethodImpl(MethodImplOptions.NoInlining)] static void Double(ref Sums sums) { sums.Total *= 2; sums.Half /= 2; sums.Small++; sums.Last = new string('x', 2); GC.Collect(); }
    [MethodImpl(MethodImplOptions.NoInlining)] static long Look(in long value) => value;
    [MethodImpl(MethodImplOptions.NoInlining)] static void PassOn(ref long value, int depth) { if (depth == 0) value++; else PassOn(ref value, depth - 1); Look(depth); }
    [MethodImpl(MethodImplOptions.NoInlining)] static ref long Same(ref long value) => ref value;
    [MethodImpl(MethodImplOptions.NoInlining)] static Holder Hold(ref long value) => new() { Place = ref value };
    [MethodImpl(MethodImplOptions.NoInlining)] static void Remember(ref long value) => remembered = (long*)Unsafe.AsPointer(ref value);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Fail(ref long value) { value = -value; throw new FormatException(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Run(int count)
    {
        Sums sums = default;
        long passed = 0, seen = 0, returned = 0, held = 0, stored = 0, failed = 0, spare = 0;
        ref long alias = ref spare;
        Holder holder = Hold(ref spare);
        for (int i = 0; i < count; i++)
        {
            sums.Total += i; sums.Half += 1; sums.Small += 3; passed += 2; returned++; held++; stored++; failed++;
            alias += 2; holder.Place += 3;
            if (remembered != null) *remembered += 4;
            if (i != 40) continue;
            Double(ref sums);
            PassOn(ref passed, 2);
            seen = Look(passed);
            alias = ref Same(ref returned);
            holder = Hold(ref held);
            Remember(ref stored);
        }
        try { Fail(ref failed); } catch (FormatException) { }
        return $"{sums.Total + 0} {sums.Last} {sums.Half + 0} {sums.Small + 0} {passed} {seen} {returned} {held} {stored} {failed}";
    }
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

        Console.WriteLine(Variables.Run(Hide(5000)));

        var flag = new Flag();
        var waiter = new Thread(() => { while (!flag.Stop) Hide(0); });
        waiter.Start();
        Thread.Sleep(10);
        flag.Stop = true;
        waiter.Join();
    }
}

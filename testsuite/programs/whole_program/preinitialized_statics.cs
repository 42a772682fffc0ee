// Static constructors that run at build time, and those that must not: nothing may tell the difference.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

class Node { public readonly string Name; public readonly Node? Next; public int Visits; public Node(string name, Node? next) { Name = name; Next = next; } }
class Cell { public object? Value; }
class Lent { public object? Value; }
class Cast { public readonly object? Value = "cast"; }
struct Pair { public object? First; public long Second; public void Set(object first) => First = first; }
interface ISettable { void Set(object value); }
struct Boxed : ISettable { public object? Value; public void Set(object value) => Value = value; public override string ToString() => $"{Value}"; }
class Dying { public static int Count; ~Dying() => Count++; }
abstract class Shape { public abstract int Sides { get; } }
class Square : Shape { public override int Sides => 4; }

static class Frozen
{
    public static readonly Node List = new("a", new("b" + Math.Max(1, 2) switch { 2 => "2", _ => "" }, null));
    public static readonly int[] Primes = [2, 3, 5, 7], Changed = [1, 2, 3];
    public static readonly double[,] Grid = { { 1, 2, 3 }, { 4, 5, 6 } };
    public static readonly string[] Indexed = ["x", "y"];
    public static readonly Shape Shape = new Square();
    public static readonly Func<int, int> Static = Math.Abs, Lambda = x => x + 1;
    public static readonly Func<string> Virtual = 5.ToString;
    public static readonly Type Type = typeof(Square), Found = Shape.GetType();
    public static readonly object Gate = new(), Number = 42;
    public static readonly (byte, short, long, float) Mixed = (200, -3, -1L << 40, 0.25f);
    public static readonly decimal Price = 1.25m;
    public static readonly string Text = new('q', 3);
    public static int Counter = 7;
}

// Each of these comes to refer to the heap, in another way.
static class Thawed
{
    public static readonly Cell Cell = new() { Value = Frozen.List };
    public static readonly Lent Lent = new();
    public static readonly Cast Cast = new();
    public static readonly object[] Stored = ["s"], Passed = ["p"];
    public static readonly object[] Aliased = ["a"], Alias = Aliased;
    public static readonly Pair[] Pairs = new Pair[1];
    public static readonly ISettable Box = new Boxed();
    public static readonly List<string> Names = ["n"];
    public static readonly Tuple<Cell> Holder = new(new Cell());
    public static Pair Pair = new() { First = "first", Second = 9 };
}
static class Borrower { public static readonly Tuple<Cell, int> Both = new(Thawed.Cell, Frozen.Primes[3]); }

static class Settings { public static int Scale = 1; public static readonly int[] Table = [1]; }
static class ReadsVariable { public static readonly int Value = Settings.Scale * 10; static ReadsVariable() { } }
static class ReadsElement { public static readonly int Value = Settings.Table[0] * 10; static ReadsElement() { } }
static class ReadsField { public static readonly int Value = Frozen.List.Visits; static ReadsField() { } }
static class WritesOther { public static readonly int Value = ++Frozen.List.Visits; static WritesOther() { } }
static class Finalizes { public static readonly int Value = 1; static Finalizes() => new Dying(); }
static class Divides { public static readonly int Zero = 0, Value = 1 / Zero; static Divides() { } }
static class Catches { public static readonly int Value; static Catches() { try { Value = Frozen.Primes[9]; } catch (Exception) { Value = -1; } } }
static class Long { public static readonly long Value; static Long() { for (int i = 0; i < 1_000_000; i++) Value += i; } }
static class Hashes { public static readonly object Key = new(); public static readonly int Value = Key.GetHashCode(); }
static class Forced { public static readonly int Value = 1, Passed = 1; }
static class Dropped { public static object? Value = new(); }

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static T Hide<T>(T x) => x;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Assign<T>(ref T place, T value) => place = value;
    [MethodImpl(MethodImplOptions.NoInlining)] static Func<int, int> Cached() => x => x * 2;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Force(in int place, int value) => Unsafe.AsRef(in place) = value;
    [MethodImpl(MethodImplOptions.NoInlining)] static WeakReference Drop() { WeakReference weak = new(Dropped.Value); Dropped.Value = null; return weak; }
    static string Fresh(char c) => new(c, Hide(2));
    static void Show(params object?[] values) => Console.WriteLine(string.Join(' ', values));

    static void Main()
    {
        Show(Frozen.List.Name, Frozen.List.Next!.Name, Frozen.Primes[2], Frozen.Primes[Hide(3)], Frozen.Grid[1, 2], Frozen.Grid.GetLength(1), Frozen.Indexed[Hide(1)]);
        Show(Frozen.Shape.Sides, Frozen.Static(-4), Frozen.Lambda(4), Frozen.Virtual(), Frozen.Type == Frozen.Found, Frozen.Number, Frozen.Mixed, Frozen.Price);
        Show(Frozen.Text, ReferenceEquals(Frozen.Text, "qqq"), Cached()(4), ReferenceEquals(Cached(), Cached()), (Cached() + Frozen.Lambda)(1));
        lock (Frozen.Gate) Show(Frozen.Gate.GetHashCode() == Hide(Frozen.Gate).GetHashCode(), Frozen.Counter++, Frozen.Counter);
        Frozen.Changed[Hide(1)] = 20;
        Frozen.List.Visits += Hide(5);
        Show(Frozen.Changed[1], Frozen.List.Visits, Borrower.Both.Item1 == Thawed.Cell, Borrower.Both.Item2, Thawed.Cell.Value == Frozen.List, Thawed.Pair.First);

        Thawed.Cell.Value = Fresh('a');
        Assign(ref Thawed.Lent.Value, Fresh('b'));
        Unsafe.AsRef(in Thawed.Cast.Value) = Fresh('c');
        Thawed.Stored[0] = Fresh('d');
        Array.Fill(Thawed.Passed, Fresh('e'));
        Thawed.Alias[0] = Fresh('f');
        Thawed.Pairs[0].Set(Fresh('g'));
        Thawed.Box.Set(Fresh('h'));
        Thawed.Names.Add(Fresh('i'));
        Thawed.Holder.Item1.Value = Fresh('j');
        Thawed.Pair.Set(Fresh('k'));
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
        for (int i = 0; i < 1000; i++) Hide(Fresh('-'));
        Show(Thawed.Cell.Value, Thawed.Lent.Value, Hide(Thawed.Cast).Value, Thawed.Stored[0], Thawed.Passed[0], Thawed.Aliased[0], Thawed.Pairs[0].First,
             Thawed.Box, Thawed.Names[1], Thawed.Holder.Item1.Value, Thawed.Pair.First, Thawed.Pair.Second);

        Settings.Scale = Settings.Table[0] = Hide(3);
        Show(ReadsVariable.Value, ReadsElement.Value, ReadsField.Value, WritesOther.Value, Frozen.List.Visits, Catches.Value, Long.Value, Hashes.Value == Hashes.Key.GetHashCode());
        try { Show(Divides.Value); } catch (TypeInitializationException e) { Show(e.InnerException!.GetType().Name); }
        Hide(Finalizes.Value);
        WeakReference dropped = Drop();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Assign(ref Unsafe.AsRef(in Forced.Value), 2);
        Force(in Forced.Passed, 3);
        Show(Dying.Count, dropped.IsAlive, Forced.Value, Forced.Passed);
    }
}

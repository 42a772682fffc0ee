// Methods whose bodies the compiler writes: accessors, synchronized methods, struct equality, thunks and array guards.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

sealed class Safe
{
    static int opened = 3;
    readonly string secret;
    Safe(string secret) => this.secret = secret;
    string Reveal(int times) => secret + times;
    static int Opened() => opened;
}

sealed class Box<T>
{
    string Pick(T item) => "T";
    string Pick(int item) => "int";
}

static class BoxAccess<T>
{
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern string Pick(Box<T> box, T item);
}

sealed class Locks
{
    [MethodImpl(MethodImplOptions.Synchronized)] public bool Held() => Monitor.IsEntered(this);
    [MethodImpl(MethodImplOptions.Synchronized)] public static bool TypeHeld() => Monitor.IsEntered(typeof(Locks));
    [MethodImpl(MethodImplOptions.Synchronized)] public void Fail() => throw new InvalidOperationException();
}

sealed class Key : IEquatable<Key>
{
    public int Id;
    public bool Equals(Key? other) => other!.Id == Id;
}

struct Parity
{
    public int Value;
    public override bool Equals(object? other) => other is Parity parity && (parity.Value - Value) % 2 == 0;
    public override int GetHashCode() => Value & 1;
}

struct Holder<T> { public T Item; }
struct Seeded { public int Seed; public Seeded() => Seed = 7; }
struct Wide { public long A, B, C; }
enum Small : sbyte { Low = -100, High = 100 }

static class Program
{
    [UnsafeAccessor(UnsafeAccessorKind.Constructor)] static extern Safe Make(string secret);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "secret")] static extern ref string Secret(Safe safe);
    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "opened")] static extern ref int Count(Safe? safe);
    [UnsafeAccessor(UnsafeAccessorKind.StaticMethod)] static extern int Opened([UnsafeAccessorType("Safe")] object? safe);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern string Reveal([UnsafeAccessorType("Safe")] object safe, int times);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern void Absent(Safe safe);

    static void Fails(Action action)
    {
        try { action(); Console.WriteLine("no exception"); }
        catch (Exception exception) { Console.WriteLine(exception.GetType().Name); }
    }

    static bool Same<T>(T left, T right) => new Holder<T> { Item = left }.Equals(new Holder<T> { Item = right });
    static T New<T>() where T : new() => new T();
    static Wide Grow(Wide wide) => wide with { C = wide.C + 1 };
    static Wide Stretch(this string text, Wide wide) => wide with { C = wide.C + text.Length };

    static void Main()
    {
        Safe safe = Make("old");
        Secret(safe) = "new";
        Count(null)++;
        Console.WriteLine($"{Reveal(safe, 2)} {Opened(null)} {BoxAccess<int>.Pick(new Box<int>(), 1)}");
        Fails(() => Reveal("not a safe", 1));
        Fails(() => Absent(safe));

        var locks = new Locks();
        Fails(locks.Fail);
        Console.WriteLine($"{locks.Held()} {Locks.TypeHeld()} {Monitor.IsEntered(locks)}");

        IList<object> keys = new[] { new Key { Id = 0 } };
        Console.WriteLine($"{keys.Contains("")} {keys.IndexOf(new object())} {keys.IndexOf(keys[0])}");
        Fails(() => keys[0] = "");
        Fails(() => keys[1] = "");

        Console.WriteLine($"{Same(0.0, -0.0)} {Same("ab", string.Concat("a", "b".ToString()))} {Same<int?>(1, null)}");
        Console.WriteLine($"{Same(new Parity { Value = 1 }, new Parity { Value = 3 })} {Same(1, 2)}");
        Console.WriteLine(Comparer<Small>.Default.Compare(Small.Low, Small.High) < 0);

        Func<Wide, Wide> chain = Grow;
        Console.WriteLine(chain(default).C);
        chain += "four".Stretch;
        Console.WriteLine($"{chain(default).C} {chain.Target} {new Func<Wide, Wide>(chain.Invoke)(default).C}");

        Console.WriteLine($"{New<Seeded>().Seed} {New<Wide>().A} {New<Key>().Id}");
        Console.WriteLine($"{Math.ReciprocalSqrtEstimate(4):F2} {double.ConvertToIntegerNative<long>(-2.9)}");
    }
}

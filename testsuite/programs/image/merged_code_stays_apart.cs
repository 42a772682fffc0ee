// At -Os, instantiations that differ only in what they name share a body. Each must still use its own types, statics and
// callees, and show once in a stack trace.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;

class A;
class B;
class C : A;
class D;

class Box<T>
{
    public T? Item;
}

static class Each<T> where T : class, new()
{
    static int calls;
    static readonly List<T> made = [];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Name() => typeof(T).Name;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Describe(object other, bool wantsArray)
    {
        var box = new Box<T> { Item = other as T ?? new T() };
        Type chosen = wantsArray ? typeof(T[]) : typeof(Box<T>);
        GC.Collect();
        return $"{Name()} {++calls} {box.Item.GetType().Name} {chosen} {new T[2].GetType()}";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Recover(object other, List<string> log)
    {
        Type outcome = typeof(T);
        try
        {
            log.Add(((T)other).GetType().Name);
        }
        catch (InvalidCastException error) when (Name() != "D")
        {
            log.Add(Name() + " failed");
            if (other is string) throw;
            outcome = typeof(Box<T>);
            GC.KeepAlive(error);
        }
        finally
        {
            log.Add($"{Name()} {++calls}");
        }
        return outcome.ToString();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Frames()
    {
        string[] lines = new StackTrace().ToString().Split('\n');
        return $"{Name()} {++calls} {Program.CountFrames(lines)} {lines[1].Contains("Exercise")}";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Remember()
    {
        made.Add(new T());
        return $"{Name()} {made.Count} {made[0]}";
    }

    // These fill the registers for arguments, on one target or another.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Four(int a, double b, int c, string d) => $"{Name()} {a} {b} {c} {d} {++calls} {new Box<T>()}";

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Five(int a, int b, int c, int d, string e) => $"{Name()} {a + b + c + d} {e} {++calls} {new Box<T>()}";

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Eight(int a, int b, int c, int d, int e, int f, int g, int h) =>
        $"{Name()} {a + b + c + d + e + f + g * h} {++calls} {new Box<T>()}";
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Exercise<T>(int n) where T : class, new()
    {
        for (int i = 0; i < n; i++) Console.WriteLine(Each<T>.Describe(new C(), i % 2 == 0));
        var log = new List<string>();
        foreach (object other in (object[])[new C(), new B(), "text"])
        {
            try { log.Add(Each<T>.Recover(other, log)); }
            catch (InvalidCastException) { log.Add("thrown"); }
        }
        Console.WriteLine(string.Join(", ", log));
        Console.WriteLine(Each<T>.Frames());
        Console.WriteLine(Each<T>.Remember());
        Console.WriteLine(Each<T>.Four(n, 0.5, 3, "d"));
        Console.WriteLine(Each<T>.Five(n, 2, 3, 4, "e"));
        Console.WriteLine(Each<T>.Eight(n, 2, 3, 4, 5, 6, 7, 8));
    }

    public static int CountFrames(string[] lines) => lines.Count(line => line.Contains(".Frames("));

    static void Main(string[] args)
    {
        Exercise<A>(args.Length + 1);
        Exercise<B>(args.Length + 2);
        Exercise<C>(args.Length + 3);
        Exercise<D>(args.Length + 1);
        Func<string> a = Each<A>.Frames, b = Each<B>.Frames;
        Console.WriteLine($"{a == b} {a == Each<A>.Frames}");
    }
}

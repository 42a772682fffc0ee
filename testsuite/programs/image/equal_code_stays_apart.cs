// Instantiations that compile to the same bytes may share them, but nothing may show it.
using System;
using System.Runtime.CompilerServices;

interface IGreeter<T>
{
    [MethodImpl(MethodImplOptions.NoInlining)] int Greet() => 1;
}

class Both : IGreeter<string>, IGreeter<Version>
{
    [MethodImpl(MethodImplOptions.NoInlining)] public virtual int Generic<T>() => 2;
}

class Derived : Both
{
    [MethodImpl(MethodImplOptions.NoInlining)] public override int Generic<T>() => 3;
}

class Greeter : Both, IGreeter<string>, IGreeter<Version>
{
    public int Greet() => 5;
}

static class Counter<T>
{
    static int count;

    [MethodImpl(MethodImplOptions.NoInlining)] public static int Next() => ++count;
    [MethodImpl(MethodImplOptions.NoInlining)] public static int Even(int n) => n == 0 ? Next() : 1 + Odd(n - 1);
    [MethodImpl(MethodImplOptions.NoInlining)] static int Odd(int n) => n == 0 ? 0 : 1 + Even(n - 1);
}

class Failure<T> : Exception;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static int Plain<T>() => 4;
    [MethodImpl(MethodImplOptions.NoInlining)] static Both Make(int n) => n == 0 ? new Derived() : new Greeter();
    [MethodImpl(MethodImplOptions.NoInlining)] static bool Same(Func<int> a, Func<int> b) => a() == b() && a.Equals(b);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool Catches<T>(Action action)
    {
        try { action(); }
        catch (Failure<T>) { return true; }
        catch (Exception) { }
        return false;
    }

    static void Main(string[] args)
    {
        Both both = Make(args.Length);
        Console.WriteLine($"static: {Same(Plain<string>, Plain<Version>)} {Same(Plain<string>, Plain<string>)}");
        Console.WriteLine($"virtual: {Same(both.Generic<string>, both.Generic<Version>)}");
        Console.WriteLine($"default: {Same(((IGreeter<string>)both).Greet, ((IGreeter<Version>)both).Greet)}");
        Console.WriteLine($"callees: {Counter<string>.Even(2)} {Counter<string>.Even(2)} {Counter<Version>.Even(2)}");
        Action fail = () => throw new Failure<string>();
        Console.WriteLine($"catch: {Catches<string>(fail)} {Catches<Version>(fail)}");
    }
}

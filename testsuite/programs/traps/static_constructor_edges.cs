// Where random programs found the JIT and aotc to differ. docs/trust.md settles each.
using System;
using System.Runtime.CompilerServices;

static class PerThread
{
    [ThreadStatic] public static float Value;

    static PerThread() => Console.WriteLine("an unused read runs the constructor");
}

static class Failing
{
    public static int Value = 8;

    static Failing() => throw new InvalidOperationException();
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ReadAndDrop(int x)
    {
        bool unused = x == PerThread.Value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Touch()
    {
        try
        {
            return $"read {Failing.Value}";
        }
        catch (TypeInitializationException) when (Failing.Value == 8)
        {
            return "the filter ran while the type was still being initialized";
        }
    }

    static void Main(string[] args)
    {
        ReadAndDrop(args.Length);
        Console.WriteLine(Touch());
        try { Console.WriteLine(Failing.Value); }
        catch (TypeInitializationException) { Console.WriteLine("outside a filter, each read fails"); }
    }
}

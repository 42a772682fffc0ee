// A callee's handlers, results and locals must work the same once it is part of a loop, a try, a handler or a filter.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    static int cleanups;

    struct Wide { public long A, B, C, D, E, F; public string Text; }

    static void Fail(int n) => throw new InvalidOperationException(n.ToString());

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static int Guarded(int n)
    {
        int steps = 1;
        try
        {
            steps++;
            if (n % 3 == 0) Fail(n);
            return steps + 100 / (n % 3 - 1);
        }
        catch (InvalidOperationException) when (n > 0) { return -steps; }
        finally { cleanups++; }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static (double, int, string, float) Pick(int n)
    {
        switch (n)
        {
            case 0: return (0.5, 1, "zero", 2);
            case 1: return (1.5, 2, "one", 3);
            case 2: return (2.5, 3, "two", 4);
            default: return default;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Add(ref Wide wide, int n) { wide.F += n; wide.Text += "x"; }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static string Fresh(int n)
    {
        Wide wide = default;
        Add(ref wide, n);
        return wide.Text + wide.F;
    }

    static int Even(int n) => n == 0 ? 1 : Odd(n - 1);
    static int Odd(int n) => n == 0 ? 0 : Even(n - 1);

    static void Main()
    {
        for (int n = 0; n < 4; n++)
        {
            try { Console.WriteLine($"{Guarded(n)} {Pick(n)} {Fresh(n)}"); }
            catch (DivideByZeroException) when (Guarded(3) < 0) { Console.WriteLine($"filtered {Guarded(2)}"); }
            catch (InvalidOperationException e) { Console.WriteLine($"escaped {e.Message} {Guarded(6)}"); }
            finally { Console.WriteLine($"finally {Guarded(5)} {cleanups}"); }
        }
        Console.WriteLine($"{Even(10)} {Even(7)}");
    }
}

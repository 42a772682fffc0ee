// A prologue that waits until after an early return must leave alone the values that were computed before it.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    struct Names { public string First, Last; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fill(ref Names names, double sum) => names.First = names.Last = sum.ToString();

    // Eight arguments and their product fill xmm0 to xmm8, and the prologue clears `names`.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Floats(double a, double b, double c, double d, double e, double f, double g, double h)
    {
        double product = a * b;
        if (product < c) return 0;
        Names names = default;
        Fill(ref names, product + a + b + c + d + e + f + g + h);
        return int.Parse(names.First);
    }

    [InlineArray(1024)]
    struct Pages { long word; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fill(out Pages pages, long sum)
    {
        Unsafe.SkipInit(out pages);
        pages[0] = sum;
    }

    // Six arguments and three products take every register that a call may change, and the prologue probes the stack.
    [MethodImpl(MethodImplOptions.NoInlining), SkipLocalsInit]
    static long Integers(long a, long b, long c, long d, long e, long f)
    {
        long x = a * b, y = c * d, z = e * f;
        if (x < y || y < z) return 0;
        Fill(out Pages pages, x ^ y ^ z ^ a ^ b ^ c ^ d ^ e ^ f);
        return pages[0];
    }

    static void Main(string[] args)
    {
        int n = args.Length;
        for (int i = n + 1; i < 4; i++)
        {
            Console.WriteLine(Floats(i, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8));
            Console.WriteLine(Integers(i * 20, n + 2, n + 9, n + 6, n + 5, n + 3));
        }
    }
}

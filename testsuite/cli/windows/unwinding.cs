// Has unwinding.c step through frames of every shape.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Unwinding
{
    struct Pages { public fixed byte Bytes[9000]; }
    struct Megabyte { public fixed byte Bytes[1100_000]; }

    static double total;
    static readonly Exception thrown = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Leaf(double x) => x + total;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int OnlyThrowsCall(int[] numbers, int index) => numbers[index];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Touch(byte* memory) => total += *memory = 1;

    // Its numbers live across calls, in registers that it must save.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static double Busy(int count)
    {
        double a = 1, b = 2, c = 3, d = 4, e = 5;
        long i = 1, j = 2, k = 3, l = 4, m = 5;
        for (int round = 0; round < count; round++)
        {
            (a, b, c, d, e) = (b + Leaf(a), c * a, d - b, e + c, a * d);
            (i, j, k, l, m) = (j + round, k * i, l ^ j, m + k, i - l);
        }
        return a + b + c + d + e + i + j + k + l + m;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double EarlyReturn(int count) => count == 0 ? 0 : Busy(count);

    [MethodImpl(MethodImplOptions.NoInlining), SkipLocalsInit]
    static double Large<T>(int count) where T : unmanaged
    {
        T locals;
        Touch((byte*)&locals);
        return Busy(count);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Allocating(int count)
    {
        byte* memory = stackalloc byte[count * 24];
        Touch(memory);
        return Busy(count);
    }

    [MethodImpl(MethodImplOptions.NoInlining), SkipLocalsInit]
    static double AllocatingAndLarge(int count)
    {
        Pages locals;
        byte* memory = stackalloc byte[count * 5000];
        Touch(memory);
        Touch(locals.Bytes);
        return Busy(count);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Handling(int count)
    {
        try
        {
            try { throw thrown; }
            finally { total += Busy(count); }
        }
        catch (Exception) when (Busy(count) != 0)
        {
            return Busy(count);
        }
    }

    static void Work(int count) =>
        total = OnlyThrowsCall([1, 2, 3], count) + EarlyReturn(count - 2) + EarlyReturn(count) + Large<Pages>(count) +
                Large<Megabyte>(count) + Allocating(count) + AllocatingAndLarge(count) + Handling(count);

    [UnmanagedCallersOnly]
    static void Stepped() => Work(total == 0 ? 1 : 2);

    static void Main(string[] args)
    {
        Work(args.Length + 2); // so that no first use of anything is stepped through
        step_through(&Stepped);
        Console.WriteLine($"{(count_steps() > 1000 ? "many" : "few")} steps, {count_faults()} faults");
    }

    [DllImport("*")] static extern void step_through(delegate* unmanaged<void> method);
    [DllImport("*")] static extern int count_steps();
    [DllImport("*")] static extern int count_faults();
}

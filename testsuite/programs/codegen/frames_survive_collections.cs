// The unusual frames, each with a collection or an exception inside: calls from native code, large frames with many
// references, stackalloc beside stack arguments, and references passed on the stack.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[InlineArray(1201)]
struct Names
{
    string first;
}

static unsafe class Program
{
    [DllImport("*")] // a symbol of the link, from any target's C library
    static extern void qsort(int* items, nuint count, nuint size, delegate* unmanaged<int*, int*, int> compare);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Fresh(int number) => "n" + number;

    static void Collect() => GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);

    [UnmanagedCallersOnly]
    static int Compare(int* left, int* right)
    {
        string text = Fresh(*left);
        Collect();
        return int.Parse(text.AsSpan(1)) - *right;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string SortNatively()
    {
        string before = Fresh(1);
        int[] items = [5, 3, 9, 1, 7];
        fixed (int* first = items)
            qsort(first, (nuint)items.Length, sizeof(int), &Compare);
        return before + " " + string.Join(",", items);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Soil()
    {
        Span<long> words = stackalloc long[4000];
        words.Fill(0x12345678);
        Keep(ref words[0]);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Keep<T>(ref T value) { }

    [MethodImpl(MethodImplOptions.NoInlining), SkipLocalsInit]
    static string LargeFrame(int index)
    {
        Collect();
        Names names = default;
        Keep(ref names);
        names[index] = Fresh(index);
        names[0] = Fresh(0);
        Collect();
        return names[0] + names[index] + names[index - 1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Join(long a, long b, long c, long d, long e, long f, string g, ref int h, string i)
    {
        Collect();
        if (a < 0)
            throw new ArgumentException(g);
        return a + b + c + d + e + f + g + h + i;
    }

    [MethodImpl(MethodImplOptions.NoInlining), SkipLocalsInit]
    static string Allocate(int size)
    {
        Span<byte> bytes = stackalloc byte[size];
        bytes.Fill(2);
        string result;
        try
        {
            result = Join(-1, 2, 3, 4, 5, 6, Fresh(7), ref new[] { 8 }[0], Fresh(9));
        }
        catch (ArgumentException error)
        {
            result = Join(1, 2, 3, 4, 5, 6, error.Message, ref new[] { size }[0], Fresh(9));
        }
        return result + " " + bytes.Count((byte)2);
    }

    static void Main()
    {
        string kept = Fresh(42);
        Console.WriteLine(SortNatively() + " " + kept);
        Soil();
        Console.WriteLine(LargeFrame(1200));
        foreach (int size in new[] { 0, 5, 100_000 })
            Console.WriteLine(Allocate(size));
    }
}

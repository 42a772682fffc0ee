// What every generated program shares: the loop that prints a checksum for each test, and the tests' helpers.
//
//   PROGRAM INPUT [FIRST_CLASS]
global using System;
global using System.Buffers.Binary;
global using System.Runtime.CompilerServices;
global using System.Runtime.InteropServices;
global using System.Runtime.Intrinsics;
global using System.Threading;
global using static Harness;
using System.Numerics;

static class Harness
{
    public const MethodImplOptions Apart = MethodImplOptions.NoInlining, Inline = MethodImplOptions.AggressiveInlining;

    static long log;
    static object? litter, ballast;

    static void Main(string[] args)
    {
        int input = int.Parse(args[0]), first = args.Length > 1 ? int.Parse(args[1]) : 0;
        // In a heap this large, --stress gc collects only the youngest generation, which shows a missing barrier.
        if (input % 2 == 1) ballast = new byte[3 << 20];
        var dice = new Trial(input, 0);
        int[] arguments = [dice.Below(4), dice.Below(100), -1 - dice.Below(9), (int)dice.Next(), (int)dice.Next(), int.MaxValue + input % 2];
        // To train with this leaves most of the code cold.
        if (input == 0) arguments = [0];
        for (int test = 0; test < Tests.Names.Length; test++)
        {
            if (Tests.Classes[test] < first) continue;
            // The name comes first, so that it is known which test crashed.
            Console.Write(Tests.Names[test]);
            log = 0;
            foreach (int argument in arguments)
            {
                try { Log(Tests.Run(test, argument)); }
                catch (Exception error) { Log(Code(error)); }
            }
            Console.WriteLine(" " + log.ToString("x16"));
        }
        GC.KeepAlive(ballast);
    }

    public static void Log(long value) => log = (log ^ log >>> 29 ^ value) * 0x100000001B3 + 1;

    public static int Code(Exception error) => error switch
    {
        Oops oops => oops.Value,
        NullReferenceException => 101,
        IndexOutOfRangeException => 102,
        DivideByZeroException => 103,
        OverflowException => 104,
        InvalidCastException => 105,
        ArrayTypeMismatchException => 106,
        ArgumentException => 107,
        TypeInitializationException => 108,
        _ => 109,
    };

    // Which NaN an operation gives is not specified.
    public static long Bits(double value) => double.IsNaN(value) ? 7 : BitConverter.DoubleToInt64Bits(value);

    static bool IsFloat<T>() => typeof(T) == typeof(float) || typeof(T) == typeof(double);

    [MethodImpl(Apart)]
    public static long Sum<T>(ReadOnlySpan<T> numbers) where T : INumber<T>
    {
        long sum = numbers.Length;
        foreach (T number in numbers) sum = sum * 31 + (IsFloat<T>() ? Bits(double.CreateTruncating(number)) : long.CreateTruncating(number));
        return sum;
    }

    [MethodImpl(Apart)] public static long Sum<T>(Vector64<T> lanes) where T : struct, INumber<T> => Lanes<Vector64<T>, T>(lanes);
    [MethodImpl(Apart)] public static long Sum<T>(Vector128<T> lanes) where T : struct, INumber<T> => Lanes<Vector128<T>, T>(lanes);
    [MethodImpl(Apart)] public static long Sum<T>(Vector256<T> lanes) where T : struct, INumber<T> => Lanes<Vector256<T>, T>(lanes);

    static long Lanes<TVector, T>(TVector lanes) where TVector : struct where T : struct, INumber<T> =>
        Sum(MemoryMarshal.Cast<TVector, T>(new ReadOnlySpan<TVector>(in lanes)));

    [MethodImpl(Apart)]
    public static T[] Numbers<T>(int length, long seed) where T : INumber<T>
    {
        var numbers = new T[length];
        for (int i = 0; i < length; i++)
        {
            seed = seed * 6364136223846793005 + 1442695040888963407;
            long bits = (seed >> 20 & 3) == 0 ? seed >> 59 : seed ^ seed >>> 31;
            numbers[i] = IsFloat<T>() ? T.CreateTruncating(bits % 100_000 / 7.0) : T.CreateTruncating(bits);
        }
        return numbers;
    }

    public static T[] Fill<T>(T[] items, T even, T odd)
    {
        for (int i = 0; i < items.Length; i++) items[i] = i % 2 == 0 ? even : odd;
        return items;
    }

    [MethodImpl(Apart)] public static T Opaque<T>(T value) => value;
    public static T Or<T>(object? value, T other) => value is T match ? match : other;
    public static ref T Either<T>(bool takesFirst, ref T first, ref T second) => ref takesFirst ? ref first : ref second;
    public static ref T Cell<T>(T value) => ref new StrongBox<T>(value).Value!;
    public static void Swap<T>(ref T first, ref T second) => (first, second) = (second, first);
    public static void Fail(int value) => throw new Oops(value);

    // The litter overwrites whatever the collector was not told of.
    [MethodImpl(Apart)]
    public static void Collect()
    {
        GC.Collect(0, GCCollectionMode.Forced, blocking: true, compacting: true);
        for (int i = 0; i < 8; i++) litter = Fill(new long[30], -1, -1);
    }
}

class Oops(int value) : Exception
{
    public readonly int Value = value;
}

sealed class WorseOops(int value) : Oops(value);

// What a loop kernel keeps in fields, and may change by a call.
sealed class Bag<T>(T[] items, int count) where T : INumber<T>
{
    public T[] Items = items;
    public T Value = T.One;
    public int Count = count;

    [MethodImpl(Apart)] public void Bump() => Value++;
    [MethodImpl(Apart)] public void Shorten() => Count = Math.Max(Count - 1, 0);
    [MethodImpl(Apart)] public void Replace() => Items = Numbers<T>(Math.Max(Count, 0), 1);
    [MethodImpl(Apart)] public T Peek() => Value;
}

// The arguments for one call of a kernel or a probe. Most of a kernel's fit each other, so that its loop runs to the end.
sealed class Trial
{
    ulong state;
    readonly int length;

    public Trial(int input, int number)
    {
        state = (ulong)input * 977 + (ulong)number;
        length = Below(3) == 0 ? Below(10) : Below(80);
    }

    [MethodImpl(Apart)]
    public long Next()
    {
        state = (state ^ state >> 31) * 6364136223846793005 + 1442695040888963407;
        return (long)(state ^ state >> 32);
    }

    public int Below(int bound) => (int)((ulong)Next() % (ulong)bound);
    [MethodImpl(Apart)] public long Near(long[] edges) => edges[Below(edges.Length)] + (Below(3) == 0 ? Below(19) - 9 : Below(3) - 1);
    [MethodImpl(Apart)] public int Count() => Below(4) == 0 ? length - 6 + Below(9) : length;
    [MethodImpl(Apart)] public int Offset() => Below(12) == 0 ? int.MaxValue - 1 + Below(4) : Below(2) * (Below(7) - 2);

    [MethodImpl(Apart)]
    public T[] Array<T>(T[]? other) where T : INumber<T> =>
        other != null && Below(3) == 0 ? other : Numbers<T>(Math.Max(0, Below(3) == 0 ? length - 2 + Below(9) : length), Next());

    [MethodImpl(Apart)] public T[]? OrNull<T>(T[] array) => Below(24) == 0 ? null : array;
    [MethodImpl(Apart)] public Span<T> Part<T>(T[] array) => array.AsSpan(Math.Min(array.Length, Below(2) * Below(6)));
}

// Gives the calls that write_cases.cs writes their arguments, and prints a hash of all that each call did.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Harness
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int MemorySize = 256;

    public static readonly byte* Memory = (byte*)NativeMemory.AlignedAlloc(MemorySize, 64);
    static readonly double[] Reals = [0, -0.0, 1, -1, 0.5, 2.5, -1.5, 255, 0x7FFFFF80, 3e9, -3e9, 1e19, 1e-40, double.PositiveInfinity, double.NaN];
    static ulong state, hash;
    static int round;

    [MethodImpl(Apart)]
    public static int Below(int bound)
    {
        state = state * 6364136223846793005 + 1442695040888963407;
        return (int)((state >> 33) % (ulong)bound);
    }

    // In some rounds all lanes are equal, or nearly, so that tests of all lanes can pass.
    [MethodImpl(Apart)]
    static void Fill(byte* bytes, int size, int lane, bool isFloat, int bound)
    {
        for (byte* at = bytes; at < bytes + size; at += lane)
        {
            bool isPlain = round < 2 && (round == 0 || Below(8) != 0);
            double real = isPlain ? 3 : Below(3) == 0 ? Reals[Below(Reals.Length)] : (Below(2000) - 1000) / 16.0;
            long bits = bound != 0 ? Below(bound) : isPlain ? 3 : Below(4) switch
            {
                0 => Below(5) - 2,
                1 => (1L << lane * 8 - 1) - Below(2),
                _ => (long)(state ^ state >> 29),
            };
            if (isFloat) bits = lane == 4 ? BitConverter.SingleToInt32Bits((float)real) : BitConverter.DoubleToInt64Bits(real);
            for (int i = 0; i < lane; i++) at[i] = (byte)(bits >> 8 * i);
        }
    }

    // Which NaN an operation gives is not specified.
    [MethodImpl(Apart)]
    static void Mix(byte* bytes, int size, int lane, bool isFloat)
    {
        for (byte* at = bytes; at < bytes + size; at += lane)
        {
            bool isNaN = isFloat && (lane == 4 ? float.IsNaN(*(float*)at) : double.IsNaN(*(double*)at));
            for (int i = 0; i < lane; i++) hash = (hash ^ (isNaN ? 7u : at[i])) * 0x100000001B3;
        }
    }

    static bool IsFloat<T>() => typeof(T) == typeof(float) || typeof(T) == typeof(double);

    public static T Small<T, TLane>(int bound) where T : unmanaged where TLane : unmanaged
    {
        T value;
        Fill((byte*)&value, sizeof(T), sizeof(TLane), IsFloat<TLane>(), bound);
        return value;
    }

    public static T Any<T, TLane>() where T : unmanaged where TLane : unmanaged => Small<T, TLane>(0);

    public static void Keep<T, TLane>(T value, TLane _) where T : unmanaged where TLane : unmanaged =>
        Mix((byte*)&value, sizeof(T), sizeof(TLane), IsFloat<TLane>());

    [MethodImpl(Apart)]
    public static void Try(string call, delegate*<void> body)
    {
        state = hash = 1;
        for (round = 0; round < 12; round++)
        {
            Fill(Memory, MemorySize, 1, false, 127);
            try
            {
                body();
            }
            catch (Exception error) when (error is ArithmeticException or ArgumentException)
            {
                hash = hash * 31 + (ulong)(error is ArgumentException ? 1 : error is DivideByZeroException ? 2 : 3);
            }
            Mix(Memory, MemorySize, 1, false);
        }
        Console.WriteLine($"{hash:x16} {call.Replace("System.Runtime.Intrinsics.", "").Replace("System.", "")}");
    }
}

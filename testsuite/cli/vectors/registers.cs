// Vectors that must outlive calls, exceptions and collections, travel in calls, and be made as constants; and the scalar
// functions that are vector instructions.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using V = System.Runtime.Intrinsics.Vector128<long>;

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    [MethodImpl(Apart)] static V Make(long n) => Vector128.Create(n, -n * 0x1_0000_0001);

    // Keeps doubles across a call, in the registers of which a callee saves half.
    [MethodImpl(Apart)]
    static double Disturb(double x, bool throws = false)
    {
        double a = x + 1, b = x * 3, c = x - 7, d = x / 9;
        for (int i = 0; i < 3; i++) (a, b, c, d) = (b + Make(i)[0], c, d, a);
        GC.Collect(0);
        return throws ? throw new ArithmeticException() : a + b + c + d;
    }

    [MethodImpl(Apart)]
    static (V, V) Many(V a, V b, V c, V d, V e, V f, V g, float h, Vector64<short> i, V j, int k, V l) =>
        (a + b * 2 + c * 3 + d * 5 + e * 7 + f * 11 + g * 13 + j * 17 + l * 19, Vector128.Create(i, i).AsInt64() + Make(k + (int)h));

    [MethodImpl(Apart)]
    static V Outlive(int rounds)
    {
        V sum = V.Zero, mask = Vector128.Create(0x0102030405060708, -2), flipped = V.AllBitsSet, step = Make(rounds);
        Vector64<byte> half = Vector64.Create((byte)rounds);
        for (int i = 0; i < rounds; i++)
        {
            try
            {
                sum += step ^ mask;
                Disturb(i, i % 3 == 1);
                (mask, flipped) = i % 2 == 0 ? (flipped, V.Zero) : (sum, Vector128.Create(5L, 6));
            }
            catch (ArithmeticException)
            {
                half += half;
                sum -= flipped;
            }
        }
        return sum + half.ToVector128().AsInt64();
    }

    [MethodImpl(Apart)] static void Show<T>(Vector128<T> vector) => Console.WriteLine(vector.AsUInt64());
    [MethodImpl(Apart)] static void Show<T>(Vector64<T> vector) => Console.WriteLine(vector.AsUInt64());

    static void Main()
    {
        Console.WriteLine(Many(Make(1), Make(2), Make(3), Make(4), Make(5), Make(6), Make(7), 8, Vector64.Create(1, 2, 3, (short)4), Make(9), 10, Make(11)));
        Console.WriteLine(Outlive(10));

        // One for each instruction that can make a constant, and its nearest misses.
        Show(Vector128.Create((byte)0x81));
        Show(Vector128.Create((ushort)0x7F00));
        Show(Vector128.Create((ushort)0xFF80));
        Show(Vector128.Create((ushort)0x0180));
        Show(Vector128.Create(0x00AB0000));
        Show(Vector128.Create(int.MaxValue));
        Show(Vector128.Create(-1.5f));
        Show(Vector128.Create(0.1f));
        Show(Vector128.Create(31.0));
        Show(Vector128.Create(0xFF00FFFF000000FF));
        Show(Vector128.Create(0xFF, 0L));
        Show(Vector64.Create((short)0x100));
        Show(Vector64.Create(0x7FF00001, 0x7FF00001));
        Show(Vector64.Create(0, int.MinValue));

        double[] reals = [0, -0.0, 1 + 1.0 / (1 << 30), 1 + 1.0 / (1 << 13), -1, double.PositiveInfinity, double.NaN];
        foreach (double a in reals)
            Console.WriteLine(string.Join(' ', reals.Select(b => (Math.Min(a, b), Math.Max(a, b), Math.FusedMultiplyAdd(a, a, b),
                MathF.Min((float)a, (float)b), MathF.Max((float)a, (float)b), MathF.FusedMultiplyAdd((float)a, (float)a, (float)b)))));
    }
}

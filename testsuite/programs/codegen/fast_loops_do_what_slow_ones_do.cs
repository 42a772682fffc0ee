// Loops that are vectorized, versioned or unrolled, over lengths around the vector sizes, overlapping spans, and limits
// at which a check fails or the counter wraps. Each line is a hash of all results and of what was thrown.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Program
{
    const MethodImplOptions Never = MethodImplOptions.NoInlining;

    [MethodImpl(Never)] static void Clamp(int[] a, int[] b, int gain) { for (int i = 0; i < a.Length; i++) b[i] = Math.Clamp(a[i] * gain >> 8, -900, 4095); }
    [MethodImpl(Never)] static void AddInto(Span<int> to, ReadOnlySpan<int> from) { for (int i = 0; i < to.Length; i++) to[i] += from[i] ^ i; }
    [MethodImpl(Never)] static void Slide(int[] a, int to, int from, int n) { for (int i = 0; i < n; i++) a[to + i] = a[from + i] - 1; }
    [MethodImpl(Never)] static void Running(int[] a) { for (int i = 1; i < a.Length; i++) a[i] += a[i - 1]; }
    [MethodImpl(Never)] static void Running(byte[] a) { for (int i = 1; i < a.Length; i++) a[i] = (byte)(a[i] + a[i - 1] / 3 + 250); }
    [MethodImpl(Never)] static void Ahead(int[] a) { for (int i = 0; i < a.Length - 1; i++) { a[i] = i; a[i] += a[i + 1]; } }
    [MethodImpl(Never)] static void Widen(ReadOnlySpan<sbyte> from, Span<long> to) { for (int i = 0; i < to.Length; i++) to[i] = ((long)from[i] << 33 >> 3) + (byte)from[i]; }
    [MethodImpl(Never)] static void Blend(byte[] a, byte[] b, int k) { for (int i = 0; i < a.Length; i++) a[i] = (byte)(a[i] * k + (b[i] > 200 ? ~b[i] : (a[i] + b[i]) >> 1)); }
    [MethodImpl(Never)] static void Upper(Span<char> text) { for (int i = 0; i < text.Length; i++) text[i] = (uint)(text[i] - 'a') < 30000 ? (char)(text[i] - 32) : text[i]; }
    [MethodImpl(Never)] static void Flags(ReadOnlySpan<short> a, Span<bool> b) { for (int i = 0; i < a.Length; i++) b[i] = a[i] <= -3; }
    [MethodImpl(Never)] static void Sometimes(int[] a, int[] b) { for (int i = 0; i < a.Length; i++) if (a[i] > 0) b[i] = a[i]; }
    [MethodImpl(Never)] static long Sum(int[] a) { long sum = 5; foreach (int x in a) sum += x; return sum; }
    [MethodImpl(Never)] static int Count(byte[] a, int least) { int n = 0; foreach (byte x in a) if (x >= least) n++; else if (x < 9) n -= 3; return n; }
    [MethodImpl(Never)] static long Extremes(int[] a) { int low = 7; uint high = 0; foreach (int x in a) { if (x < low) low = x; high = Math.Max(high, (uint)x); } return (long)low << 32 | high; }
    [MethodImpl(Never)] static long Bits(ReadOnlySpan<long> a) { long all = -1, odd = 0, most = long.MinValue; foreach (long x in a) { all &= x | 0x7FFFFFFFFFFF0F; odd ^= x; most = Math.Max(most, x); } return all + odd + most; }
    [MethodImpl(Never)] static int Where(int[] a) { int best = 0, at = -1; for (int i = 0; i < a.Length; i++) if (a[i] > best) (best, at) = (a[i], i); return at; }
    [MethodImpl(Never)] static int Partial(int[] a, int[] b) { int sum = 0; for (int i = 0; i < a.Length; i++) b[i] = sum += a[i]; return sum; }
    [MethodImpl(Never)] static int Alternating(int[] a) { int sum = 1; foreach (int x in a) sum = x - sum; return sum; }
    [MethodImpl(Never)] static double Series(double[] a, int k) { double sum = 0.1; for (int i = 0; i < a.Length; i++) sum += a[i] / (i * (i - k) * 70001 + 0.5); return sum; }
    [MethodImpl(Never)] static void Reals(float[] a, double[] b) { for (int i = 0; i < a.Length; i++) b[i] = !(a[i] < 0.25f) ? Math.Sqrt(a[i]) : -Math.Floor(b[i]); }
    [MethodImpl(Never)] static void Round(double[] a, float[] b, int[] c) { for (int i = 0; i < a.Length; i++) c[i] = (int)((float)a[i] * MathF.Abs(b[i]) + c[i]); }

    [MethodImpl(Never)] static int Stride(int[] a, int start, int end, int step) { int h = 0; for (int i = start; i <= end; i++) a[i * step + 1] = h = h * 3 + i; return h; }
    [MethodImpl(Never)] static int Pairs(int[] a, int start, int end) { int h = 0; for (int i = start; i < end; i += 2) h = h * 3 + a[i - start] * a[i - start + 1]; return h; }
    [MethodImpl(Never)] static int Down(int[] a, uint start, uint end) { int h = 0; for (uint i = start; i >= end; i--) a[i] = h = h * 3 + a[i]; return h; }
    [MethodImpl(Never)] static int Until(int[] a, int start, int end) { for (int i = start; i != end; i++) if ((a[i] & 31) == 0) return i; return -1; }
    [MethodImpl(Never)] static int Listed(List<int> list, int n) { int h = 0; for (int i = 0; i < n; i++) h = h * 3 + list[i]; return h; }
    [MethodImpl(Never)] static int Few(int[] a) { int h = 0; for (int i = 5; i > 0; i -= 2) { if (a[i] % 5 == 0) break; h = h * 7 + a[i]; } return h; }

    static uint seed = 1;
    static int Next() => (int)(seed = seed * 1664525 + 1013904223) >> (int)(seed >> 7 & 24);
    static float Real() => (Next() & 15) switch { 0 => float.PositiveInfinity, 1 => -0f, _ => Next() / 99f };
    static T[] Make<T>(int n, Func<T> item) { var a = new T[n]; for (int i = 0; i < n; i++) a[i] = item(); return a; }

    static long hash;
    static void Mix(long x) => hash = (hash ^ x) * 1099511628211;

    static void Check(string name, Func<int[], int[], byte[], float[], double[], int, long> run)
    {
        foreach (int n in new[] { 0, 1, 2, 4, 5, 8, 9, 16, 17, 31, 32, 33, 34, 65, 97, 200 })
            for (int k = -1; k < 10; k++)
            {
                int other = k == -1 ? n / 2 : n;
                var (a, b, bytes) = (Make(n, Next), k == 9 ? null : Make(other, Next), Make(n, () => (byte)Next()));
                var (floats, doubles) = (Make(n, Real), Make(other, () => (double)Real()));
                try { Mix(run(a, b, bytes, floats, doubles, k)); } catch (Exception e) { Mix(e.GetType().Name.Length); }
                foreach (int x in a) Mix(x);
                foreach (int x in b ?? []) Mix(x);
                foreach (byte x in bytes) Mix(x);
                foreach (double x in doubles) Mix(Bits(x));
            }
        Console.WriteLine($"{name} {hash:x}");
        hash = 0;
    }

    static long Bits(double x) => double.IsNaN(x) ? 1 : BitConverter.DoubleToInt64Bits(x);
    static Span<T> As<T>(int[] a) where T : struct => MemoryMarshal.Cast<int, T>(a.AsSpan());

    static void Main()
    {
        Check("clamp", (a, b, y, f, d, k) => { Clamp(a, k == 3 ? a : b, k * 70); return 0; });
        Check("overlap", (a, b, y, f, d, k) => { AddInto(a.AsSpan(k), a); AddInto(a.AsSpan(0, a.Length - k), a.AsSpan(k)); AddInto(a, b); return 0; });
        Check("slide", (a, b, y, f, d, k) => { Slide(a, k, 1, a.Length - 9); Slide(a, 0, k, a.Length - 4); return 0; });
        Check("neighbours", (a, b, y, f, d, k) => { Running(a); Running(y); Ahead(b); return 0; });
        Check("widen", (a, b, y, f, d, k) => { Widen(As<sbyte>(b), As<long>(a)); Widen(As<sbyte>(a)[(k * 9)..], As<long>(a)); return 0; });
        Check("small", (a, b, y, f, d, k) => { Blend(y, As<byte>(a).ToArray(), k); Upper(As<char>(a)); Flags(As<short>(a), As<bool>(b)); return 0; });
        Check("reduce", (a, b, y, f, d, k) => Sum(a) ^ Count(y, k * 40) ^ Extremes(a) ^ Bits(As<long>(a)));
        Check("unreduced", (a, b, y, f, d, k) => { Sometimes(a, b); return Where(a) + Alternating(a) + Partial(a, b); });
        Check("series", (a, b, y, f, d, k) => Bits(Series(Array.ConvertAll(a, x => x / 7.0), k)));
        Check("reals", (a, b, y, f, d, k) => { if (k % 2 == 0 && a.Length > 3) f[3] = float.NaN; Reals(f, d); Round(d, f, a); return 0; });
        Check("stride", (a, b, y, f, d, k) => Stride(a, 0, a.Length / 4, k - 1) + Stride(a, 0, 4, 1 << 30) + Stride(a, int.MaxValue - 1, int.MaxValue, 2));
        Check("pairs", (a, b, y, f, d, k) => Pairs(a, k, k + a.Length) + Pairs(a, int.MaxValue - k, int.MaxValue));
        Check("down", (a, b, y, f, d, k) => Down(a, (uint)a.Length - (k == 5 ? 0u : 1u), (uint)k));
        Check("until", (a, b, y, f, d, k) => Until(a, k, a.Length) + Until(a, 3, k));
        Check("listed", (a, b, y, f, d, k) => Listed(new List<int>(a) { Capacity = 300 }, a.Length + 5 - k) + Few(a));
    }
}

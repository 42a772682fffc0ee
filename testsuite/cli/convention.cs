// Passes structs of each kind to convention.c, which checks them and calls back with others. convention.sh writes the
// structs, their imports and callbacks, and TryAll.
using System;

static unsafe partial class Convention
{
    static int checks, faults;

    static T Make<T>(int seed) where T : unmanaged
    {
        T value = default;
        for (int i = 0; i < sizeof(T); i++) ((byte*)&value)[i] = (byte)(seed + i);
        return value;
    }

    static bool Is<T>(T value, int seed) where T : unmanaged, IEquatable<T> => value.Equals(Make<T>(seed));

    static void Expect(bool holds)
    {
        checks++;
        if (!holds) faults++;
    }

    static T Back<T>(float a, T b, long c, double d, T e, T f, T g, sbyte h, float i) where T : unmanaged, IEquatable<T>
    {
        Expect(a == 1.5f && Is(b, 1) && c == -9 && d == 5.5 && Is(e, 11) && Is(f, 21) && Is(g, 31) && h == -3 && i == 7.5f);
        return Make<T>(50);
    }

    static void Try<T>(delegate*<short, T, double, float, T, double, T, long, T, float, void*, T> relay,
                       delegate* unmanaged<float, T, long, double, T, T, T, sbyte, float, T> back) where T : unmanaged, IEquatable<T>
    {
        T first = Make<T>(0), last = Make<T>(30);
        Expect(Is(relay(-7, first, 2.5, 3.5f, Make<T>(10), 4.5, Make<T>(20), -8, last, 6.5f, back), 51));
        Expect(Is(first, 0) && Is(last, 30));
    }

    [System.Runtime.InteropServices.DllImport("*")] static extern int count_faults();

    static void Main()
    {
        TryAll();
        Console.WriteLine($"{checks} checks, {faults} faults here and {count_faults()} in C");
    }
}

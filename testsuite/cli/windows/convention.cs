// Passes structs of each kind to convention.c, which checks them and calls back with others.
using System;
using System.Runtime.InteropServices;

record struct Byte1(byte A);
record struct Bytes2(byte A, byte B);
record struct Bytes3(byte A, byte B, byte C);
record struct Float1(float A);
record struct Floats2(float A, float B);
record struct Double1(double A);
record struct Ints3(int A, int B, int C);
record struct Doubles2(double A, double B);
record struct Longs5(long A, long B, long C, long D, long E);

static unsafe class Convention
{
    static int checks, faults;

    static T Make<T>(int seed) where T : unmanaged
    {
        T value = default;
        for (int i = 0; i < sizeof(T); i++) ((byte*)&value)[i] = (byte)(seed + i);
        return value;
    }

    static void Expect(bool holds)
    {
        checks++;
        if (!holds) faults++;
    }

    static T Back<T>(float a, T b, long c, double d, T e, sbyte f) where T : unmanaged, IEquatable<T>
    {
        Expect(a == 1.5f && b.Equals(Make<T>(30)) && c == -9 && d == 5.5 && e.Equals(Make<T>(40)) && f == -3);
        return Make<T>(50);
    }

    static void Try<T>(delegate*<short, T, double, float, T, double, void*, T> relay,
                       delegate* unmanaged<float, T, long, double, T, sbyte, T> back) where T : unmanaged, IEquatable<T>
    {
        T first = Make<T>(10), second = Make<T>(20);
        Expect(relay(-7, first, 2.5, 3.5f, second, 4.5, back).Equals(Make<T>(60)));
        Expect(first.Equals(Make<T>(10)) && second.Equals(Make<T>(20)));
    }

    static void Main()
    {
        Try<Byte1>(&relay_Byte1, &BackByte1);
        Try<Bytes2>(&relay_Bytes2, &BackBytes2);
        Try<Bytes3>(&relay_Bytes3, &BackBytes3);
        Try<Float1>(&relay_Float1, &BackFloat1);
        Try<Floats2>(&relay_Floats2, &BackFloats2);
        Try<Double1>(&relay_Double1, &BackDouble1);
        Try<Ints3>(&relay_Ints3, &BackInts3);
        Try<Doubles2>(&relay_Doubles2, &BackDoubles2);
        Try<Longs5>(&relay_Longs5, &BackLongs5);
        Console.WriteLine($"{checks} checks, {faults} faults here and {count_faults()} in C");
    }

    [DllImport("*")] static extern int count_faults();
    [DllImport("*")] static extern Byte1 relay_Byte1(short a, Byte1 b, double c, float d, Byte1 e, double f, void* back);
    [DllImport("*")] static extern Bytes2 relay_Bytes2(short a, Bytes2 b, double c, float d, Bytes2 e, double f, void* back);
    [DllImport("*")] static extern Bytes3 relay_Bytes3(short a, Bytes3 b, double c, float d, Bytes3 e, double f, void* back);
    [DllImport("*")] static extern Float1 relay_Float1(short a, Float1 b, double c, float d, Float1 e, double f, void* back);
    [DllImport("*")] static extern Floats2 relay_Floats2(short a, Floats2 b, double c, float d, Floats2 e, double f, void* back);
    [DllImport("*")] static extern Double1 relay_Double1(short a, Double1 b, double c, float d, Double1 e, double f, void* back);
    [DllImport("*")] static extern Ints3 relay_Ints3(short a, Ints3 b, double c, float d, Ints3 e, double f, void* back);
    [DllImport("*")] static extern Doubles2 relay_Doubles2(short a, Doubles2 b, double c, float d, Doubles2 e, double f, void* back);
    [DllImport("*")] static extern Longs5 relay_Longs5(short a, Longs5 b, double c, float d, Longs5 e, double f, void* back);

    [UnmanagedCallersOnly]
    static Byte1 BackByte1(float a, Byte1 b, long c, double d, Byte1 e, sbyte f) => Back(a, b, c, d, e, f);

    [UnmanagedCallersOnly]
    static Bytes2 BackBytes2(float a, Bytes2 b, long c, double d, Bytes2 e, sbyte f) => Back(a, b, c, d, e, f);

    [UnmanagedCallersOnly]
    static Bytes3 BackBytes3(float a, Bytes3 b, long c, double d, Bytes3 e, sbyte f) => Back(a, b, c, d, e, f);

    [UnmanagedCallersOnly]
    static Float1 BackFloat1(float a, Float1 b, long c, double d, Float1 e, sbyte f) => Back(a, b, c, d, e, f);

    [UnmanagedCallersOnly]
    static Floats2 BackFloats2(float a, Floats2 b, long c, double d, Floats2 e, sbyte f) => Back(a, b, c, d, e, f);

    [UnmanagedCallersOnly]
    static Double1 BackDouble1(float a, Double1 b, long c, double d, Double1 e, sbyte f) => Back(a, b, c, d, e, f);

    [UnmanagedCallersOnly]
    static Ints3 BackInts3(float a, Ints3 b, long c, double d, Ints3 e, sbyte f) => Back(a, b, c, d, e, f);

    [UnmanagedCallersOnly]
    static Doubles2 BackDoubles2(float a, Doubles2 b, long c, double d, Doubles2 e, sbyte f) => Back(a, b, c, d, e, f);

    [UnmanagedCallersOnly]
    static Longs5 BackLongs5(float a, Longs5 b, long c, double d, Longs5 e, sbyte f) => Back(a, b, c, d, e, f);
}

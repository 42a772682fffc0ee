// A struct too large for registers is passed by the address of a copy. No such copy may be shared or skipped visibly.
// (The .NET 10.0.12 JIT gets the overlapping copy wrong; the expected output follows the language.)
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

struct Big
{
    public long A, B, C, D, E;
    public string? Name;
    public override readonly string ToString() => $"{A} {B} {C} {D} {E} {Name}";
}

struct Five { public long A, B, C, D, E; }

[StructLayout(LayoutKind.Explicit)]
struct Shifted
{
    [FieldOffset(0)] public Five Low;
    [FieldOffset(8)] public Five High;
}

struct Padded { public byte Small; public long Large; }
struct Odd { public byte A, B, C, D, E, F, G; }

static unsafe class Program
{
    const MethodImplOptions Never = MethodImplOptions.NoInlining;
    static Big shared;
    static Shifted window;

    [MethodImpl(Never)] static Big Make(long n) => new() { A = n, B = n + 1, C = n + 2, D = n + 3, E = n + 4, Name = "n" + n };
    [MethodImpl(Never)] static long Spoil(Big copy) { copy.A = -1; GC.Collect(); return copy.Name!.Length; }
    [MethodImpl(Never)] static string Both(Big first, Big second) { first.A = 100; return first.A + " " + second.A; }
    [MethodImpl(Never)] static string ThenChange(Big first, long _) => first.ToString();
    [MethodImpl(Never)] static long Change() => shared.A = 77;
    [MethodImpl(Never)] static Big Reverse(in Big from) => new() { A = from.E, B = from.D, C = from.C, D = from.B, E = from.A };
    [MethodImpl(Never)] static Big Pick(bool first, Big a, Big b) => first ? a : b;
    [MethodImpl(Never)] static Odd Next(Odd odd) { odd.G += odd.A; return odd; }

    [MethodImpl(Never)]
    static Big FailHalfWay(long n)
    {
        Big result = Make(n);
        if (n > 0) throw new InvalidOperationException();
        return result;
    }

    static void Main()
    {
        Big big = Make(1);
        Console.WriteLine($"{Spoil(big)} {big}");
        Console.WriteLine(Both(big = Make(2), big));
        shared = Make(3);
        Console.WriteLine(ThenChange(shared, Change()));
        big = Reverse(big);
        Console.WriteLine(big);
        try { big = FailHalfWay(9); } catch (InvalidOperationException) { Console.WriteLine(big); }
        Console.WriteLine($"{Pick(true, big, shared)} | {Pick(false, big, shared)}");

        window.Low = new Five { A = 1, B = 2, C = 3, D = 4, E = 5 };
        window.High = window.Low;
        Console.WriteLine($"{window.High.A} {window.High.C} {window.High.E}");

        Padded* raw = stackalloc Padded[1];
        new Span<byte>(raw, sizeof(Padded)).Fill(0xFF);
        *raw = default;
        Console.WriteLine(new Span<byte>(raw, sizeof(Padded)).IndexOfAnyExcept((byte)0));
        Console.WriteLine(Next(Next(new Odd { A = 3, G = 1 })).G);
    }
}

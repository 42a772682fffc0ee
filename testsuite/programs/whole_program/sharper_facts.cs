// Each method here looks as if it always got, or gave, the same value, and does not quite.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

abstract class Shape { public abstract int Sides(); }
sealed class Triangle : Shape { public override int Sides() => 3; }
sealed class Square : Shape { public override int Sides() => 4; }

class Scaler { [MethodImpl(NoInlining)] public virtual int Scale(int by) => by * 10; }
class OtherScaler : Scaler { [MethodImpl(NoInlining)] public override int Scale(int by) => base.Scale(1) + by; }

static unsafe class Program
{
    static int calls;

    [MethodImpl(NoInlining)] static T Hide<T>(T value) { object box = value; GC.KeepAlive(box); return (T)box; }

    [MethodImpl(NoInlining)] static int ByDelegate(int x) => x + 1;
    [MethodImpl(NoInlining)] static int ByPointer(int x) => x + 2;
    [MethodImpl(NoInlining)] static int CountDown(int n, int step) => n <= 0 ? 0 : step + CountDown(n - 1, step);
    [MethodImpl(NoInlining)] static int Swap(int a, int b, int turns) => turns == 0 ? a * 10 + b : Swap(b, a, turns - 1);
    [MethodImpl(NoInlining)] static int Inner(int x) => x * 3;
    [MethodImpl(NoInlining)] static int Outer(int x) => Inner(x) + 1;
    [MethodImpl(NoInlining)] static bool IsNegative(double zero) => 1 / zero < 0;
    [MethodImpl(NoInlining)] static int SidesOrNone(Shape? shape) => shape == null ? 0 : shape.Sides();
    [MethodImpl(NoInlining)] static int SidesOf(Shape shape) => shape.Sides();

    [MethodImpl(NoInlining)] static int Counted() { calls++; return 7; }
    [MethodImpl(NoInlining)] static (long, long) Pair() => (5, ++calls);
    [MethodImpl(NoInlining)] static Shape? Maybe(bool wanted) => wanted ? new Square() : null;
    [MethodImpl(NoInlining)] static Shape Either(bool square) => square ? new Square() : new Triangle();
    [MethodImpl(NoInlining)] static int Parse(string text) { try { int.Parse(text); return 1; } catch (FormatException) { return 2; } }
    [MethodImpl(NoInlining)] static void Check(bool holds) { if (!holds) throw new InvalidOperationException("failed"); }

    static void Main()
    {
        delegate*<int, int> pointer = &ByPointer;
        Console.WriteLine($"delegate: {ByDelegate(1)} {Hide<Func<int, int>>(ByDelegate)(5)}");
        Console.WriteLine($"pointer: {ByPointer(1)} {((delegate*<int, int>)Hide((nint)pointer))(5)}");
        Console.WriteLine($"virtual: {Hide<Scaler>(new OtherScaler()).Scale(2)} {Hide(new Scaler()).Scale(3)}");
        Console.WriteLine($"recursion: {CountDown(4, 3)} {Swap(1, 2, 3)}");
        Console.WriteLine($"passed on: {Outer(2)} {Inner(5)}");
        Console.WriteLine($"zeros: {IsNegative(0.0)} {IsNegative(-0.0)}");
        Console.WriteLine($"null argument: {SidesOrNone(new Triangle())} {SidesOrNone(null)}");
        Console.WriteLine($"two types: {SidesOf(new Triangle())} {SidesOf(new Square())}");

        Console.WriteLine($"effects: {Counted() + Counted()} {calls} {Pair()}");
        Console.WriteLine($"null result: {Maybe(true)?.Sides()} {Maybe(false) is Square}");
        Console.WriteLine($"either result: {Either(true).Sides()} {Either(false).Sides()}");
        Console.WriteLine($"handler's result: {Parse("1")} {Parse("x")}");
        try { Maybe(false)!.Sides(); } catch (NullReferenceException) { Console.WriteLine("null receiver"); }
        try { Check(false); Console.WriteLine("passed"); } catch (InvalidOperationException error) { Console.WriteLine(error.Message); }
    }
}

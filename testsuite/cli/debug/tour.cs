// What debug.sh stops in. A comment that starts with @ names its line.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

namespace Tour;

enum Color : sbyte { Red = -1, Green = 2 }

[Flags] enum Rights { Read = 1, Write = 2, Run = 4 }

struct Point
{
    public int X, Y;

    public int Sum()
    {
        return X + Y; // @struct_method
    }
}

record struct Wide(long A, long B, long C, long D, Point Corner);

class Shape
{
    public string? Name { get; set; } // @name
    public string? Note;
}

class Circle : Shape
{
    public double Radius;

    public double Scale(int factor, ref int calls, Wide wide)
    {
        calls++; // @scale
        return Radius * factor + wide.A;
    }

    public IEnumerable<int> Squares(int count)
    {
        for (int i = 1; i <= count; i++)
        {
            int square = i * i;
            yield return square; // @iterator
        }
    }
}

static class Program
{
    static T Last<T>(T[] items)
    {
        T last = items[^1];
        return last; // @generic
    }

    static int Twice(int n)
    { // @twice_open
        int result = n * 2; // @twice
        return result;
    }

    static void Values()
    {
        bool flag = true;
        char letter = 'é';
        long big = -5_000_000_000;
        uint mask = 4_000_000_000;
        float half = 0.5f;
        Color color = Color.Red;
        Rights rights = Rights.Read | Rights.Run;
        Point point = new() { X = 3, Y = 4 };
        string text = "naïve";
        string? nothing = null;
        int[] numbers = [10, 20, 30];
        int[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };
        string[] words = ["one", "two"];
        List<Point> points = [point];
        Shape shape = new Circle { Name = "disc", Radius = 1.5 };
        int calls = 7;
        GC.Collect();
        ((Circle)shape).Scale(2, ref calls, new Wide(1, 2, 3, 4, point)); // @values
        Console.WriteLine($"{flag}{letter}{big}{mask}{half}{color}{rights}{point.Sum()}{text}{nothing}{grid[1, 1]}");
        Console.WriteLine($"{Last(numbers)}{Last(words)}{points.Count}");
    }

    static void Steps()
    {
        var shape = new Shape(); // @step_new
        shape.Name = string.Concat("a", shape.ToString()); // @step_library
        int total = 0; // @step_total
        for (int i = 0; i < 2; i++) // @step_for
            total += Twice(i + 20); // @step_body
        Console.WriteLine(total); // @step_end
    }

    static void Captures(int seed)
    {
        int offset = 5;
        Func<int, int> add = n =>
        {
            return n + offset + seed; // @lambda
        };
        seed++;
        Console.WriteLine(add(1)); // @captures
        foreach (int square in new Circle { Radius = 9 }.Squares(2)) Console.WriteLine(square);
    }

    static async Task<int> Later(int input)
    {
        int before = input + 1;
        await Task.Yield();
        return before; // @async
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Guarded(int mode)
    {
        int[] one = new int[1];
        try
        {
            if (mode == 0) return -1;
            one[mode - 1] = mode; // @bounds
        }
        catch (IndexOutOfRangeException error) when (mode > 1) // @filter
        {
            Console.WriteLine(error.Message); // @catch
            if (mode == 3) throw;
        }
        finally
        {
            Console.WriteLine(mode); // @finally
        }
        return one[0];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Spin(long rounds)
    {
        long state = 1;
        while (rounds-- > 0) state = state * 6364136223846793005 + 1; // @spin
        return state;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static long Inner(long rounds) => Spin(rounds) + 1; // @inner

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static long Outer(long rounds) => Inner(rounds * 2) + 3; // @outer

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work(long rounds) => Console.WriteLine(Outer(rounds)); // @work

    static void Main(string[] args)
    {
        Values();
        Steps();
        Captures(100);
        Console.WriteLine(Later(41).Result);
        for (int mode = 0; mode < 4; mode++)
        {
            try { Guarded(mode); }
            catch (IndexOutOfRangeException) { }
        }
        Work(args.Length == 0 ? 1 : long.Parse(args[0]));
    }
}

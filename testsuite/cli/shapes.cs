// The program that the profile tests train. Its arguments are a number of steps, the kind of shape that most of them
// use, and how to end. EDITED makes a later version of it.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

interface IShape
{
    int Corners();
}

class Circle : IShape { public int Corners() => 0; }
class Triangle : IShape { public int Corners() => 3; }
class Square : IShape { public int Corners() => 4; }
class Pentagon : IShape { public int Corners() => 5; }
struct Hexagon : IShape { public int Corners() => 6; }

static class Shapes
{
#if EDITED
    static int Twice(int value) => 2 * value;
#endif

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Measure(object thing, Func<int, int> scale)
    {
#if EDITED
        if (scale is null) return Twice(thing.GetHashCode());
#endif
        return thing is IShape shape ? scale(shape.Corners()) : -1;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fail() => throw new InvalidOperationException();

    static void Main(string[] args)
    {
        object[] things = [new Circle(), new Triangle(), new Square(), new Pentagon(), new Hexagon(), "text"];
        Func<int, int>[] scales = [x => x + 1, x => x * 7, Math.Abs];
        int steps = int.Parse(args[0]), usual = int.Parse(args[1]), sum = 0;
        for (int step = 0; step < steps; step++)
        {
            int kind = step % 10 == 0 ? step / 10 : usual;
            sum += Measure(things[kind % things.Length], scales[kind % scales.Length]);
        }
        for (int attempt = 0; attempt < 3; attempt++)
        {
            try { Fail(); }
            catch (InvalidOperationException) { sum++; }
        }
        Console.WriteLine(sum);
        if (args is [_, _, "exit"]) Environment.Exit(0);
        if (args is [_, _, "wait"]) Thread.Sleep(TimeSpan.FromMinutes(2));
    }
}

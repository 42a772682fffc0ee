// What shared code can read and change, of the statics and objects that were made at build time.
using System;
using System.Collections;
using System.Runtime.CompilerServices;

interface IRunner { int Run(); }
sealed class Jar<T>(T contents) { public readonly T Contents = contents; }

static class Pantry
{
    // No exact code does more than index this array.
    public static readonly Jar<int[]> Counts = new([1]);
    public static readonly string Label = "jar";
}

static class Tally<T> { public static int Count = 100; }

// Nothing tells the build what `Unknown` is, so it cannot guess an instantiation.
class Opener<T, Unknown> : IRunner
{
    public int Run() => ((int[])(object)((Jar<T>)Program.Hide(Pantry.Counts)).Contents!)[0] += Pantry.Label.Length + Tally<T>.Count;
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static object Hide(object item) => new ArrayList { item }[0]!;

    static void Main()
    {
        Type opener = typeof(Opener<,>).MakeGenericType((Type)Hide(typeof(int[])), (Type)Hide(typeof(Uri)));
        Console.WriteLine($"{((IRunner)Activator.CreateInstance(opener)!).Run()} {Pantry.Counts.Contents[0]}");
    }
}

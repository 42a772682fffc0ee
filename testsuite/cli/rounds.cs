// The methods of Cases come down to `return 42`, each after as many rounds as it takes to see that.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface IStep { int Run(int x); IStep Next(); }
sealed class Twice : IStep { public int Run(int x) => 2 * x; public IStep Next() => new Successor(); }
sealed class Successor : IStep { public int Run(int x) => x + 1; public IStep Next() => new Negation(); }
sealed class Negation : IStep { public int Run(int x) => -x; public IStep Next() => new Square(); }
sealed class Square : IStep { public int Run(int x) => x * x; public IStep Next() => new Twice(); }

class Plugin : Cases { protected override int Get() => 0; }

class Cases
{
    protected virtual int Get() => 42;
    static int Run(IStep step, int x) => step.Run(x);
    static int RunNext(IStep step, int x) => step.Next().Run(x);

    [MethodImpl(NoInlining)] public static int TwoRounds() => Run(new Twice(), 21);
    [MethodImpl(NoInlining)] public static int ThreeRounds() => RunNext(new Twice(), 41);
    [MethodImpl(NoInlining)] public static int SameArgument(int x) => x > 5 ? x * 7 : 0;
    [MethodImpl(NoInlining)] public static int SameType(IStep step) => step is Twice ? 42 : 0;
    [MethodImpl(NoInlining)] public int TypeGone() => Get();
    [MethodImpl(NoInlining)] public static int PassOn(int x) => SameArgument(x);
}

static class Program
{
    static bool HasPlugins(int version) => version > 3;

    static int Main(string[] arguments)
    {
        IStep[] steps = [new Twice(), new Successor(), new Negation(), new Square()];
        Cases[] cases = [HasPlugins(3) ? new Plugin() : new Cases()];
        GC.KeepAlive(steps);
        Console.WriteLine(string.Join(' ', Cases.TwoRounds(), Cases.ThreeRounds(), Cases.PassOn(6),
                                      Cases.SameType(new Twice()), cases[arguments.Length].TypeGone()));
        return 0;
    }
}

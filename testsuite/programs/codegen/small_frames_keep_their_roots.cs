// Roots survive where the code is at its tersest: at faults inside a try, at return addresses that the GC info leaves out,
// in shared ends of blocks, and across calls that have become jumps.
using System;
using System.Runtime.CompilerServices;

class Node { public int Count; public Node Next; public string Name; }
struct Wide { public string A, B, C, D, E; }

abstract class Step
{
    public Step Then;
    public abstract (string, double) Run(string text, int depth);
}
class Forward : Step { public override (string, double) Run(string text, int depth) => Then.Run(text + depth, depth + 1); }
class Last : Step { public override (string, double) Run(string text, int depth) => (Program.Collect() ? text : "", depth); }
// Its callee reads its frame, so the frame must stay.
class Lender : Step
{
    public override (string, double) Run(string text, int depth) { var wide = new Wide { C = text + "!" }; return Borrow(ref wide); }
    [MethodImpl(MethodImplOptions.NoInlining)] (string, double) Borrow(ref Wide wide) => (Then.Run("", 0).Item1 + wide.C, 0.5);
}

static class Program
{
    const MethodImplOptions Never = MethodImplOptions.NoInlining;

    [MethodImpl(Never)] public static bool Collect() { GC.Collect(2, GCCollectionMode.Forced, true, true); return Fresh('z') != null; }
    [MethodImpl(Never)] static string Fresh(char letter) { _ = new byte[100]; return new string(letter, 2); }
    [MethodImpl(Never)] static void Fill(out Wide wide) => wide = new Wide { A = Fresh('a'), E = Fresh('e') };
    [MethodImpl(Never)] static string Show(in Wide wide) => wide.A + wide.E;

    [MethodImpl(Never)]
    static string OnlyUntracked() { Fill(out Wide wide); Collect(); return Show(wide); }

    [MethodImpl(Never)]
    static string Faults(Node node, int way)
    {
        Fill(out Wide wide);
        string kept = Fresh('k');
        int reached = 0;
        try
        {
            reached = 1;
            if (way == 0) node.Count++;
            if (way == 1) node.Count = 7;
            if (way == 2) node.Name = kept;
            reached = 2;
            for (; way < 9; way++, node = node.Next) reached += node.Count;
        }
        catch (NullReferenceException) when (way % 2 == 0 || Collect()) { Collect(); }
        return kept + Show(wide) + reached;
    }

    [MethodImpl(Never)]
    static string SameEnds(int way, string a, string b)
    {
        switch (way)
        {
            case 0: Collect(); return string.Concat(a, Fresh('0'), b);
            case 1: a = Fresh('x'); Collect(); return string.Concat(a, Fresh('0'), b);
            case 2: Collect(); return string.Concat(b, Fresh('0'), a);
            case 3: Collect(); return string.Concat(a, Fresh('3'), b);
            default: return a;
        }
    }

    // Only the path that throws has the slot, which lies where an earlier call has left numbers.
    [MethodImpl(Never)]
    static int Rarely(int way)
    {
        if (way < 3) return way;
        Fill(out Wide wide);
        throw new InvalidOperationException($"{way} {Collect()} {Show(wide)}");
    }

    [MethodImpl(Never)] static void Litter() { Span<long> junk = stackalloc long[64]; junk.Fill(0x1234567812345678); }

    static void Main()
    {
        try { for (int way = 0; ; way++) { Litter(); Rarely(way); } }
        catch (InvalidOperationException e) { Console.WriteLine(e.Message); }
        Console.WriteLine(OnlyUntracked());
        for (int way = 0; way < 4; way++)
            Console.WriteLine($"{Faults(null, way)} {Faults(new Node { Count = 10 }, way)} {SameEnds(way, Fresh('p'), Fresh('q'))}");
        Console.WriteLine(new Forward { Then = new Forward { Then = new Last() } }.Run(Fresh('t'), 1));
        Console.WriteLine(new Forward { Then = new Lender { Then = new Forward { Then = new Last() } } }.Run(Fresh('u'), 1));
    }
}

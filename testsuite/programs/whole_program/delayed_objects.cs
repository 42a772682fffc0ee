// Objects that escape never, seldom or under a handler's eyes keep their identity and their contents.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

record struct Pair(string Name, long Number);

sealed class Cell
{
    public int Count;
    public string? Text;
    public Pair Pair;
    public Cell? Next;
}

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    static Cell? kept;

    [MethodImpl(Apart)] static void Keep(Cell cell) { kept = cell; cell.Count += 100; }
    [MethodImpl(Apart)] static void Fail(int i) { if (i % 50 == 7) throw new InvalidOperationException(); }
    [MethodImpl(Apart)] static bool Touch(Cell cell) => ++cell.Count > 0;
    [MethodImpl(Apart)] static string Text(int i) => new('x', i % 5);

    [MethodImpl(Apart)]
    static long Seldom(int i)
    {
        var cell = new Cell { Count = i, Text = Text(i), Pair = new(Text(i + 1), i), Next = new Cell { Count = 2 } };
        if (i % 64 != 0) return cell.Count + cell.Text.Length + cell.Pair.Name.Length + cell.Next.Count;
        Keep(cell);
        return kept == cell ? cell.Count + kept.Pair.Number + kept.Pair.Name.Length + kept.Next!.Count : -1;
    }

    [MethodImpl(Apart)]
    static long InTry(int i)
    {
        var cell = new Cell();
        try
        {
            cell.Count = 1;
            if (i % 100 == 7) Keep(cell);
            Fail(i);
            cell.Count = 2;
        }
        catch (InvalidOperationException) { }
        return cell.Count;
    }

    [MethodImpl(Apart)]
    static long InHandler(int i)
    {
        var cell = new Cell { Text = Text(i) };
        try
        {
            cell.Count = 1;
            Fail(i);
            return cell.Count + cell.Text.Length;
        }
        catch (InvalidOperationException)
        {
            Keep(cell);
            return cell.Count + kept!.Text!.Length;
        }
    }

    // The filter runs before the finally.
    [MethodImpl(Apart)]
    static long InFilter(int i)
    {
        var cell = new Cell();
        try
        {
            try { Fail(i); }
            finally { cell.Count *= 10; }
        }
        catch (InvalidOperationException) when (Touch(cell)) { return cell.Count; }
        return 0;
    }

    [MethodImpl(Apart)]
    static long Closure(int i)
    {
        int sum = 0;
        Action<int> add = x => sum += x * i;
        for (int x = 0; x < 4; x++) add(x);
        return sum;
    }

    [MethodImpl(Apart)]
    static long Sum(IEnumerable<string> items, Action? during = null)
    {
        long sum = 0;
        try
        {
            foreach (string item in items)
            {
                sum += item.Length;
                during?.Invoke();
            }
        }
        catch (InvalidOperationException) { return -sum; }
        return sum;
    }

    static IEnumerable<string> Generate(int count)
    {
        try { while (count-- > 0) yield return Text(count); }
        finally { kept = null; }
    }

    static long Enumerate(int i)
    {
        List<string> list = i % 20 == 0 ? [] : [Text(i), Text(i + 1), Text(i + 2), "four"];
        return i % 30 == 1 ? Sum(Generate(3)) : i % 30 == 2 ? Sum(list, () => list.Add("")) : Sum(list);
    }

    [MethodImpl(Apart)] static void Name(Cell cell, int i) => cell.Text = Text(i);
    [MethodImpl(Apart)] static void Fill(Cell cell, int i) => cell.Pair = new(Text(i), i);
    [MethodImpl(Apart)] static void KeepSome(Cell cell, int i) { if (i % 9 == 0) Keep(cell); }
    [MethodImpl(Apart)] static Cell Same(Cell cell) => cell;
    [MethodImpl(Apart)] static ref int CountOf(Cell cell) => ref cell.Count;
    [MethodImpl(Apart)] static int Hash(object o) => RuntimeHelpers.GetHashCode(o);
    [MethodImpl(Apart)] static int Length(string[] all, int i) => all[i % all.Length].Length;

    // No callee keeps these, and what they hold moves.
    [MethodImpl(Apart)]
    static long Lent(int i)
    {
        var cell = new Cell { Next = new Cell() };
        var list = new List<string>();
        string[] texts = [Text(i), Text(i + 1), Text(i + 2)];
        Name(cell, i);
        Fill(cell, i + 1);
        for (int n = i % 7; n >= 0; n--) list.Add(Text(n));
        if (i % 100 == 0) GC.Collect();
        return cell.Text!.Length + cell.Pair.Name.Length + cell.Next.Count + list[0].Length + Length(texts, i);
    }

    [MethodImpl(Apart)]
    static long NotLent(int i)
    {
        long before = kept?.Count ?? 0;
        KeepSome(new Cell { Count = i }, i);
        if (i % 9 == 4) kept = Same(new Cell { Count = -i });
        Cell? last = null;
        ref int first = ref CountOf(new Cell());
        for (int n = 1; n < 4; n++)
        {
            var cell = new Cell { Count = n };
            before += (last?.Count ?? 0) + first;
            if (n == 1) first = ref CountOf(cell);
            Touch(last = cell);
        }
        var hashed = new object();
        return Hash(hashed) == Hash(hashed) ? before : -1;
    }

    static void Main()
    {
        foreach (var run in new[] { Seldom, InTry, InHandler, InFilter, Closure, Enumerate, Lent, NotLent })
        {
            long total = 0;
            for (int i = 0; i < 1000; i++) total = total * 31 % 1_000_003 + run(i);
            Console.WriteLine(total);
        }
    }
}

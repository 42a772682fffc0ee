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

    static void Main()
    {
        foreach (var run in new[] { Seldom, InTry, InHandler, InFilter, Closure, Enumerate })
        {
            long total = 0;
            for (int i = 0; i < 1000; i++) total = total * 31 % 1_000_003 + run(i);
            Console.WriteLine(total);
        }
    }
}

// Objects that are allocated inline get their first references without a barrier. Those must survive every kind of
// collection, also a background one that another thread starts at any instruction.
using System;
using System.Threading;

sealed class Cell(Cell? next, string name, int[] digits)
{
    public Cell? Next = next;
    public readonly string Name = name;
    public readonly int[] Digits = digits;
}

sealed class Twice
{
    public object First;
    public Twice(object early, object late) { First = early; First = late; }
}

static class Program
{
    static volatile bool done;
    static readonly Cell?[] old = new Cell?[64];

    static void Main()
    {
        var collector = new Thread(() =>
        {
            for (int i = 0; !done; i++) { GC.Collect(i % 3, GCCollectionMode.Forced, blocking: i % 2 == 0); Thread.Sleep(1); }
        });
        collector.Start();
        string[] names = [new('a', 1), new('b', 2), new('c', 3)];
        long sum = 0;
        for (int i = 0; i < 3_000_000; i++)
        {
            int[] digits = new int[i % 100_000 == 0 ? 30_000 : i % 5];
            if (digits.Length > 0) digits[^1] += i;
            ref Cell? head = ref old[i % old.Length];
            if (i % 1009 == 0)
            {
                for (; head != null; head = head.Next) sum += head.Name.Length + (head.Digits is [.., var last] ? last : 7);
            }
            head = new Cell(head, (string)new Twice(names[0], names[i % 3]).First, digits);
        }
        done = true;
        collector.Join();
        Console.WriteLine(sum);
        for (int length = 0; length >= -1; length--)
            try { Console.WriteLine(new long[length].Length); } catch (OverflowException) { Console.WriteLine("overflow"); }
    }
}

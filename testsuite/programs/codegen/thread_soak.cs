// Twelve threads allocate, throw, call native code and spin in call-free loops while collections of every kind go on.
// Each piece of work must give what it gave alone, and the old objects that the threads share must stay whole.
//
//   thread_soak [COLLECTIONS]
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

sealed class Tree(Tree? left, Tree? right, long value)
{
    public Tree? Left = left, Right = right;
    public readonly long Value = value, Check = ~value;

    public static Tree Grow(int depth, long value) =>
        depth == 0 ? new(null, null, value) : new(Grow(depth - 1, value * 2), Grow(depth - 1, value * 2 + 1), value);

    public long Sum() => Check != ~Value ? throw new InvalidOperationException("A tree is corrupt.") : Value + (Left?.Sum() ?? 0) + (Right?.Sum() ?? 0);
}

record struct Entry(Tree Tree, long Number, string Name);

sealed class Carrier(Tree load) : Exception
{
    public readonly Tree Load = load;
}

static unsafe class Program
{
    const int Threads = 12;
    static readonly Tree[] Old = [.. Enumerable.Range(0, 4096).Select(value => Tree.Grow(1, value))];
    [ThreadStatic] static Entry[]? entries;
    static volatile bool done;
    static int wrong;

    // Young objects that only old ones refer to, stored by every kind of barrier.
    static long Allocation(int seed)
    {
        Entry[] own = entries ??= new Entry[64];
        long sum = 0;
        for (int i = 0; i < own.Length; i++)
        {
            Tree shared = Old[(seed * 577 + i * 61) % Old.Length];
            shared.Sum();
            shared.Left = Tree.Grow(2, i);
            Interlocked.Exchange(ref shared.Right, Tree.Grow(1, seed));
            own[i].Tree?.Sum();
            own[i] = new(Tree.Grow(3, seed + i), i, new string('x', i));
        }
        foreach (Entry entry in own) sum = sum * 3 + entry.Tree.Sum() + entry.Name.Length;
        return sum + new byte[seed % 16 == 0 ? 100_000 : 100].Length;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Descend(int depth, Tree tree, ref long trail)
    {
        if (depth == 0) return tree.Value % 2 == 0 ? throw new Carrier(tree) : tree.Left!.Left!.Left!.Value;
        try { return Descend(depth - 1, Tree.Grow(1, tree.Value + 1), ref trail); }
        finally { trail = trail * 7 + tree.Sum(); }
    }

    static long Exceptions(int seed)
    {
        long[] trail = [0];
        Tree kept = Tree.Grow(2, seed);
        try { return Descend(4, kept, ref trail[0]); }
        catch (Carrier carrier) when (carrier.Load.Sum() + kept.Sum() >= 0) { return trail[0] + carrier.Load.Sum(); }
        catch (NullReferenceException) { return trail[0] - kept.Sum(); }
    }

    [DllImport("libc", EntryPoint = "qsort")]
    static extern void SortOnLinux(int[] items, nuint count, nuint size, delegate* unmanaged<int*, int*, int> compare);

    [DllImport("ucrtbase", EntryPoint = "qsort")]
    static extern void SortOnWindows(int[] items, nuint count, nuint size, delegate* unmanaged<int*, int*, int> compare);

    [UnmanagedCallersOnly]
    static int Compare(int* a, int* b) => Tree.Grow(1, *a).Sum().CompareTo(Tree.Grow(1, *b).Sum());

    static long NativeCalls(int seed)
    {
        Tree kept = Tree.Grow(2, seed);
        int[] items = [.. Enumerable.Range(seed, 50).Select(value => value * 7919 % 1000)];
        if (OperatingSystem.IsWindows()) SortOnWindows(items, 50, sizeof(int), &Compare);
        else SortOnLinux(items, 50, sizeof(int), &Compare);
        return items.Aggregate(kept.Sum(), (sum, item) => sum * 3 + item);
    }

    // Loops that may be unrolled or vectorized, with pointers into arrays and an object that need not be in the heap.
    static long CallFreeLoops(int seed)
    {
        int[] left = new int[203], right = new int[203];
        var pair = new Tree(Tree.Grow(1, seed), Tree.Grow(1, seed + 1), 0);
        long sum = 0;
        for (int trip = 0; trip < 300; trip++)
        {
            for (int i = 0; i < left.Length; i++) left[i] = right[i] * 3 + trip;
            foreach (int item in left.AsSpan(1)) sum += item;
            for (int i = 1; i < right.Length; i++) right[i] = left[i - 1] ^ right[i - 1] + (int)pair.Left!.Value;
            (left, right, pair.Left, pair.Right) = (right, left, pair.Right, pair.Left);
        }
        return sum;
    }

    static void Main(string[] args)
    {
        Func<int, long>[] kinds = [Allocation, Exceptions, NativeCalls, CallFreeLoops];
        long[] expected = [.. Enumerable.Range(0, 128).Select(job => kinds[job % 4](job / 4))];
        Thread Start(int job, int rounds)
        {
            var thread = new Thread(() =>
            {
                do
                {
                    job = (job + 4) % expected.Length;
                    if (kinds[job % 4](job / 4) != expected[job]) Interlocked.Increment(ref wrong);
                } while (!done && --rounds != 0);
            });
            thread.Start();
            return thread;
        }

        Thread[] workers = [.. Enumerable.Range(0, Threads).Select(job => Start(job, rounds: -1))];
        for (int collections = args.Length > 0 ? int.Parse(args[0]) : 30; GC.CollectionCount(0) < collections;)
        {
            // Threads also start and end while collections go on.
            int turn = GC.CollectionCount(0);
            Thread visitor = Start(turn % expected.Length, rounds: 2);
            GC.Collect(turn % 3, GCCollectionMode.Forced, blocking: turn % 5 != 0, compacting: turn % 5 != 0);
            visitor.Join();
        }
        done = true;
        foreach (Thread worker in workers) worker.Join();
        foreach (Tree tree in Old) tree.Sum();
        Console.WriteLine($"wrong results: {wrong}");
    }
}

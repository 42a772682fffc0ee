// Workers run call-free loops, frameless early returns and handlers while another thread moves their objects. A root
// that is missing at any instruction, or a wrong unwind step, shows as a wrong sum or a crash.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

sealed class Node
{
    public Node Next, Other;
    public long Value;
}

static class Program
{
    const int Collections = 80;
    static volatile bool done;
    static object litter;

    static T Among<T>(T made)
    {
        litter = new byte[40];
        return made;
    }

    static Node Ring(int count)
    {
        Node first = Among(new Node { Value = 1 }), last = first;
        for (int i = 2; i <= count; i++)
            last = last.Next = Among(new Node { Value = i, Other = last });
        last.Next = first;
        first.Other = last;
        return first;
    }

    // More references than registers, which change places on every trip.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Rotate()
    {
        Node a = Ring(40), b = a.Next, c = b.Next, d = c.Next, e = d.Next, f = e.Next, g = f.Next, h = g.Next;
        Node i = h.Next, j = i.Next, k = j.Next, l = k.Next, m = l.Next, n = m.Next, o = n.Next, p = o.Next;
        long sum = 0;
        for (int trip = 0; trip < 100_000; trip++)
        {
            (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) = (b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, a.Next);
            sum = sum * 3 + ((trip & 1) == 0 ? a : h).Value + n.Other.Value;
            c.Other.Next = c;
        }
        return sum;
    }

    // Only interior pointers keep the arrays alive.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Interior()
    {
        Span<long> left = Among(new long[70]).AsSpan(3), right = Among(new long[70]).AsSpan(3);
        double scale = 1;
        for (int trip = 0; trip < 2000; trip++)
        {
            for (int i = 0; i < left.Length; i++)
            {
                ref long cell = ref (i & 2) == 0 ? ref left[i] : ref right[i];
                cell += right[left.Length - 1 - i] * 3 + i + (long)scale;
                scale = scale * 0.5 + i;
            }
            Span<long> other = left;
            left = right;
            right = other;
        }
        return left[5] ^ right[60];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Node Descend(Node node, int depth, Node a, Node b, Node c, Node d, Node e, Node f)
    {
        if (depth == 0)
            return node.Next;
        Node found = Descend(node.Other, depth - 1, b, c, d, e, f, a);
        return (Descend(found, depth - 1, f, e, d, c, b, a).Value + e.Value & 1) == 0 ? found : f.Next;
    }

    static long Recursion()
    {
        Node ring = Ring(9);
        return Descend(ring, 15, ring, ring.Next, ring.Other, ring.Next.Next, ring, ring.Other.Other).Value;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static long Walk(Node node)
    {
        long sum = 0;
        for (int i = 0; i < 20_000; i++, node = node.Next)
            sum = sum * 5 + node.Value;
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Handlers()
    {
        Node filtered = Ring(5), cleaned = Ring(6), caught = Ring(7), after = Ring(8);
        long sum = 0;
        try
        {
            try
            {
                sum = Walk(Ring(4));
                sum += (new int[sum & 3])[4];
            }
            finally
            {
                sum += Walk(cleaned);
            }
        }
        catch (IndexOutOfRangeException) when (Walk(filtered) != 0)
        {
            sum ^= Walk(caught) + filtered.Value;
        }
        return sum + Walk(after);
    }

    static void Main()
    {
        foreach (Func<long> work in new Func<long>[] { Rotate, Interior, Recursion, Handlers })
        {
            long expected = work();
            int wrong = 0;
            done = false;
            var worker = new Thread(() =>
            {
                do
                    wrong += work() == expected ? 0 : 1;
                while (!done);
            });
            worker.Start();
            for (int i = 0; i < Collections; i++)
            {
                Thread.Sleep(i % 2);
                GC.Collect(i % 3, GCCollectionMode.Forced, blocking: true, compacting: true);
                // Overwrites what the collector has just moved away from.
                for (int filler = 0; filler < 20; filler++)
                    Array.Fill(Among(new long[100]), -1);
            }
            done = true;
            worker.Join();
            Console.WriteLine($"wrong results: {wrong}");
        }
    }
}

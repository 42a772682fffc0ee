// A null pointer or reference throws inside the try that uses it, even if the value read is not needed.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

struct Pair { public int First, Second; public readonly int Sum() => First + Second; }

static unsafe class Program
{
    const MethodImplOptions Never = MethodImplOptions.NoInlining;
    [MethodImpl(Never)] static nint Zero() => 0;
    static ref T Nowhere<T>() => ref Unsafe.AsRef<T>((void*)Zero());

    static void Main()
    {
        string kept = new('k', 3);
        int caught = 0;
        try { _ = *(int*)Zero(); } catch (NullReferenceException) { caught |= 1; }
        try { ((Pair*)Zero())->Second = 1; } catch (NullReferenceException) { caught |= 2; }
        try { Nowhere<Pair>().Sum(); } catch (NullReferenceException) { caught |= 4; }
        try { Nowhere<string>() = kept; } catch (NullReferenceException) { caught |= 8; }
        try { Interlocked.Increment(ref Nowhere<int>()); } catch (NullReferenceException) { caught |= 16; }
        try { Nowhere<Guid>() = default; } catch (NullReferenceException) { caught |= 32; }
        try { Console.WriteLine(((int*)Zero())[3]); } catch (NullReferenceException) { caught |= 64; }
        try { Console.WriteLine(((int*)Zero())[Zero() + 3]); } catch (NullReferenceException) when (Collect()) { caught |= 128; }
        Console.WriteLine($"{caught} {kept}");
    }

    static bool Collect() { GC.Collect(2, GCCollectionMode.Forced, true, true); return true; }
}

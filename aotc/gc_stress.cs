// The part of a program built with `--stress gc` that collects. backend/driver/gc_stress.cpp puts in the calls.
//
// A site collects when it is first reached and then ever more rarely, so every path is tried and a long run costs little
// more than a short one. Compaction moves only objects that have garbage before them, so the heap starts with ballast,
// of which each collection drops a piece.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Aotc;

static unsafe class GcStress
{
    const int Sites = 1 << 18;
    const int BallastPieces = 512;
    const long LargestFullyCollectedHeap = 2 << 20;

    struct Visits
    {
        public fixed uint OfSite[Sites];
    }

    sealed class Ballast(Ballast? next)
    {
        public readonly Ballast? Next = next;
    }

    static Visits s_visits;
    static Ballast? s_ballast;
    static int s_isCollecting;
    // Null until start-up has finished. The calls of Poll come after reachability, so it is this that keeps the method.
    static delegate*<uint, void> s_poll;

    static void Start() => s_poll = &Poll;

    static void Poll(uint site)
    {
        if (s_poll == null || s_isCollecting != 0) return;
        uint visits = ++s_visits.OfSite[site % Sites];
        bool isPowerOf16 = (visits & (visits - 1)) == 0 && (visits & 0x11111111) != 0;
        if (isPowerOf16) Collect();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Collect()
    {
        if (Interlocked.Exchange(ref s_isCollecting, 1) != 0) return;
        int error = Marshal.GetLastSystemError(); // the caller may be about to read it
        if (s_ballast == null)
            for (int piece = 0; piece < BallastPieces; piece++) s_ballast = new Ballast(s_ballast);
        s_ballast = s_ballast!.Next;
        int generation = GC.GetTotalMemory(false) <= LargestFullyCollectedHeap ? 2 : 0;
        GC.Collect(generation, GCCollectionMode.Forced, blocking: true, compacting: true);
        Marshal.SetLastSystemError(error);
        Volatile.Write(ref s_isCollecting, 0);
    }
}

// The part of an instrumented program that samples values and works out the counts. opt/profile/instrument.cpp puts
// in the calls, backend/image/profile_table.cpp lays out the table, and profile_file.cs does the writing.
//
// It uses the C library and nothing of .NET's, whose methods count too and would count this work. It allocates no
// object, so it can run at any point of the program's life. OperatingSystem.IsWindows is a constant to the compiler, so
// only one host's imports reach the link.
using System;
using System.Runtime.CompilerServices;
using static Aotc.StandardC;

[assembly: DisableRuntimeMarshalling]

namespace Aotc;

static unsafe class ProfileWriter
{
    const int Slots = 12;

    struct Table
    {
        public byte* DefaultPath;
        public SectionHeader* Section; // its description follows
        public long* Storage;
        public Share* Shares;
        public long ShareCount;
        public int* Plans;
        public long MethodCount;
        public long* Addresses; // of the types and methods that the description names
        public long AddressCount;
    }

    // One word of the storage has counted for another.
    struct Share
    {
        public int From, To;
    }

    // A method's plan is this, its steps, and for each site whether its values are addresses.
    struct PlanHeader
    {
        public int SharedCounters, Nodes, Steps, Edges, Sites;
    }

    enum Source { Counter, BalanceOfFrom, BalanceOfTo }

    // One edge of the IR.
    struct Step
    {
        public int From, To;
        public Source Source;
        public int Edge; // the profile's, or negative
    }

    struct Histogram
    {
        public long Countdown, Skipped, Total;
        public ulong Random;
        public fixed long Pairs[2 * Slots]; // a value and its count
    }

    static Table* table;

    // Sampling

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void SampleType(Histogram* histogram, object? value) =>
        Sample(histogram, value is null ? 0 : **(long**)&value);

    // The gaps between samples grow with the site's count. They vary, so as not to keep step with the program, but are
    // the same in every run. A sample stands for the executions that were skipped before it.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Sample(Histogram* histogram, long value)
    {
        const long LongestGap = 512, SampledInFull = 128;
        long weight = histogram->Skipped + 1;
        histogram->Total += weight;
        Tally(histogram->Pairs, value, weight);

        long limit = histogram->Total / SampledInFull;
        if (limit > LongestGap) limit = LongestGap;
        histogram->Random = histogram->Random * 6364136223846793005 + 1442695040888963407;
        histogram->Countdown = histogram->Skipped = (long)(histogram->Random >> 32) * limit >> 32;
    }

    // When the slots are full, a new value wears down the rarest, and takes its slot with what is left. So common values
    // stay, and no count is too high.
    static void Tally(long* pairs, long value, long count)
    {
        long* rarest = pairs;
        for (long* pair = pairs; pair < pairs + 2 * Slots; pair += 2)
        {
            if (pair[0] == value)
            {
                pair[1] += count;
                return;
            }
            if (pair[1] < rarest[1]) rarest = pair;
        }
        long left = rarest[1] - count;
        if (left < 0) rarest[0] = value;
        rarest[1] = left < 0 ? -left : left;
    }

    // Starting and ending

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Start(Table* programTable)
    {
        table = programTable;
        if (OperatingSystem.IsWindows()) WindowsHost.FinishOnTermination();
        else LinuxHost.FinishOnTermination();
    }

    // A library's host ends the process without telling .NET.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void StartInLibrary(Table* libraryTable)
    {
        Start(libraryTable);
        if (OperatingSystem.IsWindows()) WindowsHost.FinishOnExit();
        else LinuxHost.FinishOnExit();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Finish()
    {
        if (OperatingSystem.IsWindows()) ProfileFile<WindowsHost>.Add(table->Section, table->DefaultPath);
        else ProfileFile<LinuxHost>.Add(table->Section, table->DefaultPath);
    }

    // The counts

    public static bool AddCounts(long* counts)
    {
        long* storage = table->Storage;
        for (Share* share = table->Shares; share < table->Shares + table->ShareCount; share++)
            storage[share->To] += storage[share->From];

        int* plan = table->Plans;
        for (long method = 0; method < table->MethodCount; method++)
        {
            var header = (PlanHeader*)plan;
            var steps = (Step*)(header + 1);
            long* balances = calloc(header->Nodes, sizeof(long));
            if (balances == null) return false;
            for (Step* step = steps; step < steps + header->Steps; step++)
            {
                long count = step->Source == Source.Counter ? *storage++
                           : step->Source == Source.BalanceOfFrom ? balances[step->From]
                           : -balances[step->To];
                balances[step->From] -= count;
                balances[step->To] += count;
                // Exceptions and races can make the balance ask for less than nothing.
                if (step->Edge >= 0 && count > 0) counts[step->Edge] += count;
            }
            free(balances);
            counts += header->Edges;

            plan = (int*)(steps + header->Steps);
            for (int site = 0; site < header->Sites; site++)
            {
                AddHistogram(counts, (Histogram*)storage, holdsAddresses: *plan++ != 0);
                storage += sizeof(Histogram) / sizeof(long);
                counts += 1 + 2 * Slots;
            }
            storage += header->SharedCounters;
        }
        return true;
    }

    static void AddHistogram(long* counts, Histogram* histogram, bool holdsAddresses)
    {
        counts[0] += histogram->Total;
        for (long* pair = histogram->Pairs; pair < histogram->Pairs + 2 * Slots; pair += 2)
        {
            if (pair[1] <= 0) continue;
            long value = holdsAddresses ? IndexOfAddress(pair[0]) : pair[0];
            if (value >= 0) Tally(counts + 1, value, pair[1]);
        }
    }

    static long IndexOfAddress(long address)
    {
        long index = table->AddressCount - 1;
        while (index >= 0 && table->Addresses[index] != address) index--;
        return index;
    }
}

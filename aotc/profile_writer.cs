// The part of an instrumented program that samples values and writes the profile. opt/profile/instrument.cpp puts in
// the calls, backend/image/profile_table.cpp lays out the table, and docs/profiles.md defines the file.
//
// It uses the C library and nothing of .NET's, whose methods count too and would count this work. It allocates no
// object, so it can run at any point of the program's life.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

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

    struct SectionHeader
    {
        public long Magic, Version, Hash, DescriptionSize, CountsSize;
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
    static bool isWritten, isExiting;
    static nint writingThread;
    static int hostProcess;
    static long* terminationAsked; // a sem_t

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

    // A signal handler can do almost nothing, so it wakes a thread. If the program handles SIGTERM itself, .NET passes
    // the signal on to this handler unless the program cancels it.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Start(Table* programTable)
    {
        table = programTable;
        terminationAsked = calloc(SemaphoreWords, sizeof(long));
        nint thread;
        if (sem_init(terminationAsked, 0, 0) != 0 || pthread_create(&thread, null, &AwaitTermination, null) != 0) return;
        writingThread = thread;

        SignalAction action = default;
        sigaction(SIGTERM, null, &action);
        if (action.Handler != null) return; // ignored, or the host's
        action.Handler = &OnTermination;
        sigfillset(action.Mask); // the collector's signal too: it could not walk this stack
        action.Flags = SA_RESTART;
        sigaction(SIGTERM, &action, null);
    }

    // A library's host ends the process without telling .NET.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void StartInLibrary(Table* libraryTable)
    {
        Start(libraryTable);
        hostProcess = getpid();
        if (writingThread != 0) __cxa_atexit(&OnExit, null, null);
    }

    // The runtime has let go of the exiting thread by now, so the other one writes. A forked child has no such thread.
    static void OnExit(void* unused)
    {
        if (getpid() != hostProcess) return;
        isExiting = true;
        sem_post(terminationAsked);
        pthread_join(writingThread, null);
    }

    // Not UnmanagedCallersOnly: it may interrupt managed code, and must not enter the runtime.
    static void OnTermination(int signal) => sem_post(terminationAsked);

    [UnmanagedCallersOnly]
    static void* AwaitTermination(void* unused)
    {
        while (sem_wait(terminationAsked) != 0) { }
        Finish();
        if (isExiting) return null;
        SignalAction byDefault = default;
        sigaction(SIGTERM, &byDefault, null);
        kill(getpid(), SIGTERM);
        return null;
    }

    // The file's lock keeps out other processes, and other threads that are ending this one.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Finish()
    {
        byte* path;
        fixed (byte* name = "AOTC_PROFILE"u8) path = getenv(name);
        if (path == null || *path == 0) path = table->DefaultPath;

        int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, ReadWriteForAll);
        if (file < 0)
        {
            Complain(path, strerror(*__errno_location()));
            return;
        }
        while (flock(file, LOCK_EX) != 0 && *__errno_location() == EINTR) { }
        if (!isWritten) AddToFile(file, path);
        isWritten = true;
        close(file);
    }

    // The file

    static void AddToFile(int file, byte* path)
    {
        SectionHeader* section = table->Section;
        long size = lseek(file, 0, SEEK_END);
        long start = FindSection(file, size);
        if (start < 0)
        {
            fixed (byte* cause = "it holds something else; remove it, or set AOTC_PROFILE"u8) Complain(path, cause);
            return;
        }

        bool isNew = start == size;
        long fixedSize = sizeof(SectionHeader) + section->DescriptionSize;
        long* counts = calloc(section->CountsSize, 1);
        bool isDone = counts != null &&
                      (isNew ? pwrite(file, section, fixedSize, start) == fixedSize
                             : pread(file, counts, section->CountsSize, start + fixedSize) == section->CountsSize) &&
                      AddCounts(counts) &&
                      pwrite(file, counts, section->CountsSize, start + fixedSize) == section->CountsSize;
        if (!isDone)
        {
            fixed (byte* cause = "there is not enough space or memory"u8) Complain(path, cause);
            ftruncate(file, size);
        }
        free(counts);
    }

    // Where this build's section starts; the end, if there is none yet; or -1 if the file is not a whole profile.
    static long FindSection(int file, long size)
    {
        for (long start = 0;;)
        {
            if (start == size) return start;
            SectionHeader header;
            if (pread(file, &header, sizeof(SectionHeader), start) != sizeof(SectionHeader) ||
                header.Magic != table->Section->Magic || header.Version != table->Section->Version ||
                (ulong)header.DescriptionSize > (ulong)size || (ulong)header.CountsSize > (ulong)size)
                return -1;
            long end = start + sizeof(SectionHeader) + header.DescriptionSize + header.CountsSize;
            if (end > size) return -1;
            if (header.Hash == table->Section->Hash) return start;
            start = end;
        }
    }

    static void Complain(byte* path, byte* cause)
    {
        Print("aotc: cannot add the profile to "u8);
        write(StandardError, path, strlen(path));
        Print(": "u8);
        write(StandardError, cause, strlen(cause));
        Print("\n"u8);
    }

    static void Print(System.ReadOnlySpan<byte> text)
    {
        fixed (byte* start = text) write(StandardError, start, text.Length);
    }

    // The counts

    static bool AddCounts(long* counts)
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

    // The C library of Linux. "*" means a symbol of the link.

    const int O_RDWR = 2, O_CREAT = 0x40, O_CLOEXEC = 0x80000, ReadWriteForAll = 0b110_110_110, SEEK_END = 2, LOCK_EX = 2;
    const int EINTR = 4, SIGTERM = 15, SA_RESTART = 0x10000000, StandardError = 2, SemaphoreWords = 4;

    struct SignalAction
    {
        public delegate*<int, void> Handler;
        public fixed long Mask[16];
        public int Flags;
        public void* Restorer;
    }

    [DllImport("*")] static extern long* calloc(long count, long size);
    [DllImport("*")] static extern void free(void* memory);
    [DllImport("*")] static extern long strlen(byte* text);
    [DllImport("*")] static extern byte* strerror(int error);
    [DllImport("*")] static extern int* __errno_location();
    [DllImport("*")] static extern byte* getenv(byte* name);
    [DllImport("*")] static extern int open(byte* path, int flags, int mode);
    [DllImport("*")] static extern int close(int file);
    [DllImport("*")] static extern int flock(int file, int operation);
    [DllImport("*")] static extern int ftruncate(int file, long size);
    [DllImport("*")] static extern long lseek(int file, long offset, int origin);
    [DllImport("*")] static extern long pread(int file, void* buffer, long size, long offset);
    [DllImport("*")] static extern long pwrite(int file, void* buffer, long size, long offset);
    [DllImport("*")] static extern long write(int file, void* buffer, long size);
    [DllImport("*"), SuppressGCTransition] static extern int getpid();
    [DllImport("*")] static extern int kill(int process, int signal);
    [DllImport("*")] static extern int sigaction(int signal, SignalAction* action, SignalAction* previous);
    [DllImport("*")] static extern int sigfillset(long* signals);
    [DllImport("*")] static extern int sem_init(long* semaphore, int isShared, uint value);
    [DllImport("*")] static extern int sem_wait(long* semaphore);
    [DllImport("*"), SuppressGCTransition] static extern int sem_post(long* semaphore);
    [DllImport("*"), SuppressGCTransition] static extern int pthread_join(nint thread, void** result);
    [DllImport("*")] static extern int __cxa_atexit(delegate*<void*, void> handler, void* argument, void* library);
    [DllImport("*")]
    static extern int pthread_create(nint* thread, void* attributes, delegate* unmanaged<void*, void*> start, void* argument);
}

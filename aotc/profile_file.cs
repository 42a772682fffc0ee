// Adds an instrumented program's counts to its profile, whose format docs/profiles.md defines. A failed write leaves
// what the file held.
using System;
using System.Runtime.InteropServices;
using static Aotc.StandardC;

namespace Aotc;

struct SectionHeader
{
    public long Magic, Version, Hash, DescriptionSize, CountsSize;
}

// What the writer needs of the operating system. A file is a descriptor of the C library, and text is UTF-8.
unsafe interface IHost
{
    // The value of AOTC_PROFILE, or null.
    static abstract byte* ChosenPath();
    // Creates the file if need be, and waits for its lock. Negative if that fails, for the reason in ErrorNumber.
    static abstract int OpenLocked(byte* path);
    static abstract int ErrorNumber { get; }
    static abstract long SizeOf(int file);
    static abstract bool Read(int file, void* buffer, long size, long offset);
    static abstract bool Write(int file, void* buffer, long size, long offset);
    static abstract void Truncate(int file, long size);
    static abstract void Close(int file);
    static abstract void WriteError(byte* text, long size);
}

// "*" means a symbol of the link.
static unsafe class StandardC
{
    [DllImport("*"), SuppressGCTransition] public static extern long* calloc(long count, long size);
    [DllImport("*"), SuppressGCTransition] public static extern void free(void* memory);
    [DllImport("*"), SuppressGCTransition] public static extern long strlen(byte* text);
    [DllImport("*"), SuppressGCTransition] public static extern byte* strerror(int error);
}

static unsafe class ProfileFile<THost> where THost : IHost
{
    static bool isWritten;

    // The file's lock keeps out other processes, and other threads that are ending this one.
    public static void Add(SectionHeader* section, byte* defaultPath)
    {
        byte* path = THost.ChosenPath();
        if (path == null || *path == 0) path = defaultPath;

        int file = THost.OpenLocked(path);
        if (file < 0)
        {
            Complain(path, strerror(THost.ErrorNumber));
            return;
        }
        if (!isWritten) AddToFile(section, file, path);
        isWritten = true;
        THost.Close(file);
    }

    static void AddToFile(SectionHeader* section, int file, byte* path)
    {
        long size = THost.SizeOf(file);
        long start = FindSection(section, file, size);
        if (start < 0)
        {
            fixed (byte* cause = "it holds something else; remove it, or set AOTC_PROFILE"u8) Complain(path, cause);
            return;
        }

        bool isNew = start == size;
        long fixedSize = sizeof(SectionHeader) + section->DescriptionSize;
        long* counts = calloc(section->CountsSize, 1);
        bool isDone = counts != null &&
                      (isNew ? THost.Write(file, section, fixedSize, start)
                             : THost.Read(file, counts, section->CountsSize, start + fixedSize)) &&
                      ProfileWriter.AddCounts(counts) &&
                      THost.Write(file, counts, section->CountsSize, start + fixedSize);
        if (!isDone)
        {
            fixed (byte* cause = "there is not enough space or memory"u8) Complain(path, cause);
            THost.Truncate(file, size);
        }
        free(counts);
    }

    // Where this build's section starts; the end, if there is none yet; or -1 if the file is not a whole profile.
    static long FindSection(SectionHeader* section, int file, long size)
    {
        for (long start = 0;;)
        {
            if (start == size) return start;
            SectionHeader header;
            if (!THost.Read(file, &header, sizeof(SectionHeader), start) ||
                header.Magic != section->Magic || header.Version != section->Version ||
                (ulong)header.DescriptionSize > (ulong)size || (ulong)header.CountsSize > (ulong)size)
                return -1;
            long end = start + sizeof(SectionHeader) + header.DescriptionSize + header.CountsSize;
            if (end > size) return -1;
            bool isAsLarge = header.DescriptionSize == section->DescriptionSize && header.CountsSize == section->CountsSize;
            if (header.Hash == section->Hash) return isAsLarge ? start : -1;
            start = end;
        }
    }

    static void Complain(byte* path, byte* cause)
    {
        Print("aotc: cannot add the profile to "u8);
        THost.WriteError(path, strlen(path));
        Print(": "u8);
        THost.WriteError(cause, strlen(cause));
        Print("\n"u8);
    }

    static void Print(ReadOnlySpan<byte> text)
    {
        fixed (byte* start = text) THost.WriteError(start, text.Length);
    }
}

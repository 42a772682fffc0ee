// The profile writer's use of Windows and the Universal CRT. When a DLL is told that its process ends, the other threads
// are gone and the runtime has let go of this one. So nothing here enters the runtime: no call makes a transition, and
// the handlers are plain methods.
using System.Runtime.InteropServices;
using static Aotc.StandardC;

namespace Aotc;

unsafe struct WindowsHost : IHost
{
    public static void FinishOnTermination() => SetConsoleCtrlHandler(&OnConsoleEvent, 1);

    public static void FinishOnExit() => atexit(&ProfileWriter.Finish);

    // The program's own handlers are newer, so they come first, and may cancel the event. After this, the process ends.
    static int OnConsoleEvent(uint kind)
    {
        ProfileWriter.Finish();
        return 0;
    }

    // The process is ending, so the text is never freed.
    public static byte* ChosenPath()
    {
        char* wide = stackalloc char[LongestPath];
        fixed (char* name = "AOTC_PROFILE")
            if (GetEnvironmentVariableW(name, wide, LongestPath) == 0) return null;
        var path = (byte*)calloc(LongestPath, BytesPerChar);
        if (path != null) WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, LongestPath * BytesPerChar, null, null);
        return path;
    }

    public static int OpenLocked(byte* path)
    {
        char* wide = stackalloc char[LongestPath];
        MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, LongestPath);
        int file = _wopen(wide, O_RDWR | O_CREAT | O_BINARY | O_NOINHERIT, S_IREAD | S_IWRITE);
        // A wait inside the call would hold up a collection, and with it the thread that has the lock.
        Overlapped start = default;
        while (file >= 0 && LockFileEx(_get_osfhandle(file), ExclusiveAtOnce, 0, uint.MaxValue, int.MaxValue, &start) == 0 &&
               GetLastError() == ERROR_LOCK_VIOLATION)
            Sleep(1);
        return file;
    }

    public static int ErrorNumber => *_errno();
    public static long SizeOf(int file) => _lseeki64(file, 0, SEEK_END);

    public static bool Read(int file, void* buffer, long size, long offset) =>
        _lseeki64(file, offset, SEEK_SET) == offset && _read(file, buffer, (int)size) == size;

    public static bool Write(int file, void* buffer, long size, long offset) =>
        _lseeki64(file, offset, SEEK_SET) == offset && _write(file, buffer, (int)size) == size;

    public static void Truncate(int file, long size) => _chsize_s(file, size);
    public static void Close(int file) => _close(file);
    public static void WriteError(byte* text, long size) => _write(StandardError, text, (int)size);

    const int LongestPath = 1 << 15, BytesPerChar = 3, CP_UTF8 = 65001, ExclusiveAtOnce = 3, ERROR_LOCK_VIOLATION = 33;
    const int O_RDWR = 2, O_NOINHERIT = 0x80, O_CREAT = 0x100, O_BINARY = 0x8000, S_IWRITE = 0x80, S_IREAD = 0x100;
    const int SEEK_SET = 0, SEEK_END = 2, StandardError = 2;

    struct Overlapped
    {
        public fixed long Words[4];
    }

    [DllImport("*"), SuppressGCTransition] static extern int atexit(delegate*<void> handler);
    [DllImport("*"), SuppressGCTransition] static extern int* _errno();
    [DllImport("*"), SuppressGCTransition] static extern int _wopen(char* path, int flags, int mode);
    [DllImport("*"), SuppressGCTransition] static extern int _close(int file);
    [DllImport("*"), SuppressGCTransition] static extern int _read(int file, void* buffer, int size);
    [DllImport("*"), SuppressGCTransition] static extern int _write(int file, void* buffer, int size);
    [DllImport("*"), SuppressGCTransition] static extern int _chsize_s(int file, long size);
    [DllImport("*"), SuppressGCTransition] static extern long _lseeki64(int file, long offset, int origin);
    [DllImport("*"), SuppressGCTransition] static extern nint _get_osfhandle(int file);
    [DllImport("*"), SuppressGCTransition] static extern int GetLastError();
    [DllImport("*"), SuppressGCTransition] static extern void Sleep(int milliseconds);
    [DllImport("*"), SuppressGCTransition] static extern int GetEnvironmentVariableW(char* name, char* value, int room);
    [DllImport("*"), SuppressGCTransition] static extern int SetConsoleCtrlHandler(delegate*<uint, int> handler, int adds);
    [DllImport("*"), SuppressGCTransition]
    static extern int LockFileEx(nint file, int flags, int reserved, uint sizeLow, int sizeHigh, Overlapped* start);
    [DllImport("*"), SuppressGCTransition]
    static extern int MultiByteToWideChar(int codePage, int flags, byte* from, int size, char* to, int room);
    [DllImport("*"), SuppressGCTransition]
    static extern int WideCharToMultiByte(int codePage, int flags, char* from, int size, byte* to, int room, byte* fallback,
                                          int* usedFallback);
}

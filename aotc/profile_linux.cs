// The profile writer's use of Linux. The numbers and layouts are glibc's, which are the same on x64 and arm64.
using System.Runtime.InteropServices;
using static Aotc.StandardC;

namespace Aotc;

unsafe struct LinuxHost : IHost
{
    static bool isExiting;
    static nint writingThread;
    static int hostProcess;
    static long* terminationAsked; // a sem_t

    // A signal handler can do almost nothing, so it wakes a thread. If the program handles SIGTERM itself, .NET passes
    // the signal on to this handler unless the program cancels it.
    public static void FinishOnTermination()
    {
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

    public static void FinishOnExit()
    {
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
        ProfileWriter.Finish();
        if (isExiting) return null;
        SignalAction byDefault = default;
        sigaction(SIGTERM, &byDefault, null);
        kill(getpid(), SIGTERM);
        return null;
    }

    public static byte* ChosenPath()
    {
        fixed (byte* name = "AOTC_PROFILE"u8) return getenv(name);
    }

    public static int OpenLocked(byte* path)
    {
        int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, ReadWriteForAll);
        while (file >= 0 && flock(file, LOCK_EX) != 0 && ErrorNumber == EINTR) { }
        return file;
    }

    public static int ErrorNumber => *__errno_location();
    public static long SizeOf(int file) => lseek(file, 0, SEEK_END);
    public static bool Read(int file, void* buffer, long size, long offset) => pread(file, buffer, size, offset) == size;
    public static bool Write(int file, void* buffer, long size, long offset) => pwrite(file, buffer, size, offset) == size;
    public static void Truncate(int file, long size) => ftruncate(file, size);
    public static void Close(int file) => close(file);
    public static void WriteError(byte* text, long size) => write(StandardError, text, size);

    const int O_RDWR = 2, O_CREAT = 0x40, O_CLOEXEC = 0x80000, ReadWriteForAll = 0b110_110_110, SEEK_END = 2, LOCK_EX = 2;
    const int EINTR = 4, SIGTERM = 15, SA_RESTART = 0x10000000, StandardError = 2, SemaphoreWords = 4;

    struct SignalAction
    {
        public delegate*<int, void> Handler;
        public fixed long Mask[16];
        public int Flags;
        public void* Restorer;
    }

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

// Linux only: how a DllImport finds its library, and PreserveSig.
// Not on win-x64: it calls libc.
using System;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

static class Program
{
    [DllImport("by_resolver")] static extern int abs(int value);
    [DllImport("by_event")] static extern long labs(long value);
    [DllImport("libc", EntryPoint = "abs", PreserveSig = false)] static extern void Succeed(int status);
    [DllImport("libc", EntryPoint = "atoi", PreserveSig = false)] static extern void Report(string status);
    [DllImport("libc", EntryPoint = "pthread_attr_getdetachstate", PreserveSig = false)] static extern bool IsDetached(long[] attributes);
    [DllImport("libc")] static extern int pthread_attr_init(long[] attributes);
    [DllImport("libc")] static extern int pthread_attr_setdetachstate(long[] attributes, bool detached);

    static nint LoadC() => NativeLibrary.Load("libc.so.6");

    static void Main()
    {
        NativeLibrary.SetDllImportResolver(typeof(Program).Assembly, (name, assembly, _) =>
        {
            if (name != "libc") Console.WriteLine($"resolving {name} for {assembly.GetName().Name}");
            return name == "by_resolver" ? LoadC() : 0;
        });
        AssemblyLoadContext.Default.ResolvingUnmanagedDll += (_, name) => name == "by_event" ? LoadC() : 0;
        Console.WriteLine($"{abs(-3)} {abs(-4)} {labs(-5)}");

        Succeed(1);
        try { Report("-2147024809"); }
        catch (ArgumentException exception) { Console.WriteLine($"status {exception.HResult:X}"); }
        var attributes = new long[16];
        pthread_attr_init(attributes);
        bool before = IsDetached(attributes);
        pthread_attr_setdetachstate(attributes, true);
        Console.WriteLine($"{before} {IsDetached(attributes)}");
    }
}

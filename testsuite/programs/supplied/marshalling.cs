// The conversions of a DllImport stub, seen through the C library.
// Not on win-x64: it calls libc.
using System;
using System.Runtime.InteropServices;
using System.Text;

sealed class Block : SafeHandle
{
    public Block() : base(0, ownsHandle: true) { }
    public override bool IsInvalid => handle == 0;
    protected override bool ReleaseHandle() { Program.free(handle); Console.WriteLine("released"); return true; }
}

[StructLayout(LayoutKind.Sequential)] sealed class Pair { public int First, Second; }

static class Program
{
    [DllImport("libc")] public static extern void free(nint block);
    [DllImport("libc")] static extern bool isalpha(char letter);
    [DllImport("libc"), SuppressGCTransition] static extern char toupper(char letter);
    [DllImport("libc")] static extern string strdup(string text);
    [DllImport("libc")] static extern nint strcat(StringBuilder to, string from);
    [DllImport("libc")] static extern nuint strlen(Block text);
    [DllImport("libc", EntryPoint = "strdup")] static extern Block Keep(string text);
    [DllImport("libc")] static extern int posix_memalign(out Block block, nuint alignment, nuint size);
    [DllImport("libc", CharSet = CharSet.Unicode)] static extern nint memcpy([Out] char[] to, string from, nuint size);
    [DllImport("libc")] static extern nint memcpy(out bool to, in int from, nuint size);
    [DllImport("libc")] static extern nint memcpy(Pair to, int[] from, nuint size);
    [DllImport("libc", SetLastError = true)] static extern int close(int descriptor);
    [DllImport("libc")] static extern void no_such_function();
    [DllImport("no_such_library")] static extern void anything();

    static void Fails(Action action)
    {
        try { action(); Console.WriteLine("no exception"); }
        catch (Exception exception) { Console.WriteLine(exception.GetType().Name); }
    }

    static void Main()
    {
        Console.WriteLine($"{isalpha('q')} {isalpha('4')} {toupper('q')} {strdup("naïve") == "naïve"}");
        var builder = new StringBuilder("left ", 32);
        strcat(builder, "right");
        Console.WriteLine(builder);

        var letters = new char[3];
        var pair = new Pair();
        memcpy(letters, "abc", 6);
        memcpy(out bool truth, 256, 4);
        memcpy(pair, [1, 2], 8);
        Console.WriteLine($"{new string(letters)} {truth} {pair.First} {pair.Second}");

        Block text = Keep("naïve");
        Console.WriteLine(strlen(text));
        text.Dispose();
        Fails(() => strlen(text));
        Fails(() => strlen(null!));
        posix_memalign(out Block aligned, 256, 8);
        using (aligned) Console.WriteLine($"{aligned.IsInvalid} {aligned.DangerousGetHandle() % 256}");

        Console.WriteLine($"{close(-1)} {Marshal.GetLastPInvokeError()}");
        Fails(no_such_function);
        Fails(anything);
    }
}

// Calls C++ member functions, and stands in for one, in each way that .NET has to say so. Then calls system DLLs.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

record struct Pair(int First, int Second);

static unsafe class Members
{
    struct Scaler
    {
        public nint* Table;
        public int Factor;
    }

    [UnmanagedFunctionPointer(CallingConvention.ThisCall)]
    delegate Pair Scale(Scaler* self, int number, float more);

    static Pair Scaled(Scaler* self, int number, float more) => new(self->Factor * number, (int)more);

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvMemberFunction)])]
    static Pair ScaledMember(Scaler* self, int number, float more) => Scaled(self, number, more);

    static int CallThrough(nint code)
    {
        Scaler scaler = new() { Table = &code, Factor = 2 };
        return call_scaler(&scaler);
    }

    static void Main()
    {
        Scaler* native = native_scaler();
        Pair[] pairs =
        [
            ((delegate* unmanaged[MemberFunction]<Scaler*, int, float, Pair>)*native->Table)(native, 1, 2),
            ((delegate* unmanaged[Thiscall]<Scaler*, int, float, Pair>)*native->Table)(native, 2, 3),
            Marshal.GetDelegateForFunctionPointer<Scale>(*native->Table)(native, 3, 4),
            ScaleByName(native, 4, 5),
        ];
        foreach (Pair pair in pairs) Console.Write($"{pair.First},{pair.Second} ");

        Scale scale = Scaled;
        Console.Write($"{CallThrough(Marshal.GetFunctionPointerForDelegate(scale))} ");
        GC.KeepAlive(scale);
        delegate* unmanaged[MemberFunction]<Scaler*, int, float, Pair> member = &ScaledMember;
        Console.WriteLine(CallThrough((nint)member));

        Console.Write($"{GetFileAttributes("absent")} {Marshal.GetLastPInvokeError()} {GetFileAttributes("..") & 0x10} ");
        try { NoSuchFunction(); }
        catch (EntryPointNotFoundException) { Console.WriteLine("not found"); }
    }

    [DllImport("*")] static extern Scaler* native_scaler();
    [DllImport("*")] static extern int call_scaler(Scaler* scaler);
    [DllImport("*", EntryPoint = "?scale@Scaler@@UEAA?AUPair@@HM@Z", CallingConvention = CallingConvention.ThisCall)]
    static extern Pair ScaleByName(Scaler* self, int number, float more);

    [DllImport("kernel32.dll", CharSet = CharSet.Auto, SetLastError = true)] static extern int GetFileAttributes(string path);
    [DllImport("kernel32.dll")] static extern void NoSuchFunction();
}

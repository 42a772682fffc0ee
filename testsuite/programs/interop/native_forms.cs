// Every native form, seen from the other side: the "native" functions are UnmanagedCallersOnly methods over raw memory.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using static System.Runtime.InteropServices.UnmanagedType;

struct Person { public bool Adult; public string? Name; public double Height; }
struct RawPerson { public int Adult; public nint Name; public double Height; }
struct Mixed { public float X, Y; public bool Flag; }
struct RawMixed { public float X, Y; public int Flag; }
struct Floats { [MarshalAs(ByValArray, SizeConst = 3)] public float[] Values; }
struct RawFloats { public float A, B, C; }
[StructLayout(LayoutKind.Sequential)] class Base { public byte Tag; }
[StructLayout(LayoutKind.Sequential)] class Derived : Base { public bool On; [MarshalAs(LPWStr)] public string? Text; }
[InlineArray(3)] struct Flags { bool first; }
[StructLayout(LayoutKind.Explicit, Size = 12)] struct Overlay { [FieldOffset(0)] public int Number; [FieldOffset(6)] public char Letter; }
[StructLayout(LayoutKind.Sequential, Pack = 1, CharSet = CharSet.Unicode)]
struct Packed
{
    [MarshalAs(U1)] public bool Small;
    [MarshalAs(ByValTStr, SizeConst = 3)] public string Short;
    public char Letter;
    public DateTime When;
    public Base Inner;
    public Flags Flags;
    [MarshalAs(ByValArray, SizeConst = 2)] public Mixed[] Pairs;
}
struct Hooks { public Unary Call; public Token Token; }
[StructLayout(LayoutKind.Auto)] struct Loose { public int A; }

sealed class Token : CriticalHandle
{
    public Token() : base(0) { }
    public Token(nint value) : base(0) => handle = value;
    public override bool IsInvalid => handle == 0;
    protected override bool ReleaseHandle() => true;
    public override string ToString() => "token " + handle;
}

sealed class Owned : SafeHandle
{
    public Owned() : base(0, true) { }
    public Owned(nint value) : this() => handle = value;
    public override bool IsInvalid => handle == 0;
    protected override bool ReleaseHandle() => true;
}

sealed class Doubler(string cookie) : ICustomMarshaler
{
    public static ICustomMarshaler GetInstance(string cookie) => new Doubler(cookie);
    public nint MarshalManagedToNative(object value) => 2 * int.Parse((string)value);
    public object MarshalNativeToManaged(nint value) => cookie + value;
    public void CleanUpNativeData(nint value) => Console.WriteLine("  cleaned " + value);
    public void CleanUpManagedData(object value) { }
    public int GetNativeDataSize() => -1;
}

delegate int Unary(int value);
delegate void Texts(string ansi, [MarshalAs(LPUTF8Str)] string utf8, [MarshalAs(LPWStr)] string wide, [MarshalAs(BStr)] string basic, string? none);
delegate void Rename(ref string text, out string? made);
[UnmanagedFunctionPointer(CallingConvention.Cdecl, CharSet = CharSet.Unicode)] delegate void Shout(StringBuilder text);
delegate void Arrays(string?[] names, [In, Out] bool[] flags, [In, Out] Person[] people, [Out, MarshalAs(LPArray, ArraySubType = U1)] bool[] bytes);
delegate void Produce([MarshalAs(LPArray, SizeParamIndex = 1)] out string[] items, out int count);
delegate Mixed ByValue(Mixed small, Person large, Floats floats);
delegate void Objects(Derived onlyIn, [In, Out] Derived both, out Derived made, [MarshalAs(LPStruct)] Guid id);
delegate Token Handles(Token token, HandleRef wrapped, ref Owned kept, ref Owned replaced, Hooks hooks);
delegate Unary Compose(Unary inner);
[return: MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Doubler), MarshalCookie = "#")]
delegate string Custom([MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Doubler))] string number);
delegate string Visitor(Person person, [MarshalAs(LPArray, SizeParamIndex = 2), In, Out] int[] numbers, int count, ref string label, out Mixed mixed);
delegate void Unmarshallable(Loose value);

static unsafe class Program
{
    static void Show(string label, object? value) => Console.WriteLine(label + ": " + value);
    static T As<T>(void* code) => Marshal.GetDelegateForFunctionPointer<T>((nint)code);
    static string? Utf8(nint text) => Marshal.PtrToStringUTF8(text);
    static nint Copy(string text) => Marshal.StringToCoTaskMemUTF8(text);
    static string Hex(void* bytes, int count) => Convert.ToHexString(new ReadOnlySpan<byte>(bytes, count));

    static void Fails(string label, Action action)
    {
        try { action(); Show(label, "no exception"); }
        catch (Exception exception) { Show(label, exception.GetType().Name); }
    }

    [UnmanagedCallersOnly]
    static void TakeTexts(nint ansi, nint utf8, nint wide, nint basic, nint none) =>
        Show("texts", $"{Utf8(ansi)} {Hex((void*)utf8, 4)} {Hex((void*)wide, 4)} {((int*)basic)[-1]} {Marshal.PtrToStringBSTR(basic)} {none}");

    [UnmanagedCallersOnly]
    static void TakeRename(nint* text, nint* made)
    {
        nint old = *text;
        *text = Copy(Utf8(old) + "!");
        Marshal.FreeCoTaskMem(old);
        *made = Copy("made");
    }

    [UnmanagedCallersOnly] static void TakeShout(char* text) { for (; *text != 0; text++) *text = char.ToUpperInvariant(*text); }

    [UnmanagedCallersOnly]
    static void TakeArrays(nint* names, int* flags, RawPerson* people, byte* bytes)
    {
        Show("arrays in", $"{Utf8(names[0])} {names[1]} {flags[0]} {flags[1]} {Utf8(people[1].Name)} {people[1].Adult}");
        (flags[0], flags[1], bytes[0], bytes[1]) = (0, 7, 0, 9);
        people[0] = new() { Adult = 2, Name = Copy("new"), Height = 1.5 };
    }

    [UnmanagedCallersOnly]
    static void TakeProduce(nint** items, int* count)
    {
        *items = (nint*)Marshal.AllocCoTaskMem(3 * sizeof(nint));
        for (*count = 0; *count < 3; ++*count) (*items)[*count] = Copy("item" + *count);
    }

    [UnmanagedCallersOnly]
    static RawMixed TakeByValue(RawMixed small, RawPerson large, RawFloats floats) =>
        new() { X = small.X + small.Y + small.Flag, Y = (float)large.Height + Utf8(large.Name)!.Length + floats.A * floats.B - floats.C, Flag = 256 };

    [UnmanagedCallersOnly]
    static void TakeObjects(byte* onlyIn, byte* both, byte** made, Guid* id)
    {
        Show("objects in", $"{Hex(onlyIn, 8)} {Marshal.PtrToStringUni(*(nint*)(both + 8))} {*id}");
        onlyIn[0] = both[0] = 99;
        *made = (byte*)Marshal.AllocCoTaskMem(16);
        ((long*)*made)[0] = 1L << 32 | 5;
        ((nint*)*made)[1] = Marshal.StringToCoTaskMemUni("fresh");
    }

    struct RawHooks { public delegate* unmanaged<int, int> Call; public nint Token; }

    [UnmanagedCallersOnly]
    static nint TakeHandles(nint token, nint wrapped, nint* kept, nint* replaced, RawHooks hooks)
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        *replaced += 1;
        return token + wrapped + *kept + hooks.Call((int)hooks.Token);
    }

    [UnmanagedCallersOnly] static int Negate(int value) => -value;
    [UnmanagedCallersOnly] static nint TakeCompose(delegate* unmanaged<int, int> inner) => inner(1) == 2 ? (nint)(delegate* unmanaged<int, int>)&Negate : 0;
    [UnmanagedCallersOnly] static nint Increment(nint value) => value + 1;
    [UnmanagedCallersOnly] static int LengthTimes256(nint text, int really) => really == 1 ? 256 * Utf8(text)!.Length : 0;

    static void Outgoing()
    {
        As<Texts>((delegate* unmanaged<nint, nint, nint, nint, nint, void>)&TakeTexts)("plain", "\u20ac", "\u20ac", "basic", null);
        string text = "old";
        As<Rename>((delegate* unmanaged<nint*, nint*, void>)&TakeRename)(ref text, out string? made);
        var builder = new StringBuilder("quiet");
        As<Shout>((delegate* unmanaged<char*, void>)&TakeShout)(builder);
        Show("strings back", $"{text} {made} {builder}");

        bool[] flags = [true, false], bytes = [true, false];
        Person[] people = [default, new() { Adult = true, Name = "Ann" }];
        As<Arrays>((delegate* unmanaged<nint*, int*, RawPerson*, byte*, void>)&TakeArrays)(["first", null], flags, people, bytes);
        Show("arrays out", $"{string.Join(",", flags)} {string.Join(",", bytes)} {people[0].Adult} {people[0].Name} {people[0].Height} {people[1].Name}");
        As<Produce>((delegate* unmanaged<nint**, int*, void>)&TakeProduce)(out string[] items, out _);
        Show("array made", string.Join(",", items));

        Mixed mixed = As<ByValue>((delegate* unmanaged<RawMixed, RawPerson, RawFloats, RawMixed>)&TakeByValue)(
            new() { X = 0.5f, Y = 2, Flag = true }, new() { Name = "four", Height = 10 }, new() { Values = [3, 5, 1] });
        Show("by value", $"{mixed.X} {mixed.Y} {mixed.Flag}");

        Derived onlyIn = new() { Tag = 1, On = true }, both = new() { Tag = 2, Text = "wide" };
        As<Objects>((delegate* unmanaged<byte*, byte*, byte**, Guid*, void>)&TakeObjects)(onlyIn, both, out Derived fresh, new Guid(7, 8, 9, new byte[8]));
        Show("objects out", $"{onlyIn.Tag} {both.Tag} {both.Text} {fresh.Tag} {fresh.On} {fresh.Text}");

        Owned kept = new(300), first = kept, replaced = new(8), second = replaced;
        int factor = 2;
        Token token = As<Handles>((delegate* unmanaged<nint, nint, nint*, nint*, RawHooks, nint>)&TakeHandles)(
            new Token(1), new HandleRef(builder, 20), ref kept, ref replaced, new() { Call = value => value * factor, Token = new Token(2000) });
        Show("handles", $"{token} {ReferenceEquals(kept, first)} {ReferenceEquals(replaced, second)} {replaced.DangerousGetHandle()}");

        Unary negate = As<Compose>((delegate* unmanaged<delegate* unmanaged<int, int>, nint>)&TakeCompose)(value => value + 1);
        Show("delegates", $"{negate(4)} {Marshal.GetFunctionPointerForDelegate(negate) == (nint)(delegate* unmanaged<int, int>)&Negate}");
        Show("custom", As<Custom>((delegate* unmanaged<nint, nint>)&Increment)("21"));
        var marshalling = (delegate* unmanaged<string, bool, bool>)(delegate* unmanaged<nint, int, int>)&LengthTimes256;
        Show("function pointer", $"{marshalling("abc", true)} {marshalling("", true)}");
    }

    static void Incoming()
    {
        Visitor visitor = (Person person, int[] numbers, int count, ref string label, out Mixed mixed) =>
        {
            Array.Reverse(numbers);
            label += numbers.Length;
            mixed = new() { Y = 4, Flag = person.Adult };
            return person.Name + person.Height;
        };
        var raw = (delegate* unmanaged<RawPerson, int*, int, nint*, RawMixed*, nint>)Marshal.GetFunctionPointerForDelegate(visitor);
        int* numbers = stackalloc[] { 1, 2, 3, 4 };
        nint label = Copy("count");
        RawMixed mixed;
        nint result = raw(new() { Adult = 512, Name = Copy("Bo"), Height = 2 }, numbers, 3, &label, &mixed);
        Show("callback", $"{Utf8(result)} {Hex(numbers, 16)} {Utf8(label)} {mixed.Y} {mixed.Flag}");
        GC.KeepAlive(visitor);
        Fails("automatic layout", () => As<Unmarshallable>((delegate* unmanaged<int, int>)&Negate)(default));
    }

    static void Structures()
    {
        Type[] types = [typeof(Person), typeof(Derived), typeof(Overlay), typeof(Packed), typeof(Flags), typeof(RawMixed), typeof(bool), typeof(Guid)];
        Show("sizes", string.Join(" ", Array.ConvertAll(types, Marshal.SizeOf)) + " " + Marshal.SizeOf<Packed>());
        Show("offsets", $"{Marshal.OffsetOf<Packed>("Pairs")} {Marshal.OffsetOf(typeof(Derived), "Text")} {Marshal.OffsetOf<RawMixed>("Flag")}");
        Fails("no such field", () => Marshal.OffsetOf<Person>("Age"));
        foreach (Type type in new[] { typeof(Loose), typeof(string), typeof(IDisposable), typeof(DayOfWeek) })
            Fails("size of " + type.Name, () => Marshal.SizeOf(type));

        byte* memory = stackalloc byte[64];
        var packed = new Packed { Small = true, Short = "abcd", Letter = 'z', When = new(1900, 1, 1), Inner = new() { Tag = 7 }, Pairs = [default, new() { X = 1, Flag = true }] };
        packed.Flags[2] = true;
        Marshal.StructureToPtr(packed, (nint)memory, false);
        Show("packed", Hex(memory, Marshal.SizeOf(packed)));
        packed = Marshal.PtrToStructure<Packed>((nint)memory);
        Show("unpacked", $"{packed.Small} {packed.Short} {packed.Letter} {packed.When.Year} {packed.Inner.Tag} {packed.Flags[1]} {packed.Flags[2]} {packed.Pairs[1].X}");
        Fails("short array", () => Marshal.StructureToPtr(new Floats { Values = [1] }, (nint)memory, false));

        Marshal.StructureToPtr((object)new Derived { Tag = 3, Text = "one" }, (nint)memory, false);
        Marshal.StructureToPtr(new Derived { Tag = 4, Text = "two" }, (nint)memory, true);
        var derived = new Derived();
        Marshal.PtrToStructure((nint)memory, (object)derived);
        Show("class", $"{derived.Tag} {derived.Text} {Marshal.PtrToStructure<Derived>((nint)memory)!.Text} {Marshal.PtrToStructure<Derived>(0) is null}");
        Marshal.DestroyStructure((nint)memory, typeof(Derived));
        Marshal.StructureToPtr((object)new RawFloats { B = 1 }, (nint)memory, false);
        Show("blittable", $"{Hex(memory, 12)} {Marshal.PtrToStructure<RawFloats>((nint)memory).B}");
    }

    static void Main()
    {
        Outgoing();
        Incoming();
        Structures();
    }
}

// A library with one export for each thing that a header must describe or that the runtime must do in a host.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Geometry
{
    public record struct Point(double X, double Y);
    public enum Color : byte { Red, Green = 200 }
    public enum Wide : long { Negative = -5, Least = long.MinValue }
    [Flags] public enum Mask : uint { Low = 1, Top = 0x80000000 }
    public struct Pixel { public Color Color; public bool Lit; public char Letter; public int template; }
    public struct Pair<T> { public T First, Second; }
    public unsafe struct Node { public Node* Next; public delegate* unmanaged<Node, int> Weigh; public int Value; }
    public unsafe struct Triple { public fixed float Values[3]; }
    [InlineArray(3)] public struct Corners { public Point Items; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)] public struct Packed { public byte Tag; public long Value; }
    [StructLayout(LayoutKind.Sequential, Size = 6)] public struct Odd { public int Value; }
    public struct HoldsOdd { public byte Tag; public Odd Odd; public short Last; }
    public struct Empty { }

    [StructLayout(LayoutKind.Explicit, Size = 32)]
    public struct Overlaid
    {
        [FieldOffset(20)] public int Late;
        [FieldOffset(0)] public ulong Whole;
        [FieldOffset(0)] public uint Low;
        [FieldOffset(4)] public uint High;
        [FieldOffset(6)] public byte Seventh;
    }

    [StructLayout(LayoutKind.Explicit)]
    public struct Either { [FieldOffset(0)] public Pair<float> Both; [FieldOffset(0)] public float X; [FieldOffset(4)] public float Y; }
}

namespace Other { public struct Point { public int Größe; } }

namespace Geometry
{
    public static unsafe class Exports
    {
        static int starts;
        [ThreadStatic] static List<int>? history;

        [ModuleInitializer]
        internal static void Start() => starts++;

        [UnmanagedCallersOnly(EntryPoint = "count_starts")]
        static int CountStarts() => starts;

        // Allocates among live floats, references and thread statics, through collections and exceptions.
        [UnmanagedCallersOnly(EntryPoint = "churn")]
        static long Churn(int count, double step)
        {
            history ??= [];
            history.Add(count);
            double sum = 0;
            var kept = new Tuple<int, int[]>?[64];
            for (int index = 0; index < count; index++, sum += step)
            {
                kept[index % 64] = new(index, new int[index % 7]);
                if (index % 20000 == 0) GC.Collect();
            }
            try { return kept[count < 0 ? 0 : 63]!.Item2.Length + Absent()!.Length; }
            catch (NullReferenceException) { return (long)sum + kept[(count - 1) % 64]!.Item1 + history.Count; }
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static string? Absent() => starts > 1 ? "" : null;

        [UnmanagedCallersOnly(EntryPoint = "middle")]
        static Point Middle(Point Point, Point @new) => new((Point.X + @new.X) / 2, (Point.Y + @new.Y) / 2);

        [UnmanagedCallersOnly(EntryPoint = "light")]
        static Pixel Light(Pixel pixel, Mask mask, Wide wide) =>
            new() { Color = Color.Green, Lit = !pixel.Lit, Letter = char.ToUpperInvariant(pixel.Letter),
                    template = mask == Mask.Top && wide == Wide.Least ? pixel.template : 0 };

        [UnmanagedCallersOnly(EntryPoint = "weigh")]
        static int Weigh(Node* list) => list == null ? 0 : list->Weigh(*list) + list->Next->Weigh(*list->Next);

        [UnmanagedCallersOnly(EntryPoint = "doubler")]
        static delegate* unmanaged<int, int> Doubler() => &Double;

        [UnmanagedCallersOnly(EntryPoint = null)]
        static int Double(int value) => value * 2;

        [UnmanagedCallersOnly(EntryPoint = "total")]
        static double Total(Triple triple, Corners corners, Packed packed, Either either, Pair<short> pair, CLong more) =>
            triple.Values[2] + corners[2].Y + packed.Value + either.Y + pair.Second + more.Value;

        // Returns the sizes, as digits.
        [UnmanagedCallersOnly(EntryPoint = "fill")]
        static int Fill(Overlaid* overlaid, HoldsOdd* holder, Other.Point* other, Empty* empty, DateTime* opaque, delegate*<void> managed)
        {
            *overlaid = new() { Whole = 0x0102030405060708, Late = 9 };
            *holder = new() { Tag = 1, Odd = new() { Value = 2 }, Last = 3 };
            other->Größe = 4;
            return sizeof(Overlaid) * 1000 + sizeof(HoldsOdd) * 10 + sizeof(Empty);
        }
    }
}

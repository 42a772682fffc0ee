// Frames, fields and elements beyond the reach of a short offset, and frames of several pages.
using System;
using System.Runtime.CompilerServices;

[InlineArray(41)] struct Texts { string first; }
[InlineArray(700)] struct Page { long first; }
[InlineArray(70_001)] struct Pages { byte first; }

class Wide
{
    public Pages Before;
    public Page Middle;
    public (short Small, double Real, string Text) Far;
}

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    [MethodImpl(Apart)]
    static long Sum(ReadOnlySpan<long> numbers)
    {
        GC.Collect();
        long sum = 0;
        foreach (long number in numbers) sum += number;
        return sum;
    }

    [MethodImpl(Apart)] static void Fill(Span<byte> bytes, int value) => bytes.Fill((byte)value);

    // The last arguments arrive above the frame, and leave below it.
    [MethodImpl(Apart)]
    static string Deep(int depth, long a, long b, long c, long d, long e, long f, long g, long h, long i, string text)
    {
        Pages pages = default;
        Page page = default;
        Texts texts = default;
        Fill(pages, depth + 1);
        page[1] = a;
        page[699] = i;
        texts[depth] = text + depth;
        texts[40] = new string('x', depth);
        string inner = depth == 0 ? text : Deep(depth - 1, b, c, d, e, f, g, h, i, a, text + "'");
        return $"{inner} [{Sum(page)} {pages[0] + pages[4097] + pages[70_000]} {texts[depth]} {texts[40]} {texts[20] is null}]";
    }

    [MethodImpl(Apart)]
    static string Handled(int count)
    {
        Page page = default;
        Pages pages = default;
        Texts texts = default;
        Span<long> more = stackalloc long[count];
        try
        {
            Fill(pages, 3);
            texts[40] = count.ToString();
            more[^1] = page[698] = 5;
            more[count] = 1;
        }
        catch (IndexOutOfRangeException) when (pages[69_999] == 3)
        {
            page[2] = Deep(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, "").Length;
        }
        finally
        {
            more[0] += Sum(page);
        }
        return $"{texts[40]} {Sum(more)}";
    }

    [MethodImpl(Apart), SkipLocalsInit]
    static int Uncleared(int count)
    {
        Span<byte> bytes = stackalloc byte[count];
        Fill(bytes, 7);
        return bytes.Count((byte)7);
    }

    [MethodImpl(Apart)]
    static string Touch(Wide wide)
    {
        wide.Far.Small -= 2;
        wide.Far.Real += 0.5;
        wide.Far.Text += "far";
        wide.Middle[699] += ++wide.Before[33_333];
        return $"{wide.Far} {Sum(wide.Middle)}";
    }

    static void Main()
    {
        Console.WriteLine(Deep(3, 1, 20, 300, 4000, 50000, 6, 7, 8, 900000, "t"));
        Console.WriteLine($"{Handled(1)}, {Handled(3000)}");
        Console.WriteLine($"{Uncleared(0)} {Uncleared(17)} {Uncleared(100_001)}");
        Console.WriteLine(Touch(new Wide()));
        try
        {
            Touch(null!);
        }
        catch (NullReferenceException)
        {
            Console.WriteLine("null");
        }
    }
}

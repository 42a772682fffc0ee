// Models text and protocol code that lives in the class library's vectorized kernels: searching, comparing, transcoding
// and copying, on short spans, where the way in counts, and on long ones, where the loop does.
using System;
using System.Buffers;
using System.Buffers.Text;
using System.Text;
using System.Text.Unicode;

class Rng(ulong state)
{
    public int Next(int bound)
    {
        state = state * 6364136223846793005 + 1442695040888963407;
        return (int)((state >> 33) % (ulong)bound);
    }
}

// Words in lower case, with one colon near the end, in each of the forms that the kernels take.
class Sample
{
    public readonly string Text, Twin, Upper, Accented, Hex, Base64Text;
    public readonly byte[] Bytes, TwinBytes, AccentedBytes, Base64Bytes;
    public readonly int[] Numbers;

    public Sample(Rng rng, int length)
    {
        var letters = new char[length];
        for (int i = 0; i < length; i++) letters[i] = rng.Next(6) == 0 ? ' ' : (char)('a' + rng.Next(26));
        letters[length - 1 - rng.Next(1 + length / 8)] = ':';
        Text = new string(letters);
        Twin = new string(letters);
        Upper = Text.ToUpperInvariant();
        Accented = Text.Replace('q', 'é').Replace('z', '語');
        Bytes = Encoding.ASCII.GetBytes(Text);
        TwinBytes = [.. Bytes];
        AccentedBytes = Encoding.UTF8.GetBytes(Accented);
        Hex = Convert.ToHexString(Bytes);
        Base64Text = Convert.ToBase64String(Bytes);
        Base64Bytes = Encoding.ASCII.GetBytes(Base64Text);
        Numbers = Array.ConvertAll(letters, letter => (int)letter);
    }
}

static class Program
{
    const int Longest = 4096;

    static readonly SearchValues<char> Delimiters = SearchValues.Create(":;,<>&\"'=");
    static readonly SearchValues<byte> Letters = SearchValues.Create("abcdefghijklmnopqrstuvwxyz_ "u8);
    static readonly SearchValues<char> Symbols = SearchValues.Create("€£¥§¶:«»");
    static readonly SearchValues<string> Keywords = SearchValues.Create(["http:", "mailto:", "file:"], StringComparison.OrdinalIgnoreCase);
    static readonly char[] Chars = new char[4 * Longest];
    static readonly byte[] Bytes = new byte[4 * Longest];
    static readonly int[] Numbers = new int[Longest];

    static readonly (string Name, Func<Sample, int> Run)[] Kernels =
    [
        ("index of byte", s => s.Bytes.AsSpan().IndexOf((byte)':')),
        ("index of char", s => s.Text.IndexOf(':')),
        ("index of int", s => s.Numbers.AsSpan().IndexOf(':')),
        ("last index of char", s => s.Text.LastIndexOf('#')),
        ("index of any of three", s => s.Text.AsSpan().IndexOfAny(':', '\r', '\n')),
        ("index of any in range", s => s.Bytes.AsSpan().IndexOfAnyInRange((byte)'0', (byte)'?')),
        ("count", s => s.Text.AsSpan().Count(' ')),
        ("search ascii chars", s => s.Text.AsSpan().IndexOfAny(Delimiters)),
        ("search other bytes", s => s.Bytes.AsSpan().IndexOfAnyExcept(Letters)),
        ("search any chars", s => s.Accented.AsSpan().IndexOfAny(Symbols)),
        ("search strings", s => s.Text.AsSpan().IndexOfAny(Keywords)),
        ("index of string", s => s.Text.IndexOf("the:", StringComparison.Ordinal)),
        ("index of bytes", s => s.Bytes.AsSpan().IndexOf("end\r\n"u8)),
        ("index ignoring case", s => s.Text.IndexOf("The:", StringComparison.OrdinalIgnoreCase)),
        ("equal bytes", s => s.Bytes.AsSpan().SequenceEqual(s.TwinBytes) ? 1 : 0),
        ("equal strings", s => s.Text == s.Twin ? 1 : 0),
        ("equal ignoring case", s => s.Text.Equals(s.Upper, StringComparison.OrdinalIgnoreCase) ? 1 : 0),
        ("compare bytes", s => s.Bytes.AsSpan().SequenceCompareTo(s.TwinBytes)),
        ("compare chars", s => s.Text.AsSpan().SequenceCompareTo(s.Twin)),
        ("common prefix", s => s.Bytes.AsSpan().CommonPrefixLength(s.TwinBytes)),
        ("is ascii", s => Ascii.IsValid(s.Text) ? 1 : 0),
        ("to upper", s => s.Text.AsSpan().ToUpperInvariant(Chars) + Chars[0]),
        ("encode ascii", s => Encoding.UTF8.GetBytes(s.Text, Bytes)),
        ("decode ascii", s => Encoding.UTF8.GetChars(s.Bytes, Chars)),
        ("encode utf-8", s => Encoding.UTF8.GetBytes(s.Accented, Bytes)),
        ("decode utf-8", s => Encoding.UTF8.GetChars(s.AccentedBytes, Chars)),
        ("count utf-8", s => Encoding.UTF8.GetByteCount(s.Accented)),
        ("validate utf-8", s => Utf8.IsValid(s.AccentedBytes) ? 1 : 0),
        ("encode base64", s => Base64.EncodeToUtf8(s.Bytes, Bytes, out _, out int written) == OperationStatus.Done ? written + Bytes[0] : -1),
        ("decode base64", s => Base64.DecodeFromUtf8(s.Base64Bytes, Bytes, out _, out int written) == OperationStatus.Done ? written + Bytes[0] : -1),
        ("base64 to chars", s => Convert.TryToBase64Chars(s.Bytes, Chars, out int written) ? written + Chars[0] : -1),
        ("encode hex", s => Convert.TryToHexString(s.Bytes, Chars, out int written) ? written + Chars[1] : -1),
        ("decode hex", s => Convert.FromHexString(s.Hex, Bytes, out _, out int written) == OperationStatus.Done ? written + Bytes[0] : -1),
        ("copy", s => { s.Text.CopyTo(Chars); return Chars[0]; }),
        ("fill", s => { Numbers.AsSpan(0, s.Text.Length).Fill(s.Text[0]); return Numbers[0]; }),
        ("clear", s => { Bytes.AsSpan(1, s.Text.Length).Clear(); return Bytes[1] + s.Text.Length; }),
        ("reverse", s => { Chars.AsSpan(0, s.Text.Length).Reverse(); return Chars[0]; }),
        ("replace", s => { s.Text.AsSpan().Replace(Chars, ' ', '_'); return Chars[0]; }),
    ];

    static void Measure(string title, Sample[] samples, int rounds)
    {
        foreach (var (name, run) in Kernels)
        {
            ulong hash = 0;
            for (int round = 0; round < rounds; round++)
                foreach (Sample sample in samples) hash = hash * 31 + (ulong)run(sample);
            Console.WriteLine($"{title} {name} {hash:x16}");
        }
    }

    static int Main(string[] args)
    {
        if (args is not ["train" or "ref"])
        {
            Console.Error.WriteLine("usage: span_kernels train|ref");
            return 2;
        }
        var (seed, rounds) = args[0] == "train" ? (1UL, 40) : (2UL, 1000);
        var rng = new Rng(seed);
        Sample[] Samples(int count, int least, int most) => Array.ConvertAll(new int[count], _ => new Sample(rng, least + rng.Next(most - least)));
        Sample[] shortOnes = Samples(500, 1, 48), longOnes = Samples(16, 256, Longest);
        Console.WriteLine($"{Kernels.Length} kernels");
        Measure("short", shortOnes, rounds);
        Measure("long", longOnes, rounds);
        return 0;
    }
}

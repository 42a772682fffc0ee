// What the methods of System.Runtime.Intrinsics.Arm do, one lane at a time, going by the words in their names.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Text.RegularExpressions;
using X86 = System.Runtime.Intrinsics.X86;

// A vector, or a scalar as one lane.
sealed record Lanes(Type Element, BigInteger[] Bits)
{
    public int Size => Marshal.SizeOf(Element);
    public int Width => Size * 8;
    public int Count => Bits.Length;
    public bool IsFloat => Element == typeof(float) || Element == typeof(double);
    public bool IsSigned => Element == typeof(sbyte) || Element == typeof(short) || Element == typeof(int) || Element == typeof(long);
    public BigInteger Ones => (BigInteger.One << Width) - 1;
    public BigInteger this[int i] => IsSigned && Bits[i] >> Width - 1 != 0 ? Bits[i] - Ones - 1 : Bits[i];
    public double Real(int i) => Size == 4 ? BitConverter.UInt32BitsToSingle((uint)Bits[i]) : BitConverter.UInt64BitsToDouble((ulong)Bits[i]);
    public BigInteger FromReal(double x) => Size == 4 ? BitConverter.SingleToUInt32Bits((float)x) : BitConverter.DoubleToUInt64Bits(x);
    public BigInteger Clamp(BigInteger x, bool signed) => signed ? BigInteger.Clamp(x, ~(Ones >> 1), Ones >> 1) : BigInteger.Clamp(x, 0, Ones);
    public Lanes With(IEnumerable<BigInteger> bits) => new(Element, [.. bits]);
    public byte[] Bytes => [.. Bits.SelectMany(lane => Enumerable.Range(0, Size).Select(i => (byte)(lane >> 8 * i & 255)))];

    public static Lanes From(Type element, IEnumerable<byte> bytes) =>
        new(element, [.. bytes.Chunk(Marshal.SizeOf(element)).Select(lane => new BigInteger(lane, isUnsigned: true))]);

    public static Lanes[] Of(object value)
    {
        if (value is ITuple tuple) return [.. Enumerable.Range(0, tuple.Length).SelectMany(i => Of(tuple[i]!))];
        Type type = value.GetType();
        var bytes = new byte[RuntimeHelpers.SizeOf(type.TypeHandle)];
        GCHandle pinned = GCHandle.Alloc(value, GCHandleType.Pinned);
        Marshal.Copy(pinned.AddrOfPinnedObject(), bytes, 0, bytes.Length);
        pinned.Free();
        return [From(type.IsGenericType ? type.GenericTypeArguments[0] : type, bytes)];
    }
}

// The lanes that a result leaves out are zeros. A pointer is not among the arguments, as it is always Harness.Memory.
sealed unsafe class ArmReference(string name, Lanes[][] arguments, Lanes[] results)
{
    readonly Lanes[] all = [.. arguments.SelectMany(argument => argument)];
    Lanes R => results[0];

    public static T Call<T>(string name, params object[] arguments) where T : unmanaged
    {
        Lanes[] results = Lanes.Of(default(T));
        var bytes = new byte[sizeof(T)];
        results[0].With(new ArmReference(name, [.. arguments.Select(Lanes.Of)], results).Evaluate()).Bytes.CopyTo(bytes, 0);
        return MemoryMarshal.Read<T>(bytes);
    }

    static readonly Dictionary<string, Regex> Patterns = [];
    bool Has(string pattern) => (CollectionsMarshal.GetValueRefOrAddDefault(Patterns, pattern, out _) ??= new(pattern)).IsMatch(name);
    static IEnumerable<BigInteger> Each(int count, Func<int, BigInteger> lane) => Enumerable.Range(0, count).Select(lane);
    static BigInteger Sum(IEnumerable<BigInteger> terms) => terms.Aggregate(BigInteger.Add);
    static BigInteger Reversed(BigInteger x, int width, int unit) => Sum(Each(width / unit, i => (x >> i * unit & (1L << unit) - 1) << width - unit - i * unit));
    static int Within(Lanes immediate, int least, int most) =>
        immediate[0] >= least && immediate[0] <= most ? (int)immediate[0] : throw new ArgumentOutOfRangeException();
    int PlaceAfter(int index) => Within(arguments[index + 1][0], 0, arguments[index][0].Count - 1);

    IEnumerable<BigInteger> Evaluate()
    {
        if (name == "Yield") return [];
        if (Has("^Load")) return Load();
        if (Has("^Store")) return Store();
        Lanes a = all[0], last = all[^1];
        int n = R.Count;
        BigInteger[] both = [.. all.Take(2).SelectMany(vector => vector.Bits)];
        int second = Has("(Odd|High)$") ? 1 : 0;
        if (Has("^Sha")) return Hash([.. all.Select(vector => vector.Bits.Select(lane => (uint)lane).ToArray())]).Select(lane => (BigInteger)lane);
        if (Has("crypt$|MixColumns")) return Lanes.Of(Cipher(Vector128.Create(a.Bytes), Vector128.Create(last.Bytes)))[0].Bits;
        if (Has("Crc32")) return [Each(last.Width, i => last[0] >> i & 1).Aggregate(a[0], (crc, bit) => crc >> 1 ^ ((crc ^ bit) & 1) * (Has("C$") ? 0x82F63B78 : 0xEDB88320))];
        if (Has("^Duplicate")) return Enumerable.Repeat(a.Bits[all.Length > 1 ? PlaceAfter(0) : 0], n);
        if (name == "Extract") return [a.Bits[PlaceAfter(0)]];
        if (Has("^ExtractVector")) return both.Skip(PlaceAfter(1)).Take(n);
        if (Has("^Insert")) return Each(n, i => i == PlaceAfter(0) ? all[2].Bits[all.Length > 3 ? PlaceAfter(2) : 0] : a.Bits[i]);
        if (Has("^Zip")) return Each(n, i => all[i % 2].Bits[second * n / 2 + i / 2]);
        if (Has("^Unzip")) return Each(n, i => both[2 * i + second]);
        if (Has("^Transpose")) return Each(n, i => all[i % 2].Bits[i / 2 * 2 + second]);
        if (Has("TableLookup"))
        {
            BigInteger[] table = [.. arguments[^2].SelectMany(vector => vector.Bits)];
            return Each(n, i => last.Bits[i] < table.Length ? table[(int)last.Bits[i]] : Has("Extension") ? a.Bits[i] : 0);
        }
        if (Has("^DotProduct"))
        {
            int? chosen = all.Length > 3 ? Within(last, 0, all[2].Count / 4 - 1) : null;
            return Each(n, i => a[i] + Sum(Each(4, j => all[1][4 * i + j] * all[2][4 * (chosen ?? i) + j])));
        }
        if (Has("^Polynomial") && a.Size == 8) return Each(2, half => Lane(all, a.Count - 1) >> 64 * half);
        if (Has("Across")) return [a.IsFloat ? a.Bits.Aggregate((x, y) => Lane([a.With([x]), a.With([y])], 0)) : Each(a.Count, i => a[i]).Aggregate((x, y) => Integer(x, y))];
        if (Has("Pairwise"))
        {
            Lanes pairs = Has("AndAdd") ? last : a.With(both);
            Lanes[] parted = [.. Enumerable.Range(0, 2).Select(odd => pairs.With(pairs.Bits.Where((_, i) => i % 2 == odd)))];
            return Each(pairs.Count / 2, i => Lane(Has("AndAdd") ? [a, .. parted] : parted, i));
        }
        return LaneByLane([.. all]);
    }

    IEnumerable<BigInteger> Load()
    {
        BigInteger[] memory = Lanes.From(R.Element, new Span<byte>(Harness.Memory, 64).ToArray()).Bits;
        return results.SelectMany((_, which) => Each(R.Count, i =>
            Has("Insert") ? (i == PlaceAfter(0) ? memory[which] : all[which].Bits[i])
            : Has("Replicate") ? memory[which]
            : Has("PairScalar") ? (i == 0 ? memory[which] : 0)
            : memory[Has("Unzip") ? i * results.Length + which : which * R.Count + i]));
    }

    IEnumerable<BigInteger> Store()
    {
        Lanes[] vectors = Has("Selected") ? arguments[0] : all;
        var lanes = Has("Scalar") ? vectors.Select(vector => vector.Bits[Has("Selected") ? PlaceAfter(0) : 0])
            : Has("Zip") ? Each(all.Length * all[0].Count, i => all[i % all.Length].Bits[i / all.Length])
            : vectors.SelectMany(vector => vector.Bits);
        all[0].With(lanes).Bytes.CopyTo(new Span<byte>(Harness.Memory, 64));
        return [];
    }

    IEnumerable<BigInteger> LaneByLane(List<Lanes> operands)
    {
        if (Has("By(Selected)?Scalar"))
        {
            int place = Has("Selected") ? PlaceAfter(operands.Count - 2) : 0;
            if (Has("Selected")) operands.RemoveAt(operands.Count - 1);
            operands[^1] = operands[^1].With(Enumerable.Repeat(operands[^1].Bits[place], 16));
        }
        BigInteger[] lower = [];
        if (Has("Upper") && Has("Narrowing|ToSingle")) (lower, operands) = (operands[0].Bits, operands[1..]);
        else if (Has("Upper")) operands = [.. operands.Select(x => x.Size < R.Size && x.Count > 1 ? x.With(x.Bits[R.Count..]) : x)];
        return [.. lower, .. Each(Has("(?<!By|BySelected)Scalar") ? 1 : R.Count - lower.Length, i => Lane([.. operands], i))];
    }

    BigInteger Lane(Lanes[] x, int i)
    {
        BigInteger Bits(int index) => x[index].Bits[i];
        switch (name)
        {
            case "And": return Bits(0) & Bits(1);
            case "Or": return Bits(0) | Bits(1);
            case "Xor": return Bits(0) ^ Bits(1);
            case "Not": return ~Bits(0);
            case "OrNot": return Bits(0) | ~Bits(1);
            case "BitwiseClear": return Bits(0) & ~Bits(1);
            case "BitwiseSelect": return Bits(0) & Bits(1) | ~Bits(0) & Bits(2);
            case "PopCount": return BigInteger.PopCount(Bits(0));
            case "LeadingZeroCount": return x[0].Width - Bits(0).GetBitLength();
            case "LeadingSignCount": return x[0].Width - 1 - x[0][i].GetBitLength();
            case "MultiplyHigh": return x[0][i] * x[1][i] >> 64;
        }
        if (Has("^CompareTest")) return (Bits(0) & Bits(1)) != 0 ? -1 : 0;
        if (Has("^ReverseElement")) return Reversed(Bits(0), R.Width, Has("Bits") ? 1 : int.Parse(name[14..]));
        if (Has("^Polynomial")) return Each(x[0].Width, bit => Bits(0) * (Bits(1) & BigInteger.One << bit)).Aggregate((p, q) => p ^ q);
        if (Has("^ZeroExtend")) return Bits(0);
        if (Has("^Shift")) return Shift(x, i);
        if (Has("^ReciprocalExponent")) return double.IsNaN(x[0].Real(i)) ? Bits(0) : InverseExponent(Bits(0));
        if (x[0].IsFloat) return Float([.. x.Select(operand => operand.Real(i))]);
        if (R.IsFloat) return R.FromReal(R.Size == 4 ? (float)(long)x[0][i] : x[0].IsSigned ? (double)(long)x[0][i] : (ulong)x[0][i]);

        bool accumulates = x.Length == 3;
        BigInteger made = Integer(x[accumulates ? 1 : 0][i], x[^1][i]);
        if (Has("DoublingWidening")) made = R.Clamp(made, true);
        if (accumulates) made = (x[0][i] << (Has("SaturateHigh") ? R.Width : 0)) + (Has("Subtract") ? -made : made);
        int dropped = Has("High") ? R.Width : Has("Halving") ? 1 : 0;
        made = made + (Has("Rounded") ? BigInteger.One << dropped - 1 : 0) >> dropped;
        return Has("Saturate") ? R.Clamp(made, R.IsSigned) : made;
    }

    BigInteger Integer(BigInteger a, BigInteger b)
    {
        if (Has("Compare")) return Holds(a.CompareTo(b));
        if (Has("^ReciprocalEstimate")) return a >> 31 == 0 ? -1 : (BigInteger)Reciprocal((int)(a >> 23)) << 23;
        if (Has("^ReciprocalSquareRootEstimate")) return a >> 30 == 0 ? -1 : (BigInteger)ReciprocalRoot((int)(a >> 23)) << 23;
        return Has("^AbsoluteDifference") ? BigInteger.Abs(a - b) : Has("^Abs") ? BigInteger.Abs(a) : Has("^Negate") ? -a
            : Has("^(Fused)?Add") ? a + b : Has("^(Fused)?Subtract") ? a - b : Has("^Multiply") ? a * b * (Has("Doubling") ? 2 : 1)
            : Has("^Max") ? BigInteger.Max(a, b) : Has("^Min") ? BigInteger.Min(a, b)
            : Has("^(ExtractNarrowing|SignExtend)") ? a : throw new NotSupportedException(name);
    }

    BigInteger Holds(int order) => (order == 0 ? Has("Equal") : Has(order > 0 ? "Greater" : "Less")) ? -1 : 0;

    BigInteger Shift(Lanes[] x, int i)
    {
        Lanes source = x[^2];
        bool isUnsigned = Has("^Shift(Right)?Logical|Insert");
        int width = Math.Min(source.Width, R.Width);
        int amount = !Has("Left|Right") ? (sbyte)(byte)(x[^1].Bits[i] & 255)
            : Has("^Shift(Left|Right)(Logical|Arithmetic)(Scalar)?$") ? (sbyte)(Has("Left") ? (int)x[^1][0] : -(int)x[^1][0])
            : Has("Left") ? Within(x[^1], 0, width - 1) : -Within(x[^1], 1, width);
        BigInteger value = isUnsigned || Has("^ShiftLeftLogical(Scalar)?$") ? source.Bits[i] : source[i];
        value = value + (Has("Rounded") && amount < 0 ? BigInteger.One << -amount - 1 : 0) << amount;
        if (Has("Insert")) return value | x[0].Bits[i] & ~(R.Ones << amount);
        return Has("Add") ? x[0][i] + value : Has("Saturate") ? R.Clamp(value, R.IsSigned && !isUnsigned) : value;
    }

    BigInteger InverseExponent(BigInteger bits)
    {
        BigInteger field = R.FromReal(double.PositiveInfinity), sign = bits & R.FromReal(-0.0);
        return sign | ((bits & field) == 0 ? field & field - 1 : ~bits & field);
    }

    // The architecture's estimates, of a number of 512ths, in 256ths.
    static int Reciprocal(int a) => ((1 << 19) / (2 * a + 1) + 1) / 2;
    static int ReciprocalRoot(int a) => (int)Math.Ceiling(Math.Sqrt((double)(1 << 28) / (a < 256 ? 2 * a + 1 : 2 * (a | 1)))) / 2;

    double Fused(double a, double b, double c) => R.Size == 4 ? MathF.FusedMultiplyAdd((float)a, (float)b, (float)c) : Math.FusedMultiplyAdd(a, b, c);

    BigInteger Float(double[] x)
    {
        double a = x[0], b = x[^1];
        if (Has("^AbsoluteCompare")) (a, b) = (Math.Abs(a), Math.Abs(b));
        if (Has("Compare")) return double.IsNaN(a) || double.IsNaN(b) ? 0 : Holds(a.CompareTo(b));
        double Rounded() => Math.Round(a, Has("Away") ? MidpointRounding.AwayFromZero : Has("ToZero") ? MidpointRounding.ToZero
            : Has("Negative|Floor") ? MidpointRounding.ToNegativeInfinity : Has("Positive|Ceiling") ? MidpointRounding.ToPositiveInfinity : MidpointRounding.ToEven);
        if (!R.IsFloat) return double.IsNaN(a) ? 0 : R.Clamp(new BigInteger(Math.Clamp(Rounded(), -1e30, 1e30)), R.IsSigned);
        if (Has("ToOdd") && (float)a != a) return R.FromReal(a) - (Math.Abs((float)a) > Math.Abs(a) ? 1 : 0) | 1;

        bool isSpecial = a == 0 || !double.IsFinite(a), isZeroTimesInfinity = double.IsNaN(a * b) && !double.IsNaN(a + b);
        int scale = isSpecial ? 0 : Math.ILogB(a) + 1, evenScale = scale + 1 & ~1;
        return R.FromReal(
            Has("^Convert") ? a : Has("^(Round|Floor|Ceiling)") ? Rounded()
            : Has("^ReciprocalEstimate") ? (isSpecial ? 1 / a : Math.CopySign(Math.ScaleB(Reciprocal((int)Math.ScaleB(Math.Abs(a), 9 - scale)), -8 - scale), a))
            : Has("RootEstimate") ? (isSpecial || a < 0 ? 1 / Math.Sqrt(a) : Math.ScaleB(ReciprocalRoot((int)Math.ScaleB(a, 9 - evenScale)), -8 - evenScale / 2))
            : Has("^ReciprocalStep") ? (isZeroTimesInfinity ? 2 : Fused(-a, b, 2))
            : Has("RootStep") ? (isZeroTimesInfinity ? 1.5 : Fused(-a, b, 3) / 2)
            : Has("^Fused") ? Fused(Has("Subtract") != Has("Negated") ? -x[1] : x[1], b, Has("Negated") ? -a : a)
            : Has("^MultiplyExtended") && isZeroTimesInfinity ? Math.CopySign(2, a) * Math.CopySign(1, b)
            : Has("^AbsoluteDifference") ? Math.Abs(a - b) : Has("^Abs") ? Math.Abs(a) : Has("^Negate") ? -a : Has("^Sqrt") ? Math.Sqrt(a)
            : Has("^Add") ? a + b : Has("^Subtract") ? a - b : Has("^Multiply") ? a * b : Has("^Divide") ? a / b
            : Has("^MaxNumber") ? double.MaxNumber(a, b) : Has("^MinNumber") ? double.MinNumber(a, b)
            : Has("^Max") ? Math.Max(a, b) : Has("^Min") ? Math.Min(a, b) : throw new NotSupportedException(name));
    }

    // x86 cuts a round of AES in other places.
    Vector128<byte> Cipher(Vector128<byte> value, Vector128<byte> key) => name switch
    {
        "Encrypt" => X86.Aes.EncryptLast(value ^ key, default),
        "Decrypt" => X86.Aes.DecryptLast(value ^ key, default),
        "MixColumns" => X86.Aes.Encrypt(X86.Aes.DecryptLast(value, default), default),
        _ => X86.Aes.InverseMixColumns(value),
    };

    // Four steps of SHA-1 or SHA-256 (FIPS 180-4).
    uint[] Hash(uint[][] x)
    {
        static uint Ror(uint word, int by) => uint.RotateRight(word, by);
        static uint Choose(uint a, uint b, uint c) => a & b | ~a & c;
        static uint Majority(uint a, uint b, uint c) => a & b | a & c | b & c;
        if (Has("FixedRotate")) return [Ror(x[0][0], 2)];
        uint[] w = [.. x.SelectMany(vector => vector), 0, 0, 0, 0];
        if (Has("Schedule"))
        {
            int end = 4 * x.Length;
            for (int i = 0; i < 4; i++)
                w[end + i] = name switch
                {
                    "Sha1ScheduleUpdate0" => w[i] ^ w[i + 2] ^ w[i + 8],
                    "Sha1ScheduleUpdate1" => Ror(w[i] ^ w[i + 5], 31),
                    "Sha256ScheduleUpdate0" => w[i] + (Ror(w[i + 1], 7) ^ Ror(w[i + 1], 18) ^ w[i + 1] >> 3),
                    _ => w[i] + w[i + 5] + (Ror(w[i + 10], 17) ^ Ror(w[i + 10], 19) ^ w[i + 10] >> 10),
                };
            return w[end..(end + 4)];
        }
        uint[] s = Has("Update2") ? [.. x[1], .. x[0]] : w;
        foreach (uint word in x[2])
        {
            if (Has("^Sha1"))
            {
                uint mixed = Has("Choose") ? Choose(s[1], s[2], s[3]) : Has("Majority") ? Majority(s[1], s[2], s[3]) : s[1] ^ s[2] ^ s[3];
                s = [Ror(s[0], 27) + mixed + s[4] + word, s[0], Ror(s[1], 2), s[2], s[3]];
                continue;
            }
            uint sum = s[7] + (Ror(s[4], 6) ^ Ror(s[4], 11) ^ Ror(s[4], 25)) + Choose(s[4], s[5], s[6]) + word;
            s = [sum + (Ror(s[0], 2) ^ Ror(s[0], 13) ^ Ror(s[0], 22)) + Majority(s[0], s[1], s[2]), .. s[..3], s[3] + sum, .. s[4..7]];
        }
        return Has("Update2") ? s[4..8] : s[..4];
    }
}

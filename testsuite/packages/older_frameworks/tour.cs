// Names types that have moved between assemblies, and uses what C# compiles differently for each framework.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Versioning;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

public static class Tour
{
    [Flags] enum Sides { Left = 1, Right = 2 }
    sealed record Point { public int X, Y; }

    [DllImport("libc", SetLastError = true)]
    static extern int close(int descriptor);

    static async Task<int> Later(int value)
    {
        await Task.Yield();
        return value + 1;
    }

    public static IEnumerable<object> Run()
    {
        yield return typeof(Tour).Assembly.GetCustomAttribute<TargetFrameworkAttribute>().FrameworkName;
        int[] numbers = [5, 3, 8, 1, 9, 2];
        yield return string.Join(",", numbers.GroupBy(number => number % 2).Select(group => $"{group.Key}:{group.Sum(),3:x}"));
        yield return new SortedSet<int>(new HashSet<int>(new Queue<int>(numbers))).Max;
        yield return new ConcurrentDictionary<(int, string), Sides>().GetOrAdd((1, "a"), _ => Sides.Left | Sides.Right);
        yield return Later(1).Result + new Lazy<int>(() => 40).Value;
        yield return BigInteger.Pow(3, 50);
        yield return Regex.Replace(new StringReader("one two\nthree").ReadLine(), @"(\w+) (\w+)", "$2 $1");
        yield return new Point { X = 1 } with { Y = 2 };
        yield return close(-1) + " " + Marshal.GetLastWin32Error();
        yield return Type.GetType("System.Collections.Generic.List`1[[System.Int32, mscorlib]], netstandard") == typeof(List<int>);
        lock (numbers) yield return 1.5m * numbers.Length;
#if NET
        yield return SumOfTable();
#endif
    }

#if NET
    static int SumOfTable()
    {
        ReadOnlySpan<int> table = [1, 20, 300];
        Span<int> copy = [.. table, table[^1]];
        return copy.ToArray().Sum();
    }
#endif
}

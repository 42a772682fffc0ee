// What reflection reads from MethodTables, metadata and maps, also for types of which no object exists.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Shop.Stock
{
    interface ISource<out T> { }
    interface IShelf<T> : ISource<T> { }
    abstract class Store<T> : IShelf<T[]> { }
    class Depot<TKey, TValue> : Store<TValue> where TKey : struct
    {
        public struct Bay { public enum Level : sbyte { Low = -128, High = 127 } }
    }
    class Größe { }
    [Flags] enum Wide : ulong { None, First = 1, Last = 1UL << 63 }
    enum Far : long { Least = long.MinValue, Small = -70000, Most = long.MaxValue }
    struct Crate { public long Weight; public string Label; public int Count; public object Owner; }
}

static unsafe class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static T Hide<T>(T value) => value;

    static string Names(Type[] types)
    {
        string[] names = Array.ConvertAll(types, type => type.ToString());
        Array.Sort(names, StringComparer.Ordinal);
        return string.Join(" ", names);
    }

    static void Describe(Type type)
    {
        type = Hide(type);
        Console.WriteLine($"{type} | {type.Name} | {type.Namespace} | base {type.BaseType} | in {type.DeclaringType}");
        if (type.IsGenericType) Console.WriteLine($"  of {type.GetGenericTypeDefinition()}: {Names(type.GetGenericArguments())}");
        if (type.HasElementType) Console.WriteLine($"  element {type.GetElementType()}");
        if (!type.IsEnum) Console.WriteLine($"  is {Names(type.GetInterfaces())}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Fail<TItem>(TItem item, ref int count, List<int>[] lists) => throw new InvalidOperationException("failed");

    [StackTraceHidden, MethodImpl(MethodImplOptions.NoInlining)]
    static int Unseen(int count) => Fail("", ref count, null) + 1;

    static void Main()
    {
        // UTF-8, whatever the console's code page is.
        Console.SetOut(new System.IO.StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true });
        Describe(typeof(Shop.Stock.Depot<int, string>));
        Describe(typeof(Shop.Stock.Depot<,>));
        Describe(typeof(Shop.Stock.Depot<byte, object>.Bay.Level));
        Describe(typeof(Shop.Stock.IShelf<Shop.Stock.Größe>));
        Describe(typeof(Shop.Stock.Crate[]));
        Describe(typeof(int[,,]));
        Describe(typeof(char**));
        Describe(typeof(int?));
        Describe(typeof(void));
        Console.WriteLine(Hide(typeof(delegate*<int, string, void>)));
        Console.WriteLine(Hide(typeof(Shop.Stock.Depot<int, string>.Bay)).FullName.Split(',')[0]);
        Console.WriteLine(Hide(typeof(object)).Assembly.GetName().Name);

        Console.WriteLine(Hide(typeof(Shop.Stock.ISource<object[]>)).IsAssignableFrom(typeof(Shop.Stock.Depot<int, string>)));
        Console.WriteLine(Hide(typeof(Shop.Stock.Depot<,>)).MakeGenericType(typeof(int), typeof(string)) == typeof(Shop.Stock.Depot<int, string>));
        Console.WriteLine(Hide(typeof(char*)).MakePointerType() == typeof(char**));
        Console.WriteLine(ReferenceEquals(Hide(new Shop.Stock.Größe()).GetType(), typeof(Shop.Stock.Größe)));

        var crates = (Shop.Stock.Crate[])Array.CreateInstance(Hide(typeof(Shop.Stock.Crate)), 100);
        for (int i = 0; i < crates.Length; i++) crates[i] = new() { Weight = i, Label = "n" + i, Owner = i };
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
        Console.WriteLine($"{crates[0].Label} {crates[99].Label} {crates[99].Owner}");

        Console.WriteLine(Hide(Shop.Stock.Wide.First | Shop.Stock.Wide.Last));
        Console.WriteLine(string.Join(" ", Array.ConvertAll(Enum.GetValues<Shop.Stock.Far>(), far => $"{far}={far:D}")));
        Console.WriteLine(Hide(Shop.Stock.Depot<byte, object>.Bay.Level.Low));
        Console.WriteLine(Enum.GetValues(Hide(typeof(Shop.Stock.Wide))).GetValue(2));

        try { Unseen(1); }
        catch (Exception error)
        {
            string text = error.ToString();
            Console.WriteLine(text.Split(Environment.NewLine)[0]);
            foreach (string part in new[] { "at Program.Fail[TItem](TItem", "Int32&", "List`1[]", "at Program.Main()", "Unseen" })
                Console.WriteLine($"{part}: {text.Contains(part)}");
        }
    }
}

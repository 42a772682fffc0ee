// Types and methods that are made at run time, over reference types that the build cannot know, and the ways in which
// their shared code meets exact code: calls, casts, statics, delegates and exceptions.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

class Animal : IComparable<Animal>, IEquatable<Animal>, INamed<Animal>
{
    public int Legs = 4;
    public static string Kind => "animal";
    public int CompareTo(Animal? other) => Legs - other!.Legs;
    public bool Equals(Animal? other) => Legs == other?.Legs;
    public override int GetHashCode() => Legs;
    public override string ToString() => GetType().Name + Legs;
}

sealed class Bird : Animal { public Bird() => Legs = 2; }
struct Mixed { public long Number; public string? Text; public int More; public object? Other; }
enum Colour { Red, Green }

interface INamed<T> { static abstract string Kind { get; } }
interface IRunner { void Run(); string Visit<U>(U item); }
interface ISource<out T> { T Get(); string Describe() => "source of " + typeof(T).Name; }
abstract class Shelf<T> { public virtual string Label() => "shelf of " + typeof(T).Name; }
sealed class OnlyShelf : Shelf<Animal> { public override string Label() => "the only compiled shelf"; }
sealed class Failure<T>(string message) : Exception(message);

static class Tally<T>
{
    public static int Count = 100;
    public static string Log = typeof(T).Name;
    [ThreadStatic] public static string? Mine;
}

struct Cell<T>(T item) : ISource<T>
{
    public T Item = item;
    public readonly T Get() => Item;
}

class First<A> : ISource<A> where A : new() { A ISource<A>.Get() => new(); }
class Both<A, B, Unknown> : First<A>, ISource<B> where A : new() where B : new() { B ISource<B>.Get() => new(); }

class Mortal<T> { ~Mortal() => Program.Finalized = typeof(T).Name; }

// Nothing tells the build what `Unknown` is, so it cannot guess an instantiation.
class Box<T, Unknown> : Shelf<T[]>, IRunner, ISource<T> where T : class, new()
{
    public static int Made = 10;
    public static T? Last;
    public T Item = new();
    public (int, T) Pair;

    public Box() => (Last, Made) = (Item, Made + 1);
    public T Get() => Item;
    public override string Label() => "box on " + base.Label();
    public string Visit<U>(U item) => $"{typeof(T).Name} visits {typeof(U).Name} {item}";
    public static bool TryMake(out T made) => (made = new()) != null;
    public string With<U>() => typeof(Dictionary<T, U[]>).ToString();

    public void Run()
    {
        Console.WriteLine($"-- {GetType()}: {typeof(T) == typeof(Bird)} {typeof(T).IsSealed} {typeof(Animal).IsAssignableFrom(typeof(T))} {Item is Animal} {(object)new Bird() is T}");
        List<T> items = [Item, new(), new()];
        var counts = new Dictionary<T, int>();
        foreach (T item in items) counts[item] = counts.GetValueOrDefault(item) + 1;
        Console.WriteLine($"{counts.Count} {items.Select(item => (item, 1)).Count(pair => pair.item == Item)} {items.ToArray().GetType()} {new T[1, 2].Length}");
        if (Item is Animal) Console.WriteLine(Comparer<T>.Default.Compare(items[0], items[1]));

        Tally<T>.Count++;
        Tally<T>.Log += "+shared";
        Tally<T>.Mine += "main";
        var thread = new Thread(() => Console.WriteLine($"other thread: {Tally<T>.Mine ?? "none"}"));
        thread.Start();
        thread.Join();
        Console.WriteLine($"{Tally<T>.Count} {Tally<T>.Log} {Tally<T>.Mine} {Tally<T[]>.Log}");

        ISource<T> cell = new Cell<T>(Item);
        Func<T> get = cell.Get, again = cell.Get;
        Console.WriteLine($"{cell.Describe()} {get() == Item} {get == again} {cell.Equals(new Cell<T>(Item))} {((ISource<object>)cell).Get() == Item}");
        Console.WriteLine(Program.Plain.Visit(items.Count == 0 ? Item : null) + "; " + Program.Sources.OfType<ISource<T>>().Count());
        foreach (Exception error in new Exception[] { new Failure<T>("mine"), new Failure<string>("another's") })
            try { throw error; }
            catch (Failure<T> caught) { Console.WriteLine("caught " + caught.Message); }
            catch (Exception) { Console.WriteLine("passed " + error.Message); }
        try { _ = (T)(object)"text"; } catch (InvalidCastException) { Console.WriteLine("no cast"); }
        Expression<Func<T>> tree = () => Get();
        Console.WriteLine(((MethodCallExpression)tree.Body).Method.Invoke(this, null) == Item);
    }
}

class Plain : IRunner
{
    public void Run() { }
    public string Visit<U>(U item) => "plain visits " + typeof(U).Name;
}

static class Program
{
    public static string? Finalized;
    public static readonly IRunner Plain = new Plain();
    public static readonly object[] Sources = [new Cell<Bird>(new()), new Cell<Animal>(new()), new Cell<string>("")];

    public static string KindOf<T>() where T : INamed<T> => T.Kind;
    public static List<T> Twice<T>(T item) => [item, item];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Type Hide(Type type) => (Type)new ArrayList { type }[0]!;

    static object Make(Type definition, params Type[] arguments) => Activator.CreateInstance(definition.MakeGenericType(arguments.Select(Hide).ToArray()))!;

    static void Objects()
    {
        Tally<Bird>.Log += "+exact";
        Tally<Bird>.Mine = "exact ";
        foreach (Type item in new[] { typeof(Bird), typeof(Version) })
        {
            var runner = (IRunner)Make(typeof(Box<,>), item, typeof(Uri));
            runner.Run();
            Console.WriteLine($"{runner.Visit("text")}; {runner.Visit(7)}; {runner is ISource<Animal>} {runner is Shelf<Bird[]>} {((ISource<object>)runner).Get()}");
        }
        Console.WriteLine($"{Tally<Bird>.Count} {Tally<Bird>.Log} {Tally<Bird>.Mine}");
        foreach (object shelf in new[] { new OnlyShelf(), Make(typeof(Box<,>), typeof(Bird), typeof(Uri)) })
            Console.WriteLine(shelf is Shelf<Animal> one ? one.Label() : ((Shelf<Bird[]>)shelf).Label());
        object both = Make(typeof(Both<,,>), typeof(Version), typeof(Bird), typeof(Uri));
        Console.WriteLine($"{((ISource<Animal>)both).Get()} {((ISource<Version>)both).Get()} {both is ISource<string>}");
        var list = (IList)Make(typeof(List<>), typeof(Uri));
        list.Add(new Uri("urn:a"));
        Console.WriteLine($"{((IEnumerable<object>)list).Single()} {list is List<Uri>} {list.GetType() == Make(typeof(List<>), typeof(Uri)).GetType()}");
    }

    static void Members()
    {
        Type type = typeof(Box<,>).MakeGenericType(Hide(typeof(Animal)), Hide(typeof(Uri)));
        object box = Activator.CreateInstance(type)!;
        type.GetField("Pair")!.SetValue(box, Activator.CreateInstance(type.GetField("Pair")!.FieldType));
        type.GetField("Made")!.SetValue(null, (int)type.GetField("Made")!.GetValue(null)! * 2);
        Activator.CreateInstance(type);
        Console.WriteLine($"{type.GetField("Item")!.GetValue(box)} {type.GetField("Pair")!.GetValue(box)} {type.GetField("Made")!.GetValue(null)} {type.GetField("Last")!.GetValue(null)}");
        object?[] arguments = [null];
        Console.WriteLine($"{type.GetMethod("TryMake")!.Invoke(null, arguments)} {arguments[0]} {type.BaseType} {type.BaseType!.GetMethod("Label")!.Invoke(box, null)}");
        Console.WriteLine(type.GetMethod("With")!.MakeGenericMethod(Hide(typeof(Uri))).Invoke(box, null));
        Console.WriteLine(typeof(Program).GetMethod("KindOf")!.MakeGenericMethod(Hide(typeof(Animal))).Invoke(null, null));
        Type text = Hide(typeof(string[]));
        Delegate twice = typeof(Program).GetMethod("Twice")!.MakeGenericMethod(text).CreateDelegate(typeof(Func<,>).MakeGenericType(text, typeof(List<>).MakeGenericType(text)));
        Console.WriteLine($"{((ICollection)twice.DynamicInvoke([new[] { "a" }])!).Count} {twice.Method}");
        try { Make(typeof(Box<,>), typeof(Uri), typeof(Uri)); } catch (ArgumentException) { Console.WriteLine("a constraint fails"); }
    }

    static void Arrays()
    {
        foreach (Type element in new[] { typeof(Bird), typeof(IRunner[]), typeof(Mixed), typeof(Colour), typeof(Guid), typeof(ushort) })
        {
            Array vector = Array.CreateInstance(Hide(element), 2), grid = Array.CreateInstance(Hide(element), 2, 1, 2);
            object? item = element == typeof(Mixed) ? new Mixed { Text = new('t', 2), Other = new Bird() } : element == typeof(Bird) ? new Bird() : vector.GetValue(0);
            vector.SetValue(item, 1);
            grid.SetValue(item, 1, 0, 1);
            item = null;
            GC.Collect();
            string Show(object? value) => value is Mixed mixed ? $"{mixed.Text} {mixed.Other}" : $"{value}";
            Console.WriteLine($"{vector.GetType()} {grid.GetType()} {Show(((IList)vector)[1])}|{Show(grid.GetValue(1, 0, 1))} {vector is Animal[]} {(vector as IReadOnlyList<Animal>)?[1]}");
        }
        Console.WriteLine(Hide(typeof(Bird)).MakeByRefType().TypeHandle.Equals(typeof(Mixed).MakePointerType().TypeHandle));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Abandon() => Make(typeof(Mortal<>), typeof(Uri));

    static void Main()
    {
        Objects();
        Members();
        Arrays();
        Abandon();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine("finalized " + Finalized);
    }
}

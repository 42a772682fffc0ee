// Calls and casts that the list of constructed types decides must still behave as if they were made at run time.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

interface IOne { int Get(); }
interface IFew { (long, double, string) Describe(int n); }
interface INone { void Run(); }
class Only : IOne { public int Get() => 1; }
class Left : IFew { public virtual (long, double, string) Describe(int n) => (n, 0.5, "left"); }
class LeftToo : Left { }
class Right : Left { public override (long, double, string) Describe(int n) => (-n, 1.5, "right"); }
struct Counter : IFew { int calls; public (long, double, string) Describe(int n) => (++calls, n, "counter"); }
class Never : INone { public void Run() => Console.WriteLine("never"); }
class Animal { public override string ToString() => "animal"; }
class Cat : Animal { public override string ToString() => "cat"; }
sealed class Stone { }

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static int One(IOne one) => one.Get();
    [MethodImpl(MethodImplOptions.NoInlining)] static string Few(IFew few) => few.Describe(7).ToString();
    [MethodImpl(MethodImplOptions.NoInlining)] static void None(INone none) => none.Run();
    [MethodImpl(MethodImplOptions.NoInlining)] static Func<int> Bind(IOne one) => one.Get;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Put(Animal[] animals, Animal animal) => animals[0] = animal;
    [MethodImpl(MethodImplOptions.NoInlining)] static void PutAny(Stone[] stones, object item) => ((object[])stones)[0] = item;
    [MethodImpl(MethodImplOptions.NoInlining)] static object Cast<T>(object item) => (T)item;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Kinds(object item) =>
        $"{item is IOne} {item is IFew} {item is Left} {item is Right} {item is INone} {item is Counter} " +
        $"{item is Animal[]} {item is Stone[]} {item is IEnumerable<Animal>} {item is IList<uint>} {item is Func<object>}";

    static void Try(string what, Action action)
    {
        try { action(); Console.WriteLine($"{what}: done"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}"); }
    }

    static void Main()
    {
        Console.WriteLine($"{One(new Only())} {Bind(new Only())()}");
        IFew counter = new Counter();
        foreach (IFew few in new[] { new Left(), new LeftToo(), new Right(), counter, counter }) Console.WriteLine(Few(few));
        foreach (object item in new object[] { null, new Only(), new LeftToo(), new Right(), counter, new Cat[1], new Stone[1], new int[1], (Func<string>)(() => "") })
            Console.WriteLine(Kinds(item));

        Try("null single receiver", () => One(null));
        Try("null without receivers", () => None(null));
        Try("cat among animals", () => Put(new Animal[1], new Cat()));
        Try("animal among cats", () => Put(new Cat[1], new Animal()));
        Try("cat among stones", () => PutAny(new Stone[1], new Cat()));
        Try("cat among stones, as a list", () => ((IList<object>)new Stone[1])[0] = new Cat());
        Console.WriteLine(((IList<object>)new[] { "text" }).IndexOf(new Cat()));
        Try("null to a type without objects", () => Cast<Never>(null));
        Try("cat to a type without objects", () => Cast<Never>(new Cat()));
        Try("right to left", () => Cast<Left>(new Right()));
        Try("left to right", () => Cast<Right>(new Left()));
    }
}

// UnsafeAccessor for every kind of member, over generics, and with types that only a string can name.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.UnsafeAccessorKind;

class Vault
{
    static int opened = 3;
    int secret;
    Vault(int secret) => this.secret = secret;
    protected Vault() { }
    string Label => "vault " + secret;
    protected virtual string Kind() => "plain";
    static string Pick(int value) => "int";
    static string Pick(long value) => "long";
    static string Pick<T>(T value, ref int calls) where T : struct => typeof(T).Name + ++calls;
    static Hidden Hide(int value) => new(value);
    static void Swap(ref Hidden hidden) => hidden = new(-hidden.Value);
    static List<Hidden> Several() => [new(1), new(2)];
    sealed record Hidden(int Value);
}

sealed class Deep : Vault { protected override string Kind() => "deep"; }

struct Counter
{
    int count;
    Counter(int count) => this.count = count;
    int Next() => ++count;
}

class Cell<T>
{
    static T? last;
    T value;
    Cell(T value) => last = this.value = value;
    string Tell(T other) => "generic";
    string Tell(int other) => "exact";
    (T, U) With<U>(U other) => (value, other);
}

static class CellAccess<T>
{
    [UnsafeAccessor(Constructor)] public static extern Cell<T> Make(T value);
    [UnsafeAccessor(Field)] public static extern ref T value(Cell<T> cell);
    [UnsafeAccessor(StaticField)] public static extern ref T last(Cell<T>? cell);
    [UnsafeAccessor(Method)] public static extern string Tell(Cell<T> cell, T other);
    [UnsafeAccessor(Method)] public static extern string Tell(Cell<T> cell, int other);
    [UnsafeAccessor(Method, Name = "Tell")] public static extern string TellGeneric(Cell<T> cell, T other);
    [UnsafeAccessor(Method)] public static extern (T, U) With<U>(Cell<T> cell, U other);
    [UnsafeAccessor(Method, Name = "Tell")] public static extern string TellByName([UnsafeAccessorType("Cell`1[[!0]]")] object cell, T other);
}

static class Program
{
    [UnsafeAccessor(Constructor)] static extern Vault MakeVault(int secret);
    [UnsafeAccessor(Method, Name = ".ctor")] static extern void Reconstruct(Vault vault, int secret);
    [UnsafeAccessor(Field)] static extern ref int secret(Vault vault);
    [UnsafeAccessor(StaticField)] static extern ref readonly int opened(Vault? vault);
    [UnsafeAccessor(Method)] static extern string get_Label(Vault vault);
    [UnsafeAccessor(Method)] static extern string Kind(Vault vault);
    [UnsafeAccessor(StaticMethod)] static extern string Pick(Vault? vault, long value);
    [UnsafeAccessor(StaticMethod)] static extern string Pick<T>(Vault? vault, T value, ref int calls) where T : struct;
    [UnsafeAccessor(Constructor)] static extern Counter MakeCounter(int count);
    [UnsafeAccessor(Method)] static extern int Next(ref Counter counter);
    [UnsafeAccessor(Field)] static extern ref int count(ref Counter counter);

    [UnsafeAccessor(StaticMethod)] [return: UnsafeAccessorType("Vault+Hidden")] static extern object Hide(Vault? vault, int value);
    [UnsafeAccessor(Constructor)] [return: UnsafeAccessorType("Vault+Hidden")] static extern object MakeHidden(int value);
    [UnsafeAccessor(Method)] static extern int get_Value([UnsafeAccessorType("Vault+Hidden")] object hidden);
    [UnsafeAccessor(StaticMethod)] static extern void Swap(Vault? vault, [UnsafeAccessorType("Vault+Hidden&")] ref object hidden);
    [UnsafeAccessor(StaticMethod)] [return: UnsafeAccessorType("System.Collections.Generic.List`1[[Vault+Hidden]]")] static extern object Several(Vault? vault);
    [UnsafeAccessor(StaticMethod)] static extern int Abs([UnsafeAccessorType("System.Math, System.Runtime")] object? math, int value);

    [UnsafeAccessor(Method)] static extern void Absent(Vault vault);
    [UnsafeAccessor(Field, Name = "secret")] static extern ref long WrongType(Vault vault);
    [UnsafeAccessor(Field, Name = "secret")] static extern int NotByReference(Vault vault);
    [UnsafeAccessor(Method, Name = "Kind")] static extern string Inherited(Deep deep, int extra);
    [UnsafeAccessor(Method)] static extern void Nowhere([UnsafeAccessorType("No.Such.Type")] object target);

    static void Fails(Action action)
    {
        try { action(); Console.WriteLine("no exception"); }
        catch (Exception exception) { Console.WriteLine(exception.GetType().Name); }
    }

    static void Main()
    {
        Vault vault = MakeVault(5);
        secret(vault) += 2;
        Console.WriteLine($"{get_Label(vault)} {opened(null)} {Kind(vault)} {Kind(new Deep())}");
        Reconstruct(vault, 9);
        int calls = 0;
        Console.WriteLine($"{secret(vault)} {Pick(null, 1)} {Pick(null, 2.5, ref calls)} {Pick(null, 'c', ref calls)}");
        Counter counter = MakeCounter(10);
        Console.WriteLine($"{Next(ref counter)} {count(ref counter)}");

        Cell<string> text = CellAccess<string>.Make("a");
        Cell<int> number = CellAccess<int>.Make(4);
        CellAccess<string>.value(text) += "b";
        Console.WriteLine($"{CellAccess<string>.With(text, 1.5)} {CellAccess<string>.last(null)} {CellAccess<int>.last(null)}");
        Console.WriteLine($"{CellAccess<int>.Tell(number, 1)} {CellAccess<int>.TellGeneric(number, 1)} {CellAccess<int>.TellByName(number, 1)}");

        object hidden = Hide(null, 6);
        Swap(null, ref hidden);
        Console.WriteLine($"{get_Value(hidden)} {MakeHidden(8)} {((System.Collections.IList)Several(null)).Count} {Abs(null, -2)}");

        Fails(() => get_Value("no Hidden"));
        Fails(() => secret(null!));
        Fails(() => Absent(vault));
        Fails(() => WrongType(vault));
        Fails(() => NotByReference(vault));
        Fails(() => Inherited(new Deep(), 1));
        Fails(() => Nowhere(vault));
    }
}

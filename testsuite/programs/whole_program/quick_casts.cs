// Casts and array stores in loops, where they get their quick forms, agree with what reflection says of the types.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

interface IRound;
interface IFlat;
interface IGuest;
[DynamicInterfaceCastableImplementation] interface IGuestImplementation : IGuest;
interface ISource<out T>;

abstract class Shape;
class Circle : Shape, IRound, IFlat, ISource<Circle>;
class Ring : Circle;
class Square : Shape, IFlat, ISource<string>;
class Cube : Square, IGuest;
sealed class Ball : Shape, IRound, ISource<int>, IGuest;
struct Point : IFlat;
class Alone;
class Sibling : Alone;

sealed class Host(bool welcomes) : IDynamicInterfaceCastable
{
    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool mustBe) =>
        welcomes && type.Equals(typeof(IGuest).TypeHandle);
    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => typeof(IGuestImplementation).TypeHandle;
}

static class Quick
{
    [MethodImpl(MethodImplOptions.NoInlining)] public static bool IsShape(object o) => o is Shape;
    [MethodImpl(MethodImplOptions.NoInlining)] public static void StoreAlone(Alone[] array, Alone item) => array[0] = item;
    [MethodImpl(MethodImplOptions.NoInlining)] public static void StoreShape(Shape[] array, Shape item) => array[0] = item;
    [MethodImpl(MethodImplOptions.NoInlining)] public static void Store<T>(T[] array, T item) => array[0] = item;
}

static class Program
{
    static readonly object?[] Objects =
    [
        null, new object(), new Circle(), new Ring(), new Square(), new Cube(), new Ball(), new Point(), 5, "text",
        new Host(true), new Host(false), new int[1], new uint[1], new DayOfWeek[1], new Circle[1], new string[1],
        new int[1, 1], new List<Ring>(), new List<int>(), new Func<Ring>(() => new Ring()),
    ];

    static void Try<T>()
    {
        string row = "";
        foreach (object? o in Objects)
        {
            bool passes = true;
            try { GC.KeepAlive((T?)o); }
            catch (InvalidCastException) { passes = false; }
            if (passes != (o is T or null)) row += '!';
            if (o is not Host && o is T != typeof(T).IsInstanceOfType(o)) row += '?';
            row += o is T ? 'x' : '.';
        }
        Console.WriteLine($"{row} {typeof(T)}");
    }

    static char Fits(Action store)
    {
        try { store(); return 'x'; }
        catch (ArrayTypeMismatchException) { return '.'; }
    }

    static void Main()
    {
        Try<Shape>(); Try<Circle>(); Try<Square>(); Try<Ring>(); Try<IRound>(); Try<IFlat>(); Try<IGuest>();
        Try<ISource<object>>(); Try<ISource<Shape>>(); Try<ISource<int>>(); Try<ValueType>(); Try<Array>();
        Try<IEnumerable>(); Try<IEnumerable<object>>(); Try<IEnumerable<Shape>>(); Try<IList<int>>(); Try<IList<Shape>>();
        Try<int[]>(); Try<Shape[]>(); Try<object[]>(); Try<IRound[]>(); Try<int[,]>(); Try<Func<Shape>>(); Try<Delegate>();
        Console.WriteLine(Array.FindAll(Objects, o => Quick.IsShape(o!)).Length);

        Shape[][] arrays = [new Shape[1], new Circle[1], new Ring[1]];
        foreach (Shape[] array in arrays)
        {
            foreach (Shape item in new Shape[] { null!, new Circle(), new Ring(), new Ball() })
                Console.Write($"{Fits(() => Quick.StoreShape(array, item))}{Fits(() => Quick.Store(array, item))}" +
                              $"{Fits(() => Quick.Store<object>(array, item))} ");
            Console.WriteLine(Fits(() => ((object[])array)[0] = "text"));
        }
        foreach (Alone item in new[] { new Alone(), new Sibling() }) Console.Write(Fits(() => Quick.StoreAlone(new Alone[1], item)));
        Console.WriteLine();
    }
}

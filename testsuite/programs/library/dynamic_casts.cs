// IDynamicInterfaceCastable: objects that decide at run time which interfaces they have, and with what implementation.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

interface INamed { string Name { get; } }
interface IGreeter : INamed { string Greet(string whom); T Echo<T>(T value); }
interface ISource<out T> { T Take(); }
interface IMarker { }
interface IUnused { }
interface IBare { long Size(); }
sealed class Bare : IBare { public long Size() => 5; }

sealed class Plain : IGreeter
{
    public string Name => "plain";
    public string Greet(string whom) => "hello " + whom;
    public T Echo<T>(T value) => value;
}

[DynamicInterfaceCastableImplementation]
interface IPolite : IGreeter
{
    string INamed.Name => "polite " + ((Proxy)this).Id;
    string IGreeter.Greet(string whom) => $"good day {whom}, says {Name}";
    T IGreeter.Echo<T>(T value) => default!;
}

[DynamicInterfaceCastableImplementation]
interface ICurt : IPolite { string IGreeter.Greet(string whom) => "hi"; }

[DynamicInterfaceCastableImplementation]
interface IStoredSource<T> : ISource<T> { T ISource<T>.Take() => (T)((Proxy)this).Stored; }

class Proxy(int id, Dictionary<Type, Type> implementations) : IDynamicInterfaceCastable, IDisposable
{
    public int Id => id;
    public object Stored = 0;
    public void Dispose() => Console.WriteLine("disposed " + id);

    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool throwIfNotImplemented) =>
        implementations.ContainsKey(Type.GetTypeFromHandle(type)!) || (throwIfNotImplemented ? throw new NotSupportedException() : false);

    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) =>
        implementations.GetValueOrDefault(Type.GetTypeFromHandle(type)!)?.TypeHandle ?? default;
}

// Other runtimes remember an answer for the object's class.
class Faulty(Type? implementation) : Proxy(3, new() { [typeof(IGreeter)] = implementation! });

static class Program
{
    static void Fails(Action action)
    {
        try { action(); Console.WriteLine("no exception"); }
        catch (Exception exception) { Console.WriteLine(exception.GetType().Name); }
    }

    static void Main()
    {
        var polite = new Proxy(1, new() { [typeof(IGreeter)] = typeof(IPolite), [typeof(INamed)] = typeof(IPolite), [typeof(IMarker)] = typeof(IMarker) });
        var curt = new Proxy(2, new() { [typeof(IGreeter)] = typeof(ICurt), [typeof(ISource<int>)] = typeof(IStoredSource<int>) }) { Stored = 42 };
        foreach (object each in new object[] { new Plain(), polite, curt, "text" })
        {
            Console.Write($"{each is IGreeter} {each is IMarker} {each is IUnused} {each is ISource<int>} {each is IDisposable}");
            Console.WriteLine(each is IGreeter greeter ? $": {greeter.Greet("you")} {greeter.Echo(7)}" : "");
        }
        Func<string, string> greet = ((IGreeter)polite).Greet;
        IGreeter[] greeters = [(IGreeter)curt];
        Console.WriteLine($"{greet("again")} {greeters[0].Greet("")} {((ISource<int>)curt).Take()}");
        ((IDisposable)(object)curt).Dispose();

        foreach (object each in new object[] { new Bare(), new Proxy(4, new() { [typeof(IBare)] = null! }) })
            Fails(() => ((IBare)each).Size());
        Fails(() => _ = (IUnused)polite);
        Fails(() => ((IGreeter)new Faulty(null)).Greet(""));
        Fails(() => ((IGreeter)new Faulty(typeof(Plain))).Greet(""));
    }
}

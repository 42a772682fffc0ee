// Reflection that the build cannot follow, and that works by its default rules: a serializer, a scan for plug-ins, a
// container with open generic services, and a dispatcher that closes a generic class over the types of objects.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

enum State { Open, Shipped }
struct Place { public double North, East; }
record Line(string Sku, decimal Price);

class Order
{
    public long Id { get; set; }
    public State State { get; set; }
    public Place Place { get; set; }
    public Version? Version { get; set; }
    public IList<Line>? Lines { get; set; }
    public ISet<short>? Bins { get; set; }
    public Invoice? Invoice { get; set; }
}

class Invoice { public int Number { get; set; } = 7; }

interface ICommand { string Run(); }
class Start : ICommand { public string Run() => "started"; }
class Stop : ICommand { public string Run() => "stopped"; }

interface IStore<T> { string Name { get; } }
interface ILog<T> { string Name { get; } }
class Log<T> : ILog<T> { public string Name => "log of " + typeof(T).Name; }
class Store<T>(ILog<Store<T>> log) : IStore<T> { public string Name => $"store of {typeof(T).Name} with {log.Name}"; }
class Shop(IStore<Order> orders, IStore<Place> places, IEnumerable<IStore<Line>> more)
{
    public override string ToString() => $"{orders.Name}; {places.Name}; {more.Single().Name}";
}

interface IRequest<TResult> { TResult Answer { get; } }
record Count(int Answer) : IRequest<int>;
record struct Quote((decimal, string) Answer) : IRequest<(decimal, string)>;
abstract class Dispatcher<TResult> { public abstract TResult Send(object request); }
class Dispatcher<TRequest, TResult> : Dispatcher<TResult> where TRequest : IRequest<TResult>
{
    public override TResult Send(object request) => ((TRequest)request).Answer;
}

class Table<TKey, TValue> { public string With<T>() => $"{typeof(TKey).Name} {typeof(TValue).Name} {typeof(T).Name}"; }

static class Program
{
    static readonly Dictionary<Type, Type> implementations = new()
    {
        [typeof(IStore<>)] = typeof(Store<>), [typeof(ILog<>)] = typeof(Log<>), [typeof(IList<>)] = typeof(List<>), [typeof(ISet<>)] = typeof(SortedSet<>),
    };

    static string Write(object? value) => value switch
    {
        null => "null",
        IConvertible => value.ToString()!,
        IEnumerable items => $"[{string.Join(",", items.Cast<object>().Select(Write))}]",
        _ => "{" + string.Join(",", value.GetType().GetProperties().Select(p => $"{p.Name}:{Write(p.GetValue(value))}")
            .Concat(value.GetType().GetFields().Select(f => $"{f.Name}:{Write(f.GetValue(value))}"))) + "}",
    };

    static object? Make(Type type)
    {
        if (type == typeof(string)) return "text";
        if (type.IsValueType) return Activator.CreateInstance(type);
        if (type.IsInterface && type.GetGenericTypeDefinition() == typeof(IEnumerable<>))
        {
            var one = Array.CreateInstance(type.GenericTypeArguments[0], 1);
            one.SetValue(Make(type.GenericTypeArguments[0]), 0);
            return one;
        }
        if (type.IsInterface) type = implementations[type.GetGenericTypeDefinition()].MakeGenericType(type.GenericTypeArguments);
        ConstructorInfo constructor = type.GetConstructors().MinBy(c => c.GetParameters().Length)!;
        object made = constructor.Invoke([.. constructor.GetParameters().Select(p => Make(p.ParameterType))]);
        if (made is IEnumerable) type.GetMethod("Add")!.Invoke(made, [Make(type.GenericTypeArguments[0])]);
        else if (type != typeof(Invoice))
            foreach (PropertyInfo property in type.GetProperties().Where(p => p.CanWrite)) property.SetValue(made, Make(property.PropertyType));
        return made;
    }

    static TResult Send<TResult>(IRequest<TResult> request) =>
        ((Dispatcher<TResult>)Activator.CreateInstance(typeof(Dispatcher<,>).MakeGenericType(request.GetType(), typeof(TResult)))!).Send(request);

    public static string Default<T>() => $"{typeof(T).Name} {default(T)}";

    static Type Hide(Type type) => new[] { type }.Last();

    static object? Pair()
    {
        Type table = typeof(Table<,>).MakeGenericType(Hide(typeof(Uri)), Hide(typeof(TimeZoneInfo)));
        return table.GetMethod("With")!.MakeGenericMethod(Hide(typeof(Uri))).Invoke(Activator.CreateInstance(table), null);
    }

    static void Main()
    {
        Console.WriteLine(Write(Make(typeof(Order))));
        Console.WriteLine(Write(new { Name = "anonymous", Pair = KeyValuePair.Create(1, 'c'), Tuple = (2, "b") }));
        Console.WriteLine(Make(typeof(Shop)));
        foreach (Type type in Assembly.GetExecutingAssembly().GetTypes().Where(t => t.IsClass && t.IsAssignableTo(typeof(ICommand))).OrderBy(t => t.Name))
            Console.WriteLine(((ICommand)Activator.CreateInstance(type)!).Run());
        Console.WriteLine($"{Send(new Count(3))} {Send(new Quote((1.5m, "net")))}");
        Console.WriteLine(Pair());
        Line[] lines = [new("rug", 80), new("lamp", 20), new("desk", 5)];
        Console.WriteLine(lines.AsQueryable().Where(line => line.Price > 10).OrderBy(line => line.Price).Select(line => line.Sku).First());
        foreach (object item in new object[] { State.Shipped, new Invoice() })
            Console.WriteLine(typeof(Program).GetMethod("Default")!.MakeGenericMethod(item.GetType()).Invoke(null, null));
    }
}

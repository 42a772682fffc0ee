// What is kept for reflection that the build can follow. Nothing else uses the members that are printed, and the build
// gives no warning (testsuite/cli/reflection.sh checks that), so no default rule is at work.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using static System.Diagnostics.CodeAnalysis.DynamicallyAccessedMemberTypes;

class Root { public int Inherited => 1; }
class ByParameter : Root { public int A => 2; }
class ByField { public int B = 3; }
class ByProperty { public int C() => 4; }
class ByResult { public ByResult(int x) { } public override string ToString() => "made"; }
class ByAttribute { public override string ToString() => "converter"; }
class ByHelper { public static int F() => 7; }
class InLambda { public static int G() => 8; }
class InAsync { public static int H() => 9; }
class InTry { public static int I() => 10; }

[DynamicallyAccessedMembers(PublicMethods)] interface IPlugin;
class Plugin : IPlugin { public int Run() => 13; }
abstract class Entity { public string Describe() => string.Join(",", GetType().GetProperties().Select(p => p.GetValue(this))); }
class Customer : Entity { public int Id => 14; }

sealed class UsesAttribute([DynamicallyAccessedMembers(PublicParameterlessConstructor)] Type type) : Attribute
{
    [DynamicallyAccessedMembers(PublicParameterlessConstructor)] public Type Type { get; } = type;
}

struct Money(decimal amount) { public decimal Amount = amount; public static Money operator +(Money a, Money b) => new(a.Amount + b.Amount); }
class Line { public string Sku { get; set; } = ""; public int Count; public DayOfWeek Day { get; set; } }

[Uses(typeof(ByAttribute))]
static class Program
{
    delegate void Bump(ref int value, out string text);

    [DynamicallyAccessedMembers(PublicFields)] static Type field = typeof(object);
    [DynamicallyAccessedMembers(PublicMethods)] static Type Property { get; set; } = typeof(object);
    static readonly MethodInfo describe = typeof(Program).GetMethod(nameof(Describe), BindingFlags.NonPublic | BindingFlags.Static)!;

    static void Show(string label, params object?[] values) => Console.WriteLine($"{label}: {string.Join(" | ", values)}");
    static string Names(IEnumerable<MemberInfo> members) => string.Join(",", members.Select(m => m.Name).Order());
    static string Describe<T>() => typeof(T).Name;

    interface ILister { string List([DynamicallyAccessedMembers(PublicProperties)] Type type); }
    class Lister : ILister { public string List([DynamicallyAccessedMembers(PublicProperties)] Type type) => Names(type.GetProperties()); }
    [return: DynamicallyAccessedMembers(PublicConstructors)] static Type Choose(bool first) => first ? typeof(ByResult) : typeof(Root);
    [MethodImpl(MethodImplOptions.NoInlining)] static object? Call(Type type, string name) => type.GetMethod(name)!.Invoke(null, null);

    static async Task<object?> Later()
    {
        Type type = typeof(InAsync);
        await Task.Yield();
        return type.GetMethod("H")!.Invoke(null, null);
    }

    static object? Guarded()
    {
        Type type = typeof(object);
        try { type = typeof(InTry); throw new FormatException(); }
        catch (FormatException) { return type.GetMethod("I")!.Invoke(null, null); }
    }

    static void ExpressionTrees()
    {
        Expression<Func<Line, int, string>> label = (line, n) => line.Sku.ToUpperInvariant() + (line.Count * n) + line.Day;
        Expression<Func<Money, Money>> twice = money => money + money;
        Expression<Func<DayOfWeek, Line>> make = day => new Line { Sku = "made", Day = day };
        Expression<Func<int[], int>> nested = items => items.Where(item => item > 1).Sum();
        Func<Line, int, string> compiled = label.Compile();
        Show("trees", compiled(new() { Sku = "a", Count = 2 }, 3), twice.Compile()(new(1.5m)).Amount, make.Compile()(DayOfWeek.Friday).Day,
            nested.Compile()([1, 2, 3]), compiled.DynamicInvoke(new Line(), 1), compiled.Target is null);

        ParameterExpression value = Expression.Parameter(typeof(int).MakeByRefType()), text = Expression.Parameter(typeof(string).MakeByRefType());
        Bump bump = Expression.Lambda<Bump>(
            Expression.Block(Expression.PreIncrementAssign(value), Expression.Assign(text, Expression.Constant("bumped"))), value, text).Compile();
        LambdaExpression untyped = Expression.Lambda(Expression.Call(typeof(Math), "Max", null, Expression.Constant(1L), Expression.Constant(2L)));
        int number = 1;
        bump(ref number, out string said);
        Show("by reference", number, said, ((Func<long>)untyped.Compile())());
    }

    static void Main(string[] args)
    {
        ILister lister = new Lister();
        field = typeof(ByField);
        Property = typeof(ByProperty);
        Show("annotations", lister.List(typeof(ByParameter)), Names(field.GetFields()), Property.GetMethod("C"), Activator.CreateInstance(Choose(args.Length == 0), 1),
            Activator.CreateInstance(typeof(Program).GetCustomAttribute<UsesAttribute>()!.Type));
        IPlugin[] plugins = [new Plugin()];
        Show("objects", plugins.Select(plugin => plugin.GetType().GetMethod("Run")!.Invoke(plugin, null)).Single(), new Customer().Describe());
        Type captured = typeof(InLambda);
        Show("flow", Call(typeof(ByHelper), "F"), new Func<object?>(() => captured.GetMethod("G")!.Invoke(null, null))(), Later().Result, Guarded());
        var list = (IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(args.Length == 0 ? typeof(Money) : typeof(Root)))!;
        Show("instantiations", list.Add(new Money(1)), describe.MakeGenericMethod(typeof(Guid)).Invoke(null, null),
            Array.CreateInstance(typeof(Line), 2), Array.CreateInstance(typeof(Money), 2, 3));
        ExpressionTrees();
    }
}

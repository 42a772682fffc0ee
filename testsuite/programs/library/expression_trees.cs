// Expression trees, from the C# compiler and built by hand, run by the class library's interpreter.
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using static System.Linq.Expressions.Expression;

record Item(string Name, decimal Price)
{
    public int Stock;
    public string Describe<T>(T note) => $"{Name} ({note})";
}

delegate bool Splitter(string text, out int length, ref long total);

static class Program
{
    static void Main()
    {
        int factor = 3;
        Expression<Func<int, int>> scale = x => checked(x * factor + 1);
        Console.WriteLine($"{scale.Body.NodeType} {scale.Compile()(4)}");
        try { scale.Compile()(int.MaxValue); }
        catch (OverflowException) { Console.WriteLine("overflow"); }

        Expression<Func<Item, double?, string>> describe = (item, weight) =>
            item.Price > 2m && weight.HasValue ? item.Describe(weight.Value) : item.Name.ToUpperInvariant() + item.Stock;
        Func<Item, double?, string> run = describe.Compile();
        Console.WriteLine($"{run(new("tea", 3), 0.5)} {run(new("bun", 1) { Stock = 7 }, null)}");
        Expression<Func<string, List<Item>>> make = name => new() { new(name, 1) { Stock = 2 } };
        Console.WriteLine($"{make} -> {make.Compile()("jam")[0]}");

        ParameterExpression n = Parameter(typeof(int), "n"), product = Variable(typeof(long), "product");
        LabelTarget done = Label(typeof(long));
        var factorial = Lambda<Func<int, long>>(Block([product], Assign(product, Constant(1L)),
            Loop(IfThenElse(GreaterThan(n, Constant(1)), MultiplyAssign(product, Convert(PostDecrementAssign(n), typeof(long))), Break(done, product)), done)), n);
        Console.WriteLine(factorial.Compile()(15));

        ParameterExpression text = Parameter(typeof(string)), length = Parameter(typeof(int).MakeByRefType()), total = Parameter(typeof(long).MakeByRefType());
        Splitter split = Lambda<Splitter>(TryCatch(
            Block(Assign(length, Property(text, typeof(string).GetProperty("Length")!)), AddAssign(total, Convert(length, typeof(long))), Constant(true)),
            Catch(typeof(NullReferenceException), Constant(false))), text, length, total).Compile();
        BinaryExpression later = Add(Constant(new DateTime(2024, 2, 28)), Constant(TimeSpan.FromDays(2)));
        BinaryExpression same = Equal(Constant(new string('a', 2)), Constant("aa"));
        Console.WriteLine($"{Lambda<Func<DateTime>>(later).Compile()().Month} {Lambda<Func<bool>>(same).Compile()()}");
        long sum = 10;
        Console.WriteLine($"{split("four", out int measured, ref sum)} {measured} {sum} {split(null!, out _, ref sum)}");
    }
}

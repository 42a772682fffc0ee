// Member handles lead to their metadata, and a P/Invoke is bound, or fails, at its first call.
// Not on win-x64: it calls libc.
using System;
using System.Linq.Expressions;
using System.Runtime.InteropServices;

class Box<T> { public T Content; }

static class Program
{
    [DllImport("libc.so.6", EntryPoint = "abs")] static extern int Magnitude(int value);
    [DllImport("libc.so.6")] static extern int AbsentFunction();
    [DllImport("libabsent")] static extern int InAbsentLibrary();

    static int Count<T>(T[] items, string label = "none") => items.Length;

    static void Try(Func<int> call)
    {
        try { Console.WriteLine(call()); }
        catch (TypeLoadException error) { Console.WriteLine(error.GetType().Name); }
    }

    static void Main()
    {
        Try(() => Magnitude(-4));
        Try(() => AbsentFunction());
        Try(() => InAbsentLibrary());

        Expression<Func<Box<string>, string>> read = box => box.Content;
        var field = ((MemberExpression)read.Body).Member;
        Console.WriteLine($"{field} of {field.DeclaringType}");

        Expression<Func<long[], int>> count = items => Count(items, "some");
        var method = ((MethodCallExpression)count.Body).Method;
        Console.WriteLine($"{method} with {method.GetParameters()[1].Name} = {method.GetParameters()[1].DefaultValue}");
    }
}

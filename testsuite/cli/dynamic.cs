// Reflects over types that only the class library names, which no default rule covers, and tries what cannot work.
using System;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Reflection.Emit;

class Tag<T>;

static class Program
{
    static readonly object[] values = [Environment.Version];

    public static string Describe<T>() => typeof(T).Name;

    static string Members(object value) =>
        Array.Find(value.GetType().GetProperties(), property => property.Name == "Major") is { } major ? $"Major={major.GetValue(value)}" : "none";
    static object? Instantiate(Type type) => typeof(Program).GetMethod("Describe")!.MakeGenericMethod(type).Invoke(null, null);
    static object? Box() => Activator.CreateInstance(Array.Empty<Tag<DateOnly>>().GetType().GetElementType()!.GenericTypeArguments[0]);
    static object Emit() => new DynamicMethod("made", null, null);
    static object Load() => Assembly.LoadFile(Environment.ProcessPath!);
    [UnconditionalSuppressMessage("Trimming", "IL2075")] static object Vouched(object value) => value.GetType().GetEvents();

    static void Main(string[] args)
    {
        foreach (string step in args)
        {
            try
            {
                Console.WriteLine(step switch
                {
                    "members" => Members(values[0]),
                    "instantiate" => $"{Instantiate(values[0].GetType())} {Instantiate(values[0].GetType().GetProperty("Minor")!.PropertyType)}",
                    "box" => Box(),
                    "emit" => Emit(),
                    "load" => Load(),
                    _ => Vouched(values[0]),
                });
            }
            catch (NotSupportedException e)
            {
                Console.WriteLine(e.Message);
            }
        }
    }
}

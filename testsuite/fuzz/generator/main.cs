// Writes a random C# program, to be compiled with harness.cs. Its output follows from the language's rules alone: it is
// memory-safe, it ends, and it never looks at a NaN's bits, at padding, or at when a lazy static field is set.
//
//   generator SEED CLASSES
global using System;
global using System.Collections.Generic;
global using System.Linq;

int seed = int.Parse(args[0]);
var tests = new List<(int Class, string Name)>();
for (int index = 0; index < int.Parse(args[1]); index++)
{
    Console.WriteLine(new TestClass(new Dice((ulong)seed << 20 | (uint)index)).Write($"T{index}"));
    tests.AddRange(Enumerable.Range(0, TestClass.Tests).Select(test => (index, $"T{index}.Test{test}")));
}
Console.WriteLine(TestList.Write(tests));

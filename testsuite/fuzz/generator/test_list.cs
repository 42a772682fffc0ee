// The class through which the harness finds the tests. It calls them directly, since delegates would join the targets
// that the compiler sees for the tests' own.
using System.Collections.Generic;
using System.Linq;

static class TestList
{
    public static string Write(List<(int Class, string Name)> tests) => $$"""
        static class Tests
        {
            public static readonly string[] Names = "{{string.Join(' ', tests.Select(test => test.Name))}}".Split(' ');
            public static readonly int[] Classes = [{{string.Join(", ", tests.Select(test => test.Class))}}];
            public static long Run(int test, int x) => test switch { {{string.Concat(tests.Select((test, index) => $"{index} => {test.Name}(x), "))}}};
        }
        """;
}

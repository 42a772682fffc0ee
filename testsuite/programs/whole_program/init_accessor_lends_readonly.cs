// An `init` accessor is the one place outside a constructor that may lend a readonly field to be written. This program
// stands alone, since reflection or an overlaid class would make the compiler distrust the fields anyway.
using System;

class Parsed
{
    readonly int number;
    readonly Version? version;

    public string Number { init => int.TryParse(value, out number); }
    public string Release { init => Version.TryParse(value, out version); }
    public override string ToString() => $"{number} {version}";
}

static class Program
{
    static void Main() => Console.WriteLine(new Parsed { Number = "12", Release = "3.4" });
}

// Times a workload on the warmed-up JIT: jit_host ASSEMBLY EXPECTED_FILE ARGUMENT...
// It runs Main until the JIT has had time to reach its final, profile-guided code, and prints "ready". Then it runs Main
// once for each line of input and prints the seconds, so that the caller can interleave these runs with others.
using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;

const double WarmUpSeconds = 4;
const int WarmUpRuns = 2;

MethodInfo main = Assembly.LoadFrom(args[0]).EntryPoint!;
string expected = File.ReadAllText(args[1]);
TextWriter replies = Console.Out;

double TimeMain()
{
    var output = new StringWriter();
    Console.SetOut(output);
    GC.Collect(); // a native run starts with an empty heap too
    long start = Stopwatch.GetTimestamp();
    main.Invoke(null, [args[2..]]);
    double seconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
    return output.ToString() == expected ? seconds : throw new InvalidDataException("wrong output:\n" + output);
}

double spent = 0;
for (int runs = 0; runs < WarmUpRuns || spent < WarmUpSeconds; runs++) spent += TimeMain();
replies.WriteLine("ready");
while (Console.ReadLine() != null) replies.WriteLine(TimeMain());

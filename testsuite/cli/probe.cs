// The program that the command-line tests build. Its first argument says what it does.
using System;
using System.IO;
using System.Threading;

static class Probe
{
    static int Main(string[] args)
    {
        switch (args)
        {
            case ["fail"]:
                Console.WriteLine("last words");
                return 7;
            case ["record", var file, .. var rest]:
                Console.WriteLine("recording");
                File.AppendAllText(file, string.Join('|', rest) + "\n");
                return 0;
            case ["wait", var file]:
                File.WriteAllText(file, Environment.ProcessId.ToString());
                Thread.Sleep(TimeSpan.FromMinutes(2));
                return 0;
            case ["knobs", .. var names]:
                foreach (string name in names) Console.WriteLine(AppContext.GetData(name) as string ?? "unset");
                return 0;
            case ["gc"]:
                Console.WriteLine(System.Runtime.GCSettings.IsServerGC ? "server" : "workstation");
                return 0;
            default:
                Console.WriteLine("hello");
                return 0;
        }
    }
}

// Each way out of a try has its own copy of the finally, and a finally may hold tries, loops and catches of its own.
using System;

static class Program
{
    static string log = "";

    static int Exits(int how)
    {
        for (int i = 0; i < 3; i++)
        {
            try
            {
                try
                {
                    if (how == 0) continue;
                    if (how == 1) break;
                    if (how == 2) return i + 10;
                    if (how >= 3) throw new ArgumentException();
                }
                catch (ArgumentException) when (how == 4) { goto done; }
                catch (ArgumentException) when (how == 5) { try { throw; } finally { log += "r"; } }
                finally
                {
                    for (int j = 0; j < 2; j++)
                        try { if (j == i) throw new FormatException(); log += "t"; }
                        catch (FormatException) { log += "c"; }
                        finally { log += j; }
                }
            }
            finally { log += "|"; }
        }
        return -1;
    done:
        return -2;
    }

    static void Main()
    {
        for (int how = 0; how < 6; how++)
        {
            log = "";
            try { Console.WriteLine($"{Exits(how)} {log}"); }
            catch (ArgumentException) { Console.WriteLine($"thrown {log}"); }
        }
        int number = 5;
        TypedReference reference = __makeref(number);
        __refvalue(reference, int)++;
        Console.WriteLine($"{__reftype(reference).Name} {number}");
    }
}

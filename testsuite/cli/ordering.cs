// Each method of Ordering is one kind of access that the memory model constrains.
using System.Runtime.CompilerServices;
using System.Threading;

var subject = new Ordering();
object o = subject;
long wide = 0;
subject.Plain();
subject.WriteSigned((sbyte)args.Length); // a field that nothing writes is not read either
subject.Write(subject.Read() + subject.ReadSigned());
subject.WriteFloat(subject.ReadFloat());
subject.Publish(o);
Ordering.PublishAnywhere(ref o, subject);
Ordering.Fences();
System.Console.WriteLine($"{subject.Add(5)} {Ordering.Swap(ref wide, 7)} {subject.CompareSmall(-2, 0)} " +
    $"{subject.CompareSmall(3, -2)} {subject.CompareSmall(4, 9)} {wide} {Lazy.Get()}");

class Ordering
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    int plain;
    volatile int number;
    volatile sbyte small;
    volatile float real;
    short compared;
    object? published;

    [MethodImpl(Apart)] public int Plain() => plain++;
    [MethodImpl(Apart)] public int Read() => number;
    [MethodImpl(Apart)] public int ReadSigned() => small;
    [MethodImpl(Apart)] public void Write(int value) => number = value;
    [MethodImpl(Apart)] public void WriteSigned(sbyte value) => small = value;
    [MethodImpl(Apart)] public float ReadFloat() => real;
    [MethodImpl(Apart)] public void WriteFloat(float value) => real = value;
    [MethodImpl(Apart)] public void Publish(object value) => published = value;
    [MethodImpl(Apart)] public static void PublishAnywhere(ref object place, object value) => Volatile.Write(ref place, value);
    [MethodImpl(Apart)] public int Add(int amount) => Interlocked.Add(ref plain, amount);
    [MethodImpl(Apart)] public static long Swap(ref long place, long value) => Interlocked.Exchange(ref place, value);
    [MethodImpl(Apart)] public int CompareSmall(short value, short old) => Interlocked.CompareExchange(ref compared, value, old);

    [MethodImpl(Apart)]
    public static void Fences()
    {
        Volatile.ReadBarrier();
        Interlocked.MemoryBarrier();
        Volatile.WriteBarrier();
    }
}

static class Lazy
{
    static readonly int value;

    static Lazy() => value = System.Environment.ProcessorCount > 0 ? 1 : 0;

    [MethodImpl(MethodImplOptions.NoInlining)] public static int Get() => value;
}

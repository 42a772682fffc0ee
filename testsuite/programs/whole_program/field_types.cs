// A field is taken to hold objects of one type only if no way of writing it brings another.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

interface IVoice { string Say(); }
class Cat : IVoice { public virtual string Say() => "cat"; }
sealed class Lion : Cat { public override string Say() => "lion"; }
sealed class Dog : IVoice { public string Say() => "dog"; }
sealed class Cow : IVoice { public string Say() => "cow"; }
sealed class Hen : IVoice { public string Say() => "hen"; }

sealed class Farm(IVoice given)
{
    public static IVoice Shared = new Hen();
    public IVoice Only = new Dog(), Copied = Shared, Made = Make(false), Given = given;
    public IVoice Set = new Cat(), Lent = new Cat(), Swapped = new Cat(), Reflected = new Cat(), Accessed = new Cat();
    public Cat[] Exact = new Cat[1], Covariant = new Cat[1];

    [MethodImpl(MethodImplOptions.NoInlining)] public static IVoice Make(bool other) => other ? new Cow() : new Cat();

    [MethodImpl(MethodImplOptions.NoInlining)]
    public void Listen() => Console.WriteLine($"{Only.Say()} {Copied.Say()} {Made.Say()} {Given.Say()} {Set.Say()} " +
                                              $"{Lent.Say()} {Swapped.Say()} {Reflected.Say()} {Accessed.Say()}");

    [MethodImpl(MethodImplOptions.NoInlining)] public void Put(Cat cat) => Covariant[0] = Exact[0] = cat;
}

sealed class Pen
{
    readonly IVoice voice;
    public Pen(IVoice voice) => this.voice = voice;
    [MethodImpl(MethodImplOptions.NoInlining)] public string Listen() => voice.Say();
}

static class Program
{
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "Accessed")] static extern ref IVoice Access(Farm farm);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Replace(out IVoice voice) => voice = new Dog();

    static void Main()
    {
        new Farm(new Cat()).Listen();
        Farm.Shared = new Cow();
        var farm = new Farm(new Lion()) { Set = new Lion(), Made = Farm.Make(true) };
        Replace(out farm.Lent);
        Interlocked.Exchange(ref farm.Swapped, new Cow());
        typeof(Farm).GetField("Reflected")!.SetValue(farm, new Hen());
        Access(farm) = new Dog();
        farm.Listen();

        farm.Put(new Lion());
        farm.Covariant = new Lion[1];
        try { farm.Put(new Cat()); }
        catch (ArrayTypeMismatchException) { Console.WriteLine($"{farm.Exact[0].Say()} does not fit"); }

        Console.WriteLine(new Pen(new Cat()).Listen());
        Console.WriteLine(((Pen)Activator.CreateInstance(typeof(Pen), new Dog())!).Listen());
    }
}

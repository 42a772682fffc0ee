// A program in which each method is kept for another reason, or is not kept.
using System;
using System.Runtime.CompilerServices;

namespace Shop;

interface IPriced { int Price(); }

class Book : IPriced
{
    [MethodImpl(MethodImplOptions.NoInlining)] public int Price() => 30;
    ~Book() => Console.Write("");
}

class Pen : IPriced { public int Price() => 2; }

class Cart<T> where T : IPriced
{
    static readonly int Postage = Environment.ProcessorCount > 0 ? 5 : 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public int Total(T[] items)
    {
        int total = Postage;
        foreach (T item in items) total += Taxed(item.Price());
        return total;
    }

    static int Taxed(int price) => price + price / Rate();
    static int Rate() => 10;
}

class Program
{
    static bool HasSale(int day) => day == 3;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Discount() => Console.WriteLine("sale");
    static void Forgotten() => Console.WriteLine(new Uri("a:b"));

    static int Checkout() => new Cart<IPriced>().Total([new Book()]);

    static void Main()
    {
        if (HasSale(1)) Discount();
        int sum = 0;
        for (int visit = 0; visit < 100000; visit++) sum += Checkout();
        Console.WriteLine(sum);
    }
}

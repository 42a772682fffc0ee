// Generic recursion that doubles at each level must compile in bounded time, and its shallow levels must run.
using System;

struct Left<T> { }
struct Right<T> { }

abstract class Node
{
    public abstract Node Grow(bool left);
    public abstract int Depth { get; }
}

class Node<T>(int depth) : Node
{
    public override Node Grow(bool left) => left ? new Node<Left<T>>(depth + 1) : new Node<Right<T>>(depth + 1);
    public override int Depth => depth;
}

static class Program
{
    static int Leaves<T>(int depth) => depth == 0 ? 1 : Leaves<Left<T>>(depth - 1) + Leaves<Right<T>>(depth - 1);
    static int Chain<T>(int depth) => depth == 0 ? 0 : 1 + Chain<Left<T>>(depth - 1);

    static void Main()
    {
        Console.WriteLine(Leaves<int>(5));
        Console.WriteLine(Chain<int>(15));
        Node node = new Node<int>(0);
        for (int i = 0; i < 5; i++) node = node.Grow(i % 2 == 0);
        Console.WriteLine(node.Depth);
    }
}

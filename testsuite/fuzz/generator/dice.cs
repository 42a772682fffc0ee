// Random choices that are the same for a seed on every version of .NET.
sealed class Dice(ulong state)
{
    public ulong Next()
    {
        ulong mixed = state += 0x9E3779B97F4A7C15;
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
        return mixed ^ mixed >> 31;
    }

    public int Below(int bound) => (int)(Next() % (ulong)bound);
    public int Between(int least, int most) => least + Below(most - least + 1);
    public bool Chance(int percent) => Below(100) < percent;
    public T Pick<T>(params IReadOnlyList<T> items) => items[Below(items.Count)];

    public T? PickOrNull<T>(IEnumerable<T> items) where T : class => items.ToList() is [_, ..] list ? Pick(list) : null;

    public List<T> Several<T>(int least, int most, Func<T> make) => [.. Enumerable.Range(0, Between(least, most)).Select(_ => make())];

    // Draws by weight until a choice gives some code. One of them always must.
    public string Choose(params ReadOnlySpan<(int Weight, Func<string?> Write)> choices)
    {
        int total = 0;
        foreach (var choice in choices) total += choice.Weight;
        while (true)
        {
            int index = 0;
            for (int roll = Below(total); roll >= choices[index].Weight; index++) roll -= choices[index].Weight;
            if (choices[index].Write() is { } code) return code;
        }
    }
}

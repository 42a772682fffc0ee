// What a project file switches on or embeds: resources and their satellites, ICU, the server collector and EventSource.
using System;
using System.ComponentModel;
using System.Diagnostics.Tracing;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Resources;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading.Tasks;

[EventSource(Name = "Shop-Orders")]
sealed class Orders : EventSource
{
    [Event(1, Level = EventLevel.Informational)] public void Placed(string item, int count) => WriteEvent(1, item, count);
    [Event(2, Level = EventLevel.Verbose)] public void Traced(string detail) => WriteEvent(2, detail);
}

sealed class Listener : EventListener
{
    protected override void OnEventWritten(EventWrittenEventArgs data) =>
        Console.WriteLine($"event: {data.EventSource.Name} {data.EventName} {string.Join(",", data.PayloadNames!.Zip(data.Payload!))}");
}

static class Program
{
    static string start = "not run";
    [ModuleInitializer] internal static void Initialize() => start = "run";

    static void Show(string label, object? value) => Console.WriteLine(label + ": " + value);

    static void Resources()
    {
        Assembly assembly = typeof(Program).Assembly;
        Show("resources", string.Join(" ", assembly.GetManifestResourceNames().Order(StringComparer.Ordinal)));
        Show("embedded", $"{new StreamReader(assembly.GetManifestResourceStream("notes.txt")!).ReadLine()} {assembly.GetManifestResourceStream("absent") is null}");
        var texts = new ResourceManager("configured_runtime.Texts", assembly);
        foreach (string name in new[] { "en-GB", "de", "de-AT", "de-CH", "fr" })
            Show(name, texts.GetString("Greeting", new(name)) + " " + texts.GetString("Farewell", new(name)));

        try { _ = int.Parse("x"); }
        catch (FormatException exception) { Show("folded message", exception.Message); }
        Show("looked-up message", CategoryAttribute.WindowStyle.Category);
    }

    static void Globalization()
    {
        CultureInfo german = new("de-DE"), turkish = new("tr-TR");
        Show("formats", $"{1234567.891.ToString("N2", german)} {new DateTime(2024, 3, 1).ToString("D", german)}");
        Show("casing", $"{"i".ToUpper(turkish) == "\u0130"} {"i".ToUpper(german)}");
        foreach (string name in new[] { "de", "sv" })
            Show("order in " + name, string.Concat(new[] { "z", "\u00e4", "a" }.Order(StringComparer.Create(new(name), false))));
        Show("unicode", $"{"e\u0301".Normalize(NormalizationForm.FormC).Length} {new IdnMapping().GetAscii("b\u00fccher.example")}");
    }

    // The runtime falls back to the workstation collector on one core.
    static void Collector()
    {
        var sums = new long[4];
        Parallel.For(0, sums.Length, worker =>
        {
            var kept = new int[500][];
            for (int index = 0; index < 100_000; index++) kept[index % kept.Length] = [index, worker];
            GC.Collect();
            sums[worker] = kept.Sum(pair => (long)pair[0] * pair[1]);
        });
        Show("server collector", $"{GCSettings.IsServerGC || Environment.ProcessorCount == 1} {sums.Sum()}");
    }

    static void Main()
    {
        Show("module initializer", start);
        Resources();
        Globalization();
        Collector();

        using var orders = new Orders();
        using var listener = new Listener();
        listener.EnableEvents(orders, EventLevel.Informational);
        orders.Placed("tea", 2);
        orders.Traced("filtered out");
    }
}

// Reaches wide parts of the class library, so that replaying it compiles tens of thousands of real methods. It is
// compiled and never run.
using System;
using System.Collections.Concurrent;
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Data;
using System.Diagnostics;
using System.Formats.Tar;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Net.Mail;
using System.Numerics;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Security.Cryptography.X509Certificates;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using System.Threading.Channels;
using System.Threading.Tasks;
using System.Xml.Linq;
using System.Xml.Schema;
using System.Xml.XPath;

static class LibraryTour
{
    static async Task Main(string[] words)
    {
        Text(words[0], words[1]);
        Numbers(words[0]);
        Collections(words);
        Files(words[0]);
        Services(words[0]);
        await Concurrency(words);
    }

    static void Text(string text, string pattern)
    {
        Console.WriteLine(new Regex(pattern, RegexOptions.NonBacktracking).Replace(text, "$1"));
        Console.WriteLine(JsonNode.Parse(text)!.DeepClone().ToJsonString());
        var document = XDocument.Parse(text);
        var schemas = new XmlSchemaSet();
        schemas.Add(null, XDocument.Parse(pattern).CreateReader());
        document.Validate(schemas, null);
        Console.WriteLine(document.XPathSelectElement(pattern));
        Console.WriteLine(new Uri(text).IdnHost + TimeZoneInfo.ConvertTimeToUtc(DateTime.Parse(text)));
    }

    static void Numbers(string text)
    {
        Console.WriteLine(BigInteger.ModPow(BigInteger.Parse(text), 65537, BigInteger.Parse(text) / 3));
        Console.WriteLine($"{decimal.Parse(text) / 7:C} {Int128.Parse(text)} {Half.Parse(text)} {Complex.Parse(text, null)}");
    }

    static void Collections(string[] words)
    {
        var counts = words.GroupBy(word => word.Length).ToFrozenDictionary(group => group.Key, group => group.Count());
        var sorted = words.ToImmutableSortedDictionary(word => word, word => word.Length).Remove("");
        var joined = sorted.Join(counts, left => left.Value, right => right.Key, (left, right) => (left.Key, right.Value));
        Console.WriteLine(string.Join(",", joined.OrderBy(pair => pair.Value).ThenBy(pair => pair.Key).Distinct()));
        Console.WriteLine(new SortedSet<string>(words).GetViewBetween("a", "z").ToImmutableList().Sort().Count);
    }

    static void Files(string path)
    {
        ZipFile.ExtractToDirectory(path, path + ".out");
        TarFile.CreateFromDirectory(path + ".out", path + ".tar", false);
        Console.WriteLine(new X509Chain().Build(X509CertificateLoader.LoadPkcs12FromFile(path, null)));
        MetadataReader reader = new PEReader(File.OpenRead(path)).GetMetadataReader();
        foreach (TypeDefinitionHandle type in reader.TypeDefinitions)
            Console.WriteLine(reader.GetString(reader.GetTypeDefinition(type).Name));
    }

    static void Services(string text)
    {
        var table = new DataTable();
        table.Columns.Add("length", typeof(int), text);
        table.Rows.Add(text.Length);
        Console.WriteLine(table.Select(text, text).Length + new DataView(table) { Sort = text }.Count);
        new SmtpClient(text).Send(text, text, text, Process.Start(text).StandardOutput.ReadToEnd());
    }

    static async Task Concurrency(string[] words)
    {
        var channel = Channel.CreateBounded<string>(4);
        var seen = new ConcurrentDictionary<string, int>();
        await Parallel.ForEachAsync(words, (word, token) => channel.Writer.WriteAsync(word, token));
        await foreach (string word in channel.Reader.ReadAllAsync()) seen.AddOrUpdate(word, 1, (_, count) => count + 1);
        Console.WriteLine(words.AsParallel().Where(seen.ContainsKey).OrderBy(word => word).Sum(word => word.Length));
    }
}

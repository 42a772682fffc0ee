// Shrinks one class of a generated program while it still fails. A build is slow to start and quick to go on, so each
// takes many variants of the class: first each with one edit, then with more and more of the edits that worked alone.
//
//   reducer CLASS COMMAND...
//
// It reads program.cs, and writes reduced.cs. COMMAND builds program.cs, and prints the names of the tests that fail.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

const int VariantsInBuild = 150;

var compiler = CSharpCompilation.Create("program", [CSharpSyntaxTree.ParseText(File.ReadAllText("harness.cs"))],
    Directory.GetFiles(Path.GetDirectoryName(typeof(object).Assembly.Location)!, "System.*.dll").Select(path => MetadataReference.CreateFromFile(path)),
    new(OutputKind.DynamicallyLinkedLibrary));
string text = Parse(File.ReadAllText("program.cs")).ChildNodes().OfType<ClassDeclarationSyntax>()
    .Single(type => type.Identifier.Text == args[0]).ToString().Replace($"class {args[0]}", "class T0");
if (Failing([text]) is []) throw new InvalidOperationException("The class does not fail alone.");

// The edits are tried from coarse to fine, and again until none works.
Func<SyntaxNode, IEnumerable<TextChange>>[] kinds = [RemovalsOfTests, Removals, Removals, Simplifications];
for (int before = int.MaxValue; text.Length < before;)
{
    before = text.Length;
    foreach (var kind in kinds)
    {
        Shrink(kind);
        File.WriteAllText("reduced.cs", Program([text]));
        Console.Error.WriteLine($"{text.Length} characters");
    }
}
Console.WriteLine(text);

void Shrink(Func<SyntaxNode, IEnumerable<TextChange>> kind)
{
    var edits = kind(Parse(text)).OrderByDescending(edit => edit.Span.Length - edit.NewText!.Length)
        .Where(edit => IsValid(Apply([edit]))).Take(VariantsInBuild).ToList();
    List<List<TextChange>> runs = [];
    foreach (TextChange edit in Failing([.. edits.Select(edit => Apply([edit]))]).Select(index => edits[index]))
    {
        List<TextChange> earlier = runs.LastOrDefault() ?? [];
        if (!earlier.Any(other => other.Span.OverlapsWith(edit.Span)) && IsValid(Apply([.. earlier, edit]))) runs.Add([.. earlier, edit]);
    }
    if (Failing([.. runs.Select(Apply)]) is [.., int longest]) text = Regex.Replace(Apply(runs[longest]), @"\n\s*\n", "\n");
}

string Apply(List<TextChange> edits) => SourceText.From(text).WithChanges(edits.OrderBy(edit => edit.Span.Start)).ToString();

bool IsValid(string variant)
{
    SyntaxTree tree = CSharpSyntaxTree.ParseText(variant);
    return !compiler.AddSyntaxTrees(tree).GetSemanticModel(tree).GetDiagnostics().Any(each => each.Severity == DiagnosticSeverity.Error);
}

List<int> Failing(List<string> variants)
{
    if (variants is []) return [];
    File.WriteAllText("program.cs", Program(variants));
    using var check = Process.Start(new ProcessStartInfo(args[1], args[2..]) { RedirectStandardOutput = true })!;
    return [.. Regex.Matches(check.StandardOutput.ReadToEnd(), @"\bT(\d+)[.:+]").Select(match => int.Parse(match.Groups[1].Value)).Distinct().Order()];
}

static string Program(List<string> variants) =>
    string.Concat(variants.Select((variant, index) => variant.Replace("class T0", $"class T{index}") + "\n")) +
    TestList.Write([.. variants.SelectMany((variant, index) => Regex.Matches(variant, @"Test\d+").Select(test => (index, $"T{index}.{test}")))]);

static SyntaxNode Parse(string code) => CSharpSyntaxTree.ParseText(code).GetRoot();

static bool IsTest(SyntaxNode node) => node is MethodDeclarationSyntax method && method.Identifier.Text.StartsWith("Test");

static IEnumerable<TextChange> RemovalsOfTests(SyntaxNode root) => root.DescendantNodes().Where(IsTest).Select(test => new TextChange(test.Span, ""));

// A removal must not make the program's result unspecified: so a union keeps its layout, and a class its static constructor.
static IEnumerable<TextChange> Removals(SyntaxNode root) => root.DescendantNodes().SelectMany(IEnumerable<TextChange> (node) => node switch
{
    ConstructorDeclarationSyntax => [],
    MemberDeclarationSyntax when node.Parent != root => [new(node.Span, "")],
    ElseClauseSyntax or CatchClauseSyntax or CatchFilterClauseSyntax or FinallyClauseSyntax or SwitchSectionSyntax or BaseListSyntax => [new(node.Span, "")],
    BlockSyntax { Parent: BlockSyntax } block => [new(node.Span, ""), new(node.Span, block.Statements.ToString())],
    StatementSyntax { Parent: BlockSyntax } => [new(node.Span, ""), .. node.ChildNodes().OfType<BlockSyntax>().Select(block => new TextChange(node.Span, block.ToString()))],
    _ => [],
});

// The headers of loops stay, so that the loops still end.
static IEnumerable<TextChange> Simplifications(SyntaxNode root) =>
    from expression in root.DescendantNodes(node => node is not ExpressionSyntax { Parent: ForStatementSyntax or DoStatementSyntax }).OfType<ExpressionSyntax>()
    where expression is ParenthesizedExpressionSyntax or InvocationExpressionSyntax or CastExpressionSyntax && expression.Span.Length > 9
    let inner = (expression as ParenthesizedExpressionSyntax)?.Expression ?? expression
    let parts = inner is InvocationExpressionSyntax call ? call.ArgumentList.Arguments.Select(argument => argument.Expression) : inner.ChildNodes().OfType<ExpressionSyntax>()
    from replacement in parts.Select(part => part.ToString()).Concat(["x", "1", "true", "false"])
    select new TextChange(expression.Span, replacement);

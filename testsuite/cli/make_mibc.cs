// Writes plain.mibc and zipped.mibc, which say that Shapes.Measure ran 1,000 times, each time on a Square.
// The argument is the IL offset of its call of Corners.
using System;
using System.IO;
using System.IO.Compression;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

var tables = new MetadataBuilder();
StringHandle Text(string text) => tables.GetOrAddString(text);
tables.AddModule(0, Text("plain.mibc"), tables.GetOrAddGuid(Guid.Empty), default, default);
tables.AddAssembly(Text("plain"), new Version(1, 0), default, default, default, default);
var scope = tables.AddAssemblyReference(Text("shapes"), new Version(0, 0), default, default, default, default);
EntityHandle TypeNamed(string space, string name) => tables.AddTypeReference(scope, Text(space), Text(name));

var signature = new BlobBuilder();
new BlobEncoder(signature).MethodSignature().Parameters(2, result => result.Type().Int32(), parameters =>
{
    parameters.AddParameter().Type().Object();
    var arguments = parameters.AddParameter().Type().GenericInstantiation(TypeNamed("System", "Func`2"), 2, false);
    arguments.AddArgument().Int32();
    arguments.AddArgument().Int32();
});

var group = new InstructionEncoder(new BlobBuilder());
void Token(EntityHandle handle)
{
    group.OpCode(ILOpCode.Ldtoken);
    group.Token(handle);
}
void Record(int offset, int kind, int count)
{
    foreach (int number in new[] { 15, offset, kind, count, 0 }) group.LoadConstantI4(number);
}
Token(tables.AddMemberReference(TypeNamed("", "Shapes"), Text("Measure"), tables.GetOrAddBlob(signature)));
group.LoadString(tables.GetOrAddUserString("InstrumentationDataStart"));
Record(0, kind: 65, count: 1);
group.LoadConstantI4(1000);
Record(int.Parse(args[0]), kind: 195, count: 2);
Token(TypeNamed("", "Square"));
group.LoadConstantI4(0);
group.LoadString(tables.GetOrAddUserString("InstrumentationDataEnd"));
group.OpCode(ILOpCode.Pop);

var bodies = new MethodBodyStreamEncoder(new BlobBuilder());
void Method(string name, InstructionEncoder code) =>
    tables.AddMethodDefinition(MethodAttributes.Static, default, Text(name), tables.GetOrAddBlob(new byte[] { 0, 0, 1 }),
                               bodies.AddMethodBody(code), MetadataTokens.ParameterHandle(1));
Method("AssemblyDictionary", new InstructionEncoder(new BlobBuilder()));
Method("Assemblies_shapes;_1", group);
tables.AddTypeDefinition(default, default, Text("<Module>"), default, MetadataTokens.FieldDefinitionHandle(1),
                         MetadataTokens.MethodDefinitionHandle(1));

var image = new BlobBuilder();
new ManagedPEBuilder(PEHeaderBuilder.CreateLibraryHeader(), new MetadataRootBuilder(tables), bodies.Builder).Serialize(image);
File.WriteAllBytes("plain.mibc", image.ToArray());
using ZipArchive archive = ZipFile.Open("zipped.mibc", ZipArchiveMode.Create);
archive.CreateEntryFromFile("plain.mibc", "zipped.mibc.dll");

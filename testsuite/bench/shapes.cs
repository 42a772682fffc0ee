// Writes shape.dll, a program of an extreme shape. The arguments are the shape and its size.
// It is written as IL because the C# compiler takes minutes over such methods.
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using static System.Reflection.Emit.OpCodes;

int size = int.Parse(args[1]);
var assembly = new PersistedAssemblyBuilder(new AssemblyName("shape"), typeof(object).Assembly);
ModuleBuilder module = assembly.DefineDynamicModule("shape");
TypeBuilder program = module.DefineType("Program");
const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;
const MethodAttributes Virtual = MethodAttributes.Public | MethodAttributes.Virtual;
MethodBuilder main = program.DefineMethod("Main", Static, typeof(void), [typeof(string[])]);
ILGenerator il = main.GetILGenerator();

// The two locals are a number x, which is printed at the end, and an array whose length the compiler cannot know.
il.DeclareLocal(typeof(int));
il.DeclareLocal(typeof(int[]));
Emit(Ldarg_0, Ldlen, Conv_I4, Ldc_I4_7, Add, Dup, Stloc_0);
il.Emit(Newarr, typeof(int));
Emit(Stloc_1);
Action shape = args[0] switch
{
    "empty" => () => { },
    "blocks" => Blocks,
    "loops" => Loops,
    "tries" => Tries,
    "switch" => Cases,
    "locals" => Locals,
    "references" => References,
    "messages" => Messages,
    "properties" => Properties,
    "fields" => Fields,
    "virtuals" => Virtuals,
    "nested_loops" => NestedLoops,
    "nested_tries" => NestedTries,
    "irreducible" => Irreducible,
    "hierarchy" => () => Classes(deep: true),
    "classes" => () => Classes(deep: false),
    "calls" => Calls,
    _ => throw new ArgumentException(args[0]),
};
shape();
Emit(Ldloc_0);
il.Emit(Call, typeof(Console).GetMethod("WriteLine", [typeof(int)])!);
Emit(Ret);
program.CreateType();

MetadataBuilder tables = assembly.GenerateMetadata(out BlobBuilder code, out _);
var image = new BlobBuilder();
new ManagedPEBuilder(PEHeaderBuilder.CreateExecutableHeader(), new MetadataRootBuilder(tables), code,
    entryPoint: MetadataTokens.MethodDefinitionHandle(main.MetadataToken)).Serialize(image);
File.WriteAllBytes("shape.dll", image.ToArray());

void Emit(params OpCode[] codes) => Array.ForEach(codes, il.Emit);

// x = x * 3 + n
void Mix(int n)
{
    il.Emit(Ldc_I4, n);
    Emit(Ldloc_0, Ldc_I4_3, Mul, Add, Stloc_0);
}

void MixSometimes(int n)
{
    Label after = il.DefineLabel();
    Emit(Ldloc_0, Ldc_I4_5, Shr, Ldc_I4_7, And, Ldloc_1, Ldlen, Conv_I4);
    il.Emit(Bge, after);
    Mix(n);
    il.MarkLabel(after);
}

void ForEachElement(LocalBuilder index, Action body)
{
    Label start = il.DefineLabel();
    Emit(Ldc_I4_0);
    il.Emit(Stloc, index);
    il.MarkLabel(start);
    body();
    il.Emit(Ldloc, index);
    Emit(Ldc_I4_1, Add, Dup);
    il.Emit(Stloc, index);
    Emit(Ldloc_1, Ldlen, Conv_I4);
    il.Emit(Blt, start);
}

void Blocks()
{
    for (int n = 0; n < size / 2; n++) MixSometimes(n);
}

void Loops()
{
    LocalBuilder index = il.DeclareLocal(typeof(int));
    for (int n = 0; n < size; n++)
        ForEachElement(index, () =>
        {
            Emit(Ldloc_1, Ldloc_2, Ldelem_I4, Ldloc_0, Add, Stloc_0);
            Mix(n);
        });
}

void Tries()
{
    for (int n = 0; n < size; n++)
    {
        il.BeginExceptionBlock();
        Emit(Ldloc_1, Ldloc_0, Ldc_I4_3, And, Ldelem_I4, Pop);
        Mix(n);
        il.BeginCatchBlock(typeof(IndexOutOfRangeException));
        Emit(Pop);
        Mix(-n);
        il.EndExceptionBlock();
    }
}

// Each goes round again while x is negative, which the innermost makes sure that it is not.
void NestedLoops()
{
    Label[] starts = [.. Enumerable.Range(0, size).Select(_ => il.DefineLabel())];
    foreach (Label start in starts)
    {
        il.MarkLabel(start);
        Mix(1);
    }
    Emit(Ldloc_0, Ldloc_1, Ldlen, Conv_I4, And, Stloc_0);
    foreach (Label start in starts.Reverse())
    {
        Emit(Ldloc_0, Ldc_I4_1, Add, Dup, Stloc_0, Ldc_I4_0);
        il.Emit(Blt, start);
    }
}

void NestedTries()
{
    for (int n = 0; n < size; n++)
    {
        il.BeginExceptionBlock();
        Emit(Ldloc_1, Ldloc_0, Ldc_I4_3, And, Ldelem_I4, Pop);
    }
    for (int n = 0; n < size; n++)
    {
        il.BeginFinallyBlock();
        Mix(n);
        il.EndExceptionBlock();
    }
}

// Two ladders, of which each rung may lead across to the other, although none does.
void Irreducible()
{
    Label[][] rungs = [.. Enumerable.Range(0, 2).Select(_ => Enumerable.Range(0, size).Select(_ => il.DefineLabel()).ToArray())];
    for (int n = 0; n < 2 * size; n++)
    {
        il.MarkLabel(rungs[n / size][n % size]);
        Mix(n);
        Emit(Ldloc_0);
        il.Emit(Ldc_I4, n);
        il.Emit(Beq, rungs[1 - n / size][n % size]);
    }
}

void Cases() => ForEachElement(il.DeclareLocal(typeof(int)), () =>
{
    Label after = il.DefineLabel();
    Label[] cases = [.. Enumerable.Range(0, size).Select(_ => il.DefineLabel())];
    Emit(Ldloc_0);
    il.Emit(Ldc_I4, size);
    Emit(Rem_Un);
    il.Emit(Switch, cases);
    for (int n = 0; n < size; n++)
    {
        il.MarkLabel(cases[n]);
        Mix(n);
        il.Emit(Br, after);
    }
    il.MarkLabel(after);
});

// All are live at once, across as many branches.
void Locals()
{
    LocalBuilder[] locals = [.. Enumerable.Range(0, size).Select(_ => il.DeclareLocal(typeof(int)))];
    foreach (LocalBuilder local in locals)
    {
        MixSometimes(local.LocalIndex);
        Emit(Ldloc_0);
        il.Emit(Stloc, local);
    }
    foreach (LocalBuilder local in locals)
    {
        il.Emit(Ldloc, local);
        Emit(Ldloc_0, Ldc_I4_3, Mul, Xor, Stloc_0);
    }
}

// Each lives across a call, as do the 20 before it.
void References()
{
    LocalBuilder[] locals = [.. Enumerable.Range(0, 20).Select(_ => il.DeclareLocal(typeof(string)))];
    foreach (LocalBuilder local in locals)
    {
        il.Emit(Ldstr, "");
        il.Emit(Stloc, local);
    }
    for (int n = 0; n < size; n++)
    {
        il.Emit(Ldloc, locals[n % locals.Length]);
        il.Emit(Callvirt, typeof(string).GetMethod("get_Length")!);
        Emit(Ldloc_0, Add, Stloc_0);
        MixSometimes(n);
        Emit(Ldloc_0);
        il.Emit(Call, typeof(Convert).GetMethod("ToString", [typeof(int)])!);
        il.Emit(Stloc, locals[n % locals.Length]);
    }
}

// Checks that never fail, each with a struct of its own for its exception's message.
void Messages()
{
    Type handler = typeof(System.Runtime.CompilerServices.DefaultInterpolatedStringHandler);
    for (int n = 0; n < size; n++)
    {
        Label after = il.DefineLabel();
        LocalBuilder message = il.DeclareLocal(handler);
        Emit(Ldloc_0);
        il.Emit(Ldc_I4, -n);
        il.Emit(Bne_Un, after);
        il.Emit(Ldloca, message);
        Emit(Dup, Ldloc_0, Ldc_I4_1);
        il.Emit(Call, handler.GetConstructor([typeof(int), typeof(int)])!);
        il.Emit(Call, handler.GetMethod("ToStringAndClear")!);
        il.Emit(Newobj, typeof(Exception).GetConstructor([typeof(string)])!);
        Emit(Throw);
        il.MarkLabel(after);
        Mix(n);
    }
}

// All are of one class, and each gives a type that is reflected on.
void Properties()
{
    for (int n = 0; n < size; n++)
    {
        MethodBuilder getter = program.DefineMethod("get_P" + n, Static | MethodAttributes.SpecialName, typeof(Type), []);
        program.DefineProperty("P" + n, default, typeof(Type), []).SetGetMethod(getter);
        ILGenerator body = getter.GetILGenerator();
        body.Emit(Ldtoken, typeof(int));
        body.Emit(Call, typeof(Type).GetMethod("GetTypeFromHandle")!);
        body.Emit(Ret);
        il.Emit(Call, getter);
        il.Emit(Callvirt, typeof(Type).GetMethod("GetConstructors", [])!);
        Emit(Pop);
    }
}

// All are of one object, which escapes. Each is written, and then read.
void Fields()
{
    TypeBuilder type = module.DefineType("C", TypeAttributes.Public);
    FieldBuilder[] fields = [.. Enumerable.Range(0, size).Select(n => type.DefineField("f" + n, typeof(int), FieldAttributes.Public))];
    il.DeclareLocal(type);
    il.Emit(Newobj, type.DefineDefaultConstructor(MethodAttributes.Public));
    Emit(Dup, Stloc_2);
    il.Emit(Stsfld, program.DefineField("kept", type, FieldAttributes.Static));
    type.CreateType();
    foreach (FieldBuilder field in fields)
    {
        Mix(1);
        Emit(Ldloc_2, Ldloc_0);
        il.Emit(Stfld, field);
    }
    foreach (FieldBuilder field in fields)
    {
        Emit(Ldloc_2);
        il.Emit(Ldfld, field);
        Emit(Ldloc_0, Xor, Stloc_0);
    }
}

// One class has them all, and another overrides them all.
void Virtuals()
{
    TypeBuilder first = module.DefineType("A", TypeAttributes.Public), second = module.DefineType("B", TypeAttributes.Public, first);
    FieldBuilder kept = program.DefineField("kept", first, FieldAttributes.Static);
    foreach (TypeBuilder type in new[] { first, second })
    {
        il.Emit(Newobj, type.DefineDefaultConstructor(MethodAttributes.Public));
        il.Emit(Stsfld, kept);
        for (int n = 0; n < size; n++)
        {
            MethodBuilder method = type.DefineMethod("V" + n, Virtual, typeof(int), []);
            method.GetILGenerator().Emit(Ldc_I4, type == first ? n : -n);
            method.GetILGenerator().Emit(Ret);
            if (type == second) continue;
            il.Emit(Ldsfld, kept);
            il.Emit(Callvirt, method);
            Emit(Ldloc_0, Add, Stloc_0);
        }
        type.CreateType();
    }
}

// Each overrides GetHashCode, and derives from the one before or from Object.
void Classes(bool deep)
{
    MethodBuilder use = program.DefineMethod("Use", Static, typeof(int), [typeof(object)]);
    use.SetImplementationFlags(MethodImplAttributes.NoInlining);
    ILGenerator body = use.GetILGenerator();
    body.Emit(Ldarg_0);
    body.Emit(Callvirt, typeof(object).GetMethod("GetHashCode")!);
    body.Emit(Ret);

    Type parent = typeof(object);
    ConstructorInfo parentConstructor = parent.GetConstructor([])!;
    for (int n = 0; n < size; n++)
    {
        TypeBuilder type = module.DefineType("C" + n, TypeAttributes.Public, parent);
        ConstructorBuilder constructor = type.DefineConstructor(MethodAttributes.Public, CallingConventions.Standard, []);
        body = constructor.GetILGenerator();
        body.Emit(Ldarg_0);
        body.Emit(Call, parentConstructor);
        body.Emit(Ret);
        body = type.DefineMethod("GetHashCode", Virtual, typeof(int), []).GetILGenerator();
        body.Emit(Ldc_I4, n);
        body.Emit(Ret);
        type.CreateType();
        if (deep) (parent, parentConstructor) = (type, constructor);

        il.Emit(Newobj, constructor);
        il.Emit(Call, use);
        Emit(Ldloc_0, Add, Stloc_0);
    }
}

// Each calls the next, until x passes 1,000.
void Calls()
{
    MethodBuilder? next = null;
    for (int n = 0; n < size; n++)
    {
        TypeBuilder type = module.DefineType("C" + n, TypeAttributes.Public);
        MethodBuilder method = type.DefineMethod("F", Static, typeof(int), [typeof(int)]);
        ILGenerator body = method.GetILGenerator();
        Label done = body.DefineLabel();
        body.Emit(Ldarg_0);
        body.Emit(Dup);
        body.Emit(Ldc_I4, 1000);
        body.Emit(Bgt, done);
        body.Emit(Ldc_I4_1);
        body.Emit(Add);
        if (next != null) body.Emit(Call, next);
        body.Emit(Ldc_I4, n);
        body.Emit(Xor);
        body.MarkLabel(done);
        body.Emit(Ret);
        type.CreateType();
        next = method;
    }
    Emit(Ldloc_0);
    il.Emit(Call, next!);
    Emit(Stloc_0);
}

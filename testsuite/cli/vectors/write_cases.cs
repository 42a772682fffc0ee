// Writes a C# class that calls the static methods of the given classes, with each type of element, through harness.cs.
// Each is called once with variables, and once more with constants where those can take another path. Where
// the Arm classes are missing, arm_reference.cs stands in for them.
//
//   write_cases STRIDE CLASS...     takes every STRIDE-th call
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;

var random = new Random(1);
Type[] elements = [typeof(sbyte), typeof(byte), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long),
    typeof(ulong), typeof(nint), typeof(float), typeof(double)];
// Their results differ between the library's scalar and vector code, or with the machine.
var unspecified = new Regex("^(CpuId|CopySign|AsVector|AsVector256|.*Estimate|(Min|Max|Clamp|Convert.*)Native|(Create|To|As).*Unsafe|Sin|Cos|SinCos|Exp|Log2?|Hypot|" +
    "Lerp|DegreesToRadians|RadiansToDegrees|get_(Is|Count).*|Transform.*|Reflect|Cross)$");

var calls = args.Skip(1)
    .Select(name => typeof(object).Assembly.GetType(name.StartsWith("Numerics.") ? "System." + name : "System.Runtime.Intrinsics." + name, true)!)
    .SelectMany(type => (type.GetNestedType("X64") ?? type.GetNestedType("Arm64")) is { } wide ? [type, wide] : new[] { type })
    .SelectMany(type => type.IsGenericType ? elements.Select(element => type.MakeGenericType(element)) : [type])
    .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly).OrderBy(method => method.ToString(), StringComparer.Ordinal))
    .Where(method => (!unspecified.IsMatch(method.Name) || (IsArm(method) && !method.IsSpecialName)) && method.GetGenericArguments().Length < 2)
    .SelectMany(method => method.IsGenericMethod ? elements.Select(element => method.MakeGenericMethod(element)) : [method])
    .SelectMany(method => new[] { Call(method, false), Call(method, true) })
    .OfType<string>().Distinct().Where(_ => random.Next(int.Parse(args[0])) == 0).ToList();

Console.WriteLine("#pragma warning disable SYSLIB5004\nusing static Harness;\nstatic unsafe class Cases {");
foreach (var (index, call) in calls.Index()) Console.WriteLine($"static void Case{index}() {{ {call}; }}");
foreach (var (index, group) in calls.Index().Chunk(50).Index())
    Console.WriteLine($"static void Group{index}() {{ {string.Concat(group.Select(call => $"Try(\"{call.Item.Split(';')[0]}\", &Case{call.Index});\n"))} }}");
Console.WriteLine($"static void Main() {{ {string.Concat(calls.Chunk(50).Select((_, index) => $"Group{index}(); "))} }} }}");

static string Name(Type type) => type.IsPointer ? Name(type.GetElementType()!) + "*"
    : type == typeof(void) ? "void"
    : type.IsGenericType ? $"{type.Namespace}.{type.Name.Split('`')[0]}<{string.Join(", ", type.GenericTypeArguments.Select(Name))}>"
    : type.FullName!.Replace('+', '.');

static Type Element(Type type) => type.IsGenericType ? Element(type.GenericTypeArguments[0]) : type.IsPrimitive ? type : typeof(float);

static bool IsArm(MethodInfo method) => method.DeclaringType!.Namespace!.EndsWith(".Arm");

static string OrReference(MethodInfo method, string call, IEnumerable<string?> arguments)
{
    bool isVoid = method.ReturnType == typeof(void);
    string name = (method.DeclaringType!.Name.StartsWith("Sha") ? method.DeclaringType.Name : "") + method.Name;
    string reference = $"ArmReference.Call<{(isVoid ? "int" : Name(method.ReturnType))}>(" +
        string.Join(", ", arguments.Where(argument => !argument!.EndsWith("Memory")).Prepend($"\"{name}\"")) + ")";
    return $"if (System.Runtime.Intrinsics.Arm.ArmBase.IsSupported) {Kept(method, call)}; else {Kept(method, reference)}";
}

static string Kept(MethodInfo method, string call) =>
    method.ReturnType == typeof(void) ? call : $"Keep({call}, default({Name(Element(method.ReturnType))}))";

// Null if the method takes what the harness cannot make.
string? Call(MethodInfo method, bool constant)
{
    var arguments = method.GetParameters().Select(parameter => Argument(method, parameter, constant)).ToList();
    if (arguments.Contains(null) || (method.Name == "AsVector128" && arguments[0]!.Contains("Numerics.Vector<"))) return null;
    // The scalar code starts a sum from +0, so a lone product of -0 loses its sign there.
    if (method.Name == "Dot" && arguments[0]!.Contains("Vector64<System.Double>")) return null;
    string? symbol = new Dictionary<string, string> {
        ["op_Addition"] = "+", ["op_Subtraction"] = "-", ["op_Multiply"] = "*", ["op_Division"] = "/", ["op_BitwiseAnd"] = "&",
        ["op_BitwiseOr"] = "|", ["op_ExclusiveOr"] = "^", ["op_Equality"] = "==", ["op_Inequality"] = "!=", ["op_LeftShift"] = "<<",
        ["op_RightShift"] = ">>", ["op_UnsignedRightShift"] = ">>>", ["op_UnaryNegation"] = "-", ["op_OnesComplement"] = "~",
    }.GetValueOrDefault(method.Name);
    string owner = Name(method.DeclaringType!);
    string instance = method.IsGenericMethod ? $"<{Name(method.GetGenericArguments()[0])}>" : "";
    string? call = symbol != null ? (arguments.Count == 1 ? symbol + arguments[0] : string.Join($" {symbol} ", arguments))
        : method.Name.StartsWith("get_") ? $"{owner}.{method.Name[4..]}"
        : method.IsSpecialName ? null
        : $"{owner}.{method.Name}{instance}({string.Join(", ", arguments)})";
    return call == null ? null : IsArm(method) ? OrReference(method, call, arguments) : Kept(method, call);
}

string? Argument(MethodInfo method, ParameterInfo parameter, bool constant)
{
    Type type = parameter.ParameterType;
    string name = parameter.Name!;
    if (type.IsPointer) return $"({Name(type)})Memory";
    if (type.IsByRef) return type.GetElementType()!.IsPrimitive ? $"ref *({Name(type.GetElementType()!)}*)Memory" : null;
    if (!type.IsValueType || type.IsByRefLike) return null;

    bool isImmediate = parameter.CustomAttributes.Any(attribute => attribute.AttributeType.Name == "ConstantExpectedAttribute");
    int bound = name == "scale" ? 10 : type == typeof(MidpointRounding) ? 5 : type.IsEnum ? 33 : name is "index" or "elementOffset" ? 5 : 70;
    // Some are out of range.
    if (isImmediate && IsArm(method))
    {
        bound = Convert.ToInt32(parameter.GetCustomAttribute<System.Diagnostics.CodeAnalysis.ConstantExpectedAttribute>()!.Max) + 1;
        if (name == "rightScaledIndex") bound /= 4;
        return constant ? $"(byte){random.Next(bound + 1)}" : $"(byte)(Below(8) == 0 ? {bound} : Below({bound}))";
    }
    if (isImmediate || type.IsEnum || (type.IsPrimitive && name is "index" or "elementOffset" or "shiftCount"))
    {
        if (name is "control" or "mask") bound = 256;
        // A variable immediate makes 256 instructions, so only a few are tried.
        if (!constant && (!isImmediate || random.Next(6) == 0)) return $"({Name(type)})Below({bound})";
        return $"({Name(type)}){(name == "scale" ? 1 << random.Next(4) : random.Next(bound) >> random.Next(2) * 3)}";
    }

    Type element = Element(type);
    bool isSmall = name is "index" or "indices" or "byteIndexes" || (name == "count" && (!IsArm(method) || constant));
    isSmall &= type.IsGenericType;
    int count = type.Name.Contains("256") ? 32 : type.Name.Contains("64") ? 8 : 16;
    count /= System.Runtime.InteropServices.Marshal.SizeOf(element);
    int limit = name == "byteIndexes" ? 70 : name != "indices" ? 20 : method.Name == "ShuffleNative" || random.Next(2) == 0 ? count : count + 2;
    bool isLast = parameter.Position == method.GetParameters().Length - 1;
    if (constant && isLast && parameter.Position > 0 && type.Name is "Vector64`1" or "Vector128`1" or "Vector256`1" && element != typeof(nint) && element != typeof(nuint))
    {
        var lanes = Enumerable.Range(0, count).Select(_ => $"unchecked(({Name(element)})({(isSmall ? random.Next(limit) : random.Next(-200, 200))}))");
        return $"{type.Namespace}.{type.Name[..^2]}.Create({string.Join(", ", lanes)})";
    }
    return isSmall ? $"Small<{Name(type)}, {Name(element)}>({limit})" : $"Any<{Name(type)}, {Name(element)}>()";
}

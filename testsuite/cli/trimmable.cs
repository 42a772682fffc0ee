// A library that has declared itself trimmable, so that aotc keeps only what its annotations and its descriptor name.
using System;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Reflection;
using static System.Diagnostics.CodeAnalysis.DynamicallyAccessedMemberTypes;

[assembly: AssemblyMetadata("IsTrimmable", "True")]

public static class Inspector
{
    const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

    // Calls each static method that the type has been left with.
    public static string Inspect(string name) => name + ":" + (Type.GetType(name.Trim()) is not { } type
        ? "absent"
        : string.Join("+", type.GetMethods(Declared).Select(method => method.Invoke(null, null))));

    public static string OfArgument<[DynamicallyAccessedMembers(PublicMethods)] T>() => Inspect(typeof(T).Name);
    public static string OfName([DynamicallyAccessedMembers(PublicMethods)] string name) => Inspect(name);

    [DynamicDependency("Hidden()", typeof(Lib.Dependent)), DynamicDependency(PublicMethods, "Lib.Dependent.Inner", "Trimmable")]
    public static string Annotated() =>
        string.Join(" ", OfArgument<ByArgument>(), OfName("ByName"), Inspect("Lib.Dependent"), Inspect("Lib.Dependent+Inner"));
}

class ByArgument { public static int Open() => 1; static int Hidden() => 0; }
class ByName { public static int Open() => 2; static int Hidden() => 0; }

namespace Lib
{
    class Dependent { public static int Open() => 0; static int Hidden() => 3; public class Inner { public static int Open() => 4; } }
    class Embedded { public static int Open() => 5; }
    class Given { public static int First() => 6; public static int Second() => 0; public static int Third => 7; }
    class WildCard { public static int Open() => 8; }
    class Switched { public static int Open() => 0; }
    class Optional { public static int Open() => 0; }
}

// What the IL programs share. A case is a static method from int32 to int64, and CASE prints what it gives for 0, 1 and 5.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }

#define OBJECT "[System.Runtime]System.Object"
#define VALUE "[System.Runtime]System.ValueType"
#define EXCEPTION "[System.Runtime]System.Exception"
#define CASE "call void Harness::Case(string, native int)"
#define MARK "call void Harness::Mark(int32)"
#define MARKS "ldsfld int64 Harness::marks"
#define FAIL "call void Harness::Fail()"
#define COLLECT "call void Harness::Collect()"

.class abstract sealed Harness extends OBJECT
{
  .field public static int64 marks

  // Appends a decimal digit.
  .method public static void Mark(int32 digit) { MARKS ldc.i8 10 mul ldarg.0 conv.i8 add stsfld int64 Harness::marks ret }

  .method public static void Fail() noinlining { newobj instance void [System.Runtime]System.InvalidOperationException::.ctor() throw }

  .method public static void Collect() noinlining
  {
    ldc.i4.2 ldc.i4.1 ldc.i4.1 ldc.i4.1 call void [System.Runtime]System.GC::Collect(int32, valuetype [System.Runtime]System.GCCollectionMode, bool, bool)
    ldc.i4 500 newarr int64 pop ret
  }

  .method public static void Case(string name, native int code)
  {
    ldarg.0 call void [System.Console]System.Console::Write(string)
    ldarg.1 ldc.i4.0 call void Harness::Try(native int, int32)
    ldarg.1 ldc.i4.1 call void Harness::Try(native int, int32)
    ldarg.1 ldc.i4.5 call void Harness::Try(native int, int32)
    call void [System.Console]System.Console::WriteLine() ret
  }

  .method static void Try(native int code, int32 argument) noinlining
  {
    .locals init (object outcome)
    ldc.i8 0 stsfld int64 Harness::marks
    .try { ldarg.1 ldarg.0 calli int64(int32) box int64 stloc.0 leave Done }
    catch EXCEPTION { callvirt instance class [System.Runtime]System.Type OBJECT::GetType() callvirt instance string [System.Runtime]System.Reflection.MemberInfo::get_Name() stloc.0 leave Done }
    Done: ldstr " " ldloc.0 call string [System.Runtime]System.String::Concat(object, object) call void [System.Console]System.Console::Write(string) ret
  }
}

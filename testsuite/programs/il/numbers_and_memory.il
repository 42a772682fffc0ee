// Arithmetic and uses of memory that C# never emits.
#include "harness.inc"
.assembly numbers_and_memory { }

.class sealed Holder extends VALUE { .field public object item .field public int32 number }
.class sealed sequential Packed extends VALUE { .pack 1 .field public int8 a .field public int64 b .field public float64 c .field public int16 d }
.class sealed explicit Bytes extends VALUE { .pack 1 .size 64 }

.class abstract sealed Program extends OBJECT
{
  .field static valuetype Bytes shared
  .field static int32 changeable at Initial
  .data Initial = int32(40)

  .method static native int Big() noinlining { ldc.i8 0x100000000 conv.i ret }

  // An int32 that meets a native int is sign-extended (ECMA-335 III.1.5).
  .method static int64 MixedAddAndMultiply(int32 x) { ldarg.0 neg call native int Program::Big() add ldarg.0 not mul ldc.i4.m1 sub conv.i8 ret }
  .method static int64 MixedBits(int32 x) { call native int Program::Big() ldarg.0 neg and ldarg.0 not xor ldc.i4.2 or conv.i8 ret }
  .method static int64 MixedDivision(int32 x) { call native int Program::Big() ldarg.0 neg div ldc.i4 -1000 call native int Program::Big() rem add conv.i8 ret }
  .method static int64 MixedComparisons(int32 x)
  {
    ldc.i4.1 MARK ldarg.0 neg call native int Program::Big() clt MARK  ldarg.0 neg ldc.i8 -1 conv.i ceq MARK  call native int Program::Big() ldarg.0 cgt.un MARK
    ldarg.0 neg ldc.i4.0 conv.i bge Done ldc.i4.7 MARK  Done: MARKS ret
  }
  .method static int64 MixedOverflowChecks(int32 x) { ldc.i8 0x4000000000000000 conv.i ldarg.0 neg mul.ovf ldc.i4.m1 add.ovf conv.i8 ret }
  .method static int64 NativeShiftCount(int32 x) { ldc.i4 -64 ldarg.0 conv.i shr conv.i8 call native int Program::Big() ldarg.0 conv.i shl conv.i8 add ret }

  .method static int64 NativeIndexAndLength(int32 x)
  {
    ldc.i4.3 conv.i newarr int16 dup ldc.i4.1 conv.i ldc.i4 0x18000 stelem.i2
    ldarg.0 conv.i ldarg.0 ldc.i4.5 bne.un Read pop call native int Program::Big()  Read: ldelem.u2 conv.i8 ret
  }

  .method static int32 TakesSmall(uint8 a, int16 b, bool c) noinlining { ldarg.0 ldarg.1 add ldarg.2 add ret }
  .method static int64 StoresAndCallsNarrow(int32 x)
  {
    .locals init (int8 a, uint16 b, int32 c, float32 d)
    ldarg.0 ldc.i4 0x1FF add stloc.0  ldarg.0 not stloc.1  call native int Program::Big() ldarg.0 add stloc.2  ldc.r8 16777217 stloc.3
    ldloc.0 ldloc.1 add ldloc.2 add ldloc.3 conv.i4 add
    ldarg.0 ldc.i4 0x300 add ldc.i4 0x1FFFF ldc.i4 0x102 call int32 Program::TakesSmall(uint8, int16, bool) add conv.i8 ret
  }

  .method static int64 TrueIsAnyByte(int32 x)
  {
    .locals init (bool a, bool b)
    ldarg.0 ldc.i4.2 mul stloc.0 ldc.i4.1 stloc.1  ldloc.0 ldloc.1 and MARK ldloc.0 ldloc.1 ceq MARK ldloc.0 ldc.i4.0 cgt.un MARK  ldloc.0 conv.i8 MARKS ldc.i8 100 mul add ret
  }

  .method static int64 FloatsOfBothSizes(int32 x) { ldarg.0 conv.r4 ldc.r8 0.1 add ldc.r4 1e9 mul conv.i8 ldarg.0 neg conv.r.un ldc.r4 0.5 mul conv.i8 add ret }
  .method static int64 ChecksFinite(int32 x) { ldarg.0 ldc.i4.1 sub conv.r8 ldarg.0 conv.r8 ldarg.0 ldc.i4.1 sub conv.r4 mul div ckfinite ldc.r8 100 mul conv.i8 ret }
  .method static int64 UnsignedOverflowChecks(int32 x)
  {
    ldc.i4.1 ldarg.0 sub conv.ovf.i8.un ldarg.0 conv.r8 ldc.r8 -0.5 add conv.ovf.u1.un conv.i8 add ldarg.0 ldc.i4.1 sub conv.ovf.i4.un conv.i8 add ret
  }

  .method static int64 UnalignedVolatile(int32 x)
  {
    .locals init (native int p)
    ldsflda valuetype Bytes Program::shared conv.u ldc.i4.s 15 add ldc.i4 -16 and ldc.i4.s 11 add ldarg.0 ldc.i4.4 and add stloc.0
    ldloc.0 ldc.i8 0x0102030405068788 unaligned. 1 volatile. stind.i8
    ldloc.0 volatile. unaligned. 1 ldind.i2 conv.i8  ldloc.0 ldc.i4.2 add unaligned. 1 volatile. ldind.u4 conv.u8 add
    ldloc.0 ldc.r8 2.5 unaligned. 1 volatile. stind.r8 ldloc.0 unaligned. 1 volatile. ldind.r8 ldc.r8 2 mul conv.i8 add
    ldloc.0 ldarg.0 conv.i8 unaligned. 1 volatile. stobj int64 ldloc.0 unaligned. 1 volatile. ldobj int64 add ret
  }

  .method static int64 UnalignedVolatileFields(int32 x)
  {
    .locals init (valuetype Packed& p, valuetype Packed copy)
    ldc.i4.3 newarr Packed ldc.i4.1 ldelema Packed stloc.0
    ldloc.0 ldarg.0 conv.i8 unaligned. 1 volatile. stfld int64 Packed::b  ldloc.0 ldc.i4 -300 unaligned. 1 volatile. stfld int16 Packed::d
    ldloc.0 unaligned. 1 volatile. ldobj Packed stloc.1
    ldloc.0 unaligned. 1 volatile. ldfld int64 Packed::b ldloc.1 ldfld int16 Packed::d conv.i8 add sizeof Packed conv.i8 add ret
  }

  .method static int64 Blocks(int32 x)
  {
    .locals init (native int p, int64 a)
    ldc.i4 200 localloc stloc.0
    ldloc.0 ldc.i4.1 add ldarg.0 ldc.i4 0x110 add ldarg.0 ldc.i4.s 30 mul unaligned. 1 initblk
    ldloc.0 ldc.i4.3 add ldc.i4 0x7F ldc.i4.3 volatile. initblk
    ldloca 1 ldloc.0 ldc.i4.7 unaligned. 1 volatile. cpblk
    ldloc.0 ldc.i4 190 add ldloca 1 ldarg.0 cpblk
    ldloc.1 ldloc.0 ldc.i4 190 add ldind.i8 add ldloc.0 ldc.i4 150 add ldind.u1 conv.i8 add ret
  }

  .method static int64 BlockAtNull(int32 x) { ldc.i4.0 conv.u ldc.i4.0 ldarg.0 initblk ldc.i8 1 ret }

  .method static int64 CopiesObjects(int32 x)
  {
    .locals init (valuetype Holder h, valuetype Holder[] old, object o)
    ldc.i4.2 newarr Holder stloc.1 COLLECT COLLECT
    ldloca 0 ldarg.0 box int32 stfld object Holder::item  ldloc.1 ldc.i4.1 ldelema Holder ldloca 0 cpobj Holder  ldloca 0 initobj Holder
    ldc.i4.0 call void [System.Runtime]System.GC::Collect(int32)
    ldloca 2 ldloc.1 ldc.i4.1 readonly. ldelema Holder ldflda object Holder::item cpobj object  ldloca 2 ldobj object unbox.any int32 conv.i8 ret
  }

  .method static int64 WritesIntoBox(int32 x) { ldarg.0 box int32 dup unbox int32 dup ldind.i4 ldc.i4.s 10 add stind.i4 unbox.any int32 conv.i8 ret }

  .method static void Add(typedref r, int32 x) noinlining { COLLECT ldarg.0 refanyval int32 dup ldind.i4 ldarg.1 add stind.i4 ret }
  .method static int64 TypedReferences(int32 x)
  {
    .locals init (typedref r, int64 other)
    ldc.i4.4 newarr int32 ldc.i4.3 ldelema int32 mkrefany int32 ldarg.0 ldc.i4.1 bne.un Keep pop ldloca 1 mkrefany int64
    Keep: dup stloc.0 ldc.i4.s 30 call void Program::Add(typedref, int32)
    ldloc.0 refanytype call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(valuetype [System.Runtime]System.RuntimeTypeHandle)
    ldtoken int32 call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(valuetype [System.Runtime]System.RuntimeTypeHandle)
    ceq ldloc.0 refanyval int32 ldind.i4 add conv.i8 ret
  }

  .method static int64 ManagedPointerArithmetic(int32 x)
  {
    .locals init (int32& first, int32& moved)
    ldc.i4.8 newarr int32 ldc.i4.0 ldelema int32 stloc.0
    ldarg.0 ldc.i4.4 mul ldloc.0 add ldc.i4.8 add.ovf.un ldc.i4.4 sub stloc.1 ldloc.1 ldc.i4.s 9 stind.i4 COLLECT
    ldloc.1 ldloc.0 sub conv.i8 ldloc.1 ldloc.0 cgt.un conv.i8 add ldloc.0 ldc.i4.8 add ldind.i4 ldc.i4 100 mul conv.i8 add ret
  }

  .method static int64 PointerMeetsManagedPointer(int32 x)
  {
    ldarg.0 brtrue Heap ldsflda int32 Program::changeable conv.u br Join  Heap: ldarg.0 box int32 unbox int32
    Join: COLLECT ldind.i4 conv.i8 ret
  }

  .method static int64 ChangesDataInImage(int32 x) { ldsfld int32 Program::changeable ldarg.0 add stsfld int32 Program::changeable ldsfld int32 Program::changeable conv.i8 ret }

  .method static int64 ArrayWithExplicitBounds(int32 x)
  {
    ldc.i4.0 ldc.i4.2 ldc.i4.0 ldc.i4.3 newobj instance void int32[,]::.ctor(int32, int32, int32, int32)
    dup ldc.i4.1 ldc.i4.2 ldc.i4.s 12 call instance void int32[,]::Set(int32, int32, int32) ldarg.0 ldc.i4.2 call instance int32 int32[,]::Get(int32, int32) conv.i8 ret
  }

  .method static int64 JaggedArrayAtOnce(int32 x)
  {
    ldc.i4.2 ldarg.0 newobj instance void int32[][]::.ctor(int32, int32) ldc.i4.1 ldelem.ref ldlen conv.i8 ret
  }

  .method static int64 NullableByInstruction(int32 x)
  {
    ldarg.0 brtrue Some ldnull br Join  Some: ldarg.0 box int32
    Join: isinst valuetype [System.Runtime]System.Nullable`1<int32> unbox valuetype [System.Runtime]System.Nullable`1<int32>
    call instance !0 valuetype [System.Runtime]System.Nullable`1<int32>::GetValueOrDefault() conv.i8 ret
  }

  .method static void Main()
  {
    .entrypoint
    ldstr "MixedAddAndMultiply" ldftn int64 Program::MixedAddAndMultiply(int32) CASE
    ldstr "MixedBits" ldftn int64 Program::MixedBits(int32) CASE
    ldstr "MixedDivision" ldftn int64 Program::MixedDivision(int32) CASE
    ldstr "MixedComparisons" ldftn int64 Program::MixedComparisons(int32) CASE
    ldstr "MixedOverflowChecks" ldftn int64 Program::MixedOverflowChecks(int32) CASE
    ldstr "NativeShiftCount" ldftn int64 Program::NativeShiftCount(int32) CASE
    ldstr "NativeIndexAndLength" ldftn int64 Program::NativeIndexAndLength(int32) CASE
    ldstr "StoresAndCallsNarrow" ldftn int64 Program::StoresAndCallsNarrow(int32) CASE
    ldstr "TrueIsAnyByte" ldftn int64 Program::TrueIsAnyByte(int32) CASE
    ldstr "FloatsOfBothSizes" ldftn int64 Program::FloatsOfBothSizes(int32) CASE
    ldstr "ChecksFinite" ldftn int64 Program::ChecksFinite(int32) CASE
    ldstr "UnsignedOverflowChecks" ldftn int64 Program::UnsignedOverflowChecks(int32) CASE
    ldstr "UnalignedVolatile" ldftn int64 Program::UnalignedVolatile(int32) CASE
    ldstr "UnalignedVolatileFields" ldftn int64 Program::UnalignedVolatileFields(int32) CASE
    ldstr "Blocks" ldftn int64 Program::Blocks(int32) CASE
    ldstr "BlockAtNull" ldftn int64 Program::BlockAtNull(int32) CASE
    ldstr "CopiesObjects" ldftn int64 Program::CopiesObjects(int32) CASE
    ldstr "WritesIntoBox" ldftn int64 Program::WritesIntoBox(int32) CASE
    ldstr "TypedReferences" ldftn int64 Program::TypedReferences(int32) CASE
    ldstr "ManagedPointerArithmetic" ldftn int64 Program::ManagedPointerArithmetic(int32) CASE
    ldstr "PointerMeetsManagedPointer" ldftn int64 Program::PointerMeetsManagedPointer(int32) CASE
    ldstr "ChangesDataInImage" ldftn int64 Program::ChangesDataInImage(int32) CASE
    ldstr "ArrayWithExplicitBounds" ldftn int64 Program::ArrayWithExplicitBounds(int32) CASE
    ldstr "JaggedArrayAtOnce" ldftn int64 Program::JaggedArrayAtOnce(int32) CASE
    ldstr "NullableByInstruction" ldftn int64 Program::NullableByInstruction(int32) CASE
    ret
  }
}

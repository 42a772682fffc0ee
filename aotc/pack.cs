// The parts of the runtime pack that the type builder uses, and that no reference assembly shows.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Aotc;

// CoreLib's Internal.Runtime.MethodTable. After the vtable and the interfaces come optional fields: distances in a
// MethodTable of the image, and addresses in one that is made at run time.
unsafe struct MethodTable
{
    public const uint IsFunctionPointer = 0x1_0000, IsParameterized = 0x2_0000, IsDynamic = 0x8_0000;
    public const uint HasFinalizer = 0x10_0000, HasReferences = 0x100_0000, IsInstantiation = 0x200_0000;
    public const uint HasComponentSize = 0x8000_0000, IsUnmanaged = 0x8000_0000; // the second is in BaseSize
    public const int SortShift = 26, SmallestObject = 24;

    public enum Sorts : uint { Struct = 0x10, Nullable = 0x12, Class = 0x14, Array = 0x17, Vector, ByRef, Pointer, FunctionPointer }

    public uint Flags;
    public uint BaseSize;
    public MethodTable* Related; // the base, the element or the result
    public ushort SlotCount;
    public ushort InterfaceCount;
    public uint Hash;

    public Sorts Sort => (Sorts)(Flags >> SortShift & 0x1F);
    public bool IsValue => Sort < Sorts.Class;
    public bool IsReference => Sort is >= Sorts.Class and <= Sorts.Vector;
    public bool IsGeneric => (Flags & IsInstantiation) != 0;
    public int Rank => ((int)BaseSize - SmallestObject) / 8; // 0 for a vector
    public int ValueSize => IsValue ? (int)(BaseSize - 16 - (Flags >> 5 & 7)) : sizeof(nint);

    public nint* Slots => (nint*)((MethodTable*)Unsafe.AsPointer(ref this) + 1);
    public nint* Interfaces => Slots + SlotCount;
    public nint* OptionalFields => Interfaces + InterfaceCount;

    // The type manager and the writable word come first.
    int DefinitionField => (Flags & HasFinalizer) != 0 ? 3 : 2;
    public MethodTable* Definition => (MethodTable*)Follow(OptionalFields, DefinitionField);

    public nint[] Arguments()
    {
        var arguments = new nint[(ushort)Definition->BaseSize];
        nint composition = Follow(OptionalFields, DefinitionField + 1);
        for (int i = 0; i < arguments.Length; i++) arguments[i] = arguments.Length == 1 ? composition : Follow((void*)composition, i);
        return arguments;
    }

    nint Follow(void* fields, int index) => (Flags & IsDynamic) != 0 ? ((nint*)fields)[index] : (nint)((Distance*)fields)[index].Target;

    public static MethodTable* Of(object instance) => (MethodTable*)Pack.GetMethodTable(null, instance);
    public static MethodTable* Of(RuntimeTypeHandle handle) => (MethodTable*)handle.Value;
    public RuntimeTypeHandle Handle => RuntimeTypeHandle.FromIntPtr((nint)Unsafe.AsPointer(ref this));
}

// An address, as its distance from this field. 0 is null.
unsafe struct Distance
{
    int _bytes;

    public void* Target => _bytes == 0 ? null : (byte*)Unsafe.AsPointer(ref this) + _bytes;
}

static unsafe class Pack
{
    const string CoreLib = ", System.Private.CoreLib";
    const string Augments = "Internal.Runtime.Augments.RuntimeAugments" + CoreLib;
    const string Imports = "System.Runtime.RuntimeImports" + CoreLib;
    const string Table = "Internal.Runtime.MethodTable*" + CoreLib;
    const string InvokeInfo = "Internal.Reflection.Execution.MethodInvokeInfo, System.Private.Reflection.Execution";
    const UnsafeAccessorKind Static = UnsafeAccessorKind.StaticMethod;

    [UnsafeAccessor(Static)]
    static extern ref byte GetRawData([UnsafeAccessorType("System.Runtime.CompilerServices.RuntimeHelpers" + CoreLib)] object? _, object instance);
    public static ref byte FieldsOf(object instance) => ref GetRawData(null, instance);

    [UnsafeAccessor(Static)] [return: UnsafeAccessorType(Table)]
    public static extern void* GetMethodTable([UnsafeAccessorType("System.Runtime.CompilerServices.RuntimeHelpers" + CoreLib)] object? _, object instance);

    [UnsafeAccessor(Static)]
    public static extern object RhNewObject([UnsafeAccessorType(Imports)] object? _, [UnsafeAccessorType(Table)] void* type);

    [UnsafeAccessor(Static)]
    public static extern Array RhNewArray([UnsafeAccessorType(Imports)] object? _, [UnsafeAccessorType(Table)] void* type, int length);

    [UnsafeAccessor(Static)]
    public static extern nint GetInteropCommonStubAddress([UnsafeAccessorType(Imports)] object? _);

    [UnsafeAccessor(Static)]
    public static extern bool IsAssignableFrom([UnsafeAccessorType(Augments)] object? _, RuntimeTypeHandle to, RuntimeTypeHandle from);

    [UnsafeAccessor(Static)]
    public static extern void EnsureClassConstructorRun([UnsafeAccessorType(Augments)] object? _, nint flag);

    [UnsafeAccessor(Static)]
    public static extern object CreateThunksHeap([UnsafeAccessorType(Augments)] object? _, nint commonStub);

    [UnsafeAccessor(Static)]
    public static extern nint AllocateThunk([UnsafeAccessorType(Augments)] object? _, object heap);

    [UnsafeAccessor(Static)]
    public static extern void SetThunkData([UnsafeAccessorType(Augments)] object? _, object heap, nint thunk, nint context, nint target);

    [UnsafeAccessor(Static)]
    public static extern bool TryGetThunkData([UnsafeAccessorType(Augments)] object? _, object heap, nint thunk, out nint context, out nint target);

    [UnsafeAccessor(Static)]
    public static extern nint GetDelegateLdFtnResult([UnsafeAccessorType(Augments)] object? _, Delegate subject, out RuntimeTypeHandle receiver, out bool isResolver);

    [UnsafeAccessor(UnsafeAccessorKind.Constructor)] [return: UnsafeAccessorType(InvokeInfo)]
    public static extern object NewInvokeInfo(MethodBase method, nint thunk);

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "set_LdFtnResult")]
    public static extern void SetCode([UnsafeAccessorType(InvokeInfo)] object invokeInfo, nint code);
}

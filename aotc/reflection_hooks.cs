// Where the pack's reflection turns to the builder. Each method takes the arguments of the pack's method that
// frontend/il/supplied/shared_code.cpp pairs it with.
using System;
using System.Reflection;

namespace Aotc;

static unsafe class ReflectionHooks
{
    const int TokenOffset = (1 << 25) - 1;

    // The pack's QMethodDefinition and FieldAccessMetadata.
    readonly struct MethodDefinition
    {
        public readonly object? Reader;
        public readonly int Token;
    }

    struct FieldAccess
    {
        public nint Module, Cookie;
        public int Flags, Offset;
    }

    static nint[] TablesOf(RuntimeTypeHandle[]? handles)
    {
        var tables = new nint[handles?.Length ?? 0];
        for (int i = 0; i < tables.Length; i++) tables[i] = handles![i].Value;
        return tables;
    }

    // Types

    static bool Give(MethodTable* type, out RuntimeTypeHandle handle)
    {
        handle = RuntimeTypeHandle.FromIntPtr((nint)type);
        return type != null;
    }

    static bool MakeInstantiation(RuntimeTypeHandle definition, RuntimeTypeHandle[] arguments, out RuntimeTypeHandle made)
    {
        lock (Builder.Lock) return Give(Builder.Fill(Builder.Instantiate(MethodTable.Of(definition), TablesOf(arguments))), out made);
    }

    static bool MakeArray(RuntimeTypeHandle element, bool isMultidimensional, int rank, out RuntimeTypeHandle made)
    {
        MethodTable* item = MethodTable.Of(element);
        // Its elements must be fit for boxing.
        bool isPossible = item->IsValue ? item->SlotCount != 0 : item->Sort != MethodTable.Sorts.ByRef;
        MethodTable* array;
        lock (Builder.Lock) array = isPossible ? Builder.Fill(Builder.ArrayOf(item, isMultidimensional ? rank : 0)) : null;
        return Give(array != null && array->SlotCount != 0 ? array : null, out made);
    }

    static bool MakePointer(RuntimeTypeHandle element, out RuntimeTypeHandle made)
    {
        lock (Builder.Lock) return Give(Builder.PointerTo(MethodTable.Of(element), isByRef: false), out made);
    }

    static bool MakeByRef(RuntimeTypeHandle element, out RuntimeTypeHandle made)
    {
        lock (Builder.Lock) return Give(Builder.PointerTo(MethodTable.Of(element), isByRef: true), out made);
    }

    static bool MakeFunctionPointer(RuntimeTypeHandle result, RuntimeTypeHandle[] parameters, bool isUnmanaged, out RuntimeTypeHandle made)
    {
        lock (Builder.Lock) return Give(Builder.FunctionPointer(MethodTable.Of(result), TablesOf(parameters), isUnmanaged), out made);
    }

    // Reflection can make objects of any type that has a RuntimeType. The pack goes on to make that.
    static object? FillVtable(MethodTable* type)
    {
        if (Builder.IsUnfilled(type))
            lock (Builder.Lock) Builder.Fill(type);
        return null;
    }

    // Members

    static Recipe* FindMember(Recipe* members, int token, nint[] ownerAndArguments, out nint[] leaves)
    {
        for (int i = 0; i < members->Count; i++)
        {
            Recipe* handle = (*(*members)[i])[0];
            if (((handle->Number ^ token) & TokenOffset) != 0 || handle->Count != ownerAndArguments.Length ||
                Builder.Match(handle, ownerAndArguments) is not { } found) continue;
            leaves = found;
            return (*members)[i];
        }
        leaves = [];
        return null;
    }

    static object? FindMethod(RuntimeTypeHandle owner, MethodDefinition definition, RuntimeTypeHandle[]? arguments, MethodBase method)
    {
        Recipe* entry = FindMember(TemplateTable.Address()->Methods, definition.Token, [owner.Value, .. TablesOf(arguments)], out nint[] leaves);
        if (entry == null) return null;
        nint code;
        lock (Builder.Lock) code = Builder.Evaluate((*entry)[1], leaves);
        object invokeInfo = Pack.NewInvokeInfo(method, entry->Target);
        Pack.SetCode(invokeInfo, code);
        return invokeInfo;
    }

    static MethodBase? FindDelegateTarget(Delegate subject)
    {
        nint code = Pack.GetDelegateLdFtnResult(null, subject, out _, out bool isResolver), handle = 0;
        Recipe* methods = TemplateTable.Address()->Methods;
        lock (Builder.Lock)
        {
            Context* context = Builder.ContextOfThunk(isResolver ? 0 : code, out nint entry);
            for (int i = 0; context != null && i < methods->Count; i++)
                if ((*methods)[i] is var method && (*method)[1]->Target == entry) handle = Builder.Evaluate((*method)[0], context->CopyLeaves());
        }
        return handle == 0 ? null : MethodBase.GetMethodFromHandle(RuntimeMethodHandle.FromIntPtr(handle), RuntimeTypeHandle.FromIntPtr(*(nint*)handle));
    }

    static bool FindField(RuntimeTypeHandle owner, int token, out FieldAccess access)
    {
        const int Area = 3, GcArea = 2;
        access = default;
        Recipe* entry = FindMember(TemplateTable.Address()->Fields, token, [owner.Value], out _);
        if (entry == null) return false;
        access.Flags = (byte)entry->Number;
        access.Offset = (entry->Number >> 8) + ((access.Flags & Area) == GcArea ? StaticsOf(owner)->GcOffset : 0);
        return true;
    }

    // Statics. The pack's own maps serve the types for which these give 0.

    static Statics* StaticsOf(RuntimeTypeHandle type)
    {
        if (!MethodTable.Of(type)->IsGeneric) return null;
        lock (Builder.Lock) return Builder.StaticsOf(MethodTable.Of(type));
    }

    static nint FindPlainStatics(RuntimeTypeHandle type) => StaticsOf(type) is var statics && statics != null ? (nint)statics->Plain : 0;

    static nint FindGcStatics(RuntimeTypeHandle type) => StaticsOf(type) is var statics && statics != null ? statics->GcCell : 0;

    static nint FindStaticConstructor(RuntimeTypeHandle type) =>
        FindPlainStatics(type) is not 0 and var plain && Builder.TemplateOf(MethodTable.Of(type), out _)->StaticConstructor != null ? plain - sizeof(nint) : 0;
}

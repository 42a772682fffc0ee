// What shared code calls where exact code would name a type or a method. opt/import/share.cpp puts in the calls.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Aotc;

static unsafe class SharedCode
{
    // The value of one of a method's recipes, which it numbers from 0.
    static nint LookUp(Context* context, int index, Recipe* recipe) =>
        index < Volatile.Read(ref context->Count) && Volatile.Read(ref context->Values[index]) is not 0 and var value ? value : Evaluate(context, index, recipe);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint Evaluate(Context* context, int index, Recipe* recipe)
    {
        lock (Builder.Lock)
        {
            nint value = Builder.Evaluate(recipe, context->CopyLeaves());
            if (index >= context->Count)
            {
                // Other threads may still read the old values.
                int count = 2 * index + 2;
                var values = (nint*)NativeMemory.AllocZeroed((nuint)(count * sizeof(nint)));
                for (int i = 0; i < context->Count; i++) values[i] = context->Values[i];
                Volatile.Write(ref *(nint*)&context->Values, (nint)values);
                Volatile.Write(ref context->Count, count);
            }
            Volatile.Write(ref context->Values[index], value);
            return value;
        }
    }

    static object New(MethodTable* type) => Pack.RhNewObject(null, type);

    static object NewArray(MethodTable* type, nint length) => Pack.RhNewArray(null, type, checked((int)length));

    // Virtual calls

    static nint TargetOfObject(Slot* slot, object receiver) => TargetOfType(slot, MethodTable.Of(receiver));

    static nint TargetOfType(Slot* slot, MethodTable* type)
    {
        ref long seen = ref slot->Seen[type->Hash % Slot.Buckets];
        for (var target = (Slot.Target*)Volatile.Read(ref seen); target != null; target = target->Next)
            if (target->Type == type) return target->Code;
        return AddTarget(slot, type, ref seen);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint AddTarget(Slot* slot, MethodTable* type, ref long seen)
    {
        lock (Builder.Lock)
        {
            nint code = Builder.Dispatch(slot, type);
            if (code == 0) throw new EntryPointNotFoundException("A method that generic code calls was not compiled into this program.");
            var target = (Slot.Target*)NativeMemory.Alloc((nuint)sizeof(Slot.Target));
            *target = new() { Type = type, Code = code, Next = (Slot.Target*)seen };
            Volatile.Write(ref seen, (long)target);
            return code;
        }
    }

    // The finalizer of each type whose vtable comes from a template.
    static void RunFinalizer(object instance)
    {
        nint code;
        lock (Builder.Lock) code = Builder.Evaluate(Builder.TemplateOf(MethodTable.Of(instance), out nint[] leaves)->Finalizer, leaves);
        ((delegate*<object, void>)code)(instance);
    }

    // Statics

    static void Initialize(Statics* statics)
    {
        nint* flag = (nint*)statics->Plain - 1;
        if (Volatile.Read(ref *flag) != 0) Pack.EnsureClassConstructorRun(null, (nint)flag);
    }

    static byte* PlainStatics(Statics* statics) => statics->Plain;

    static ref byte GcStatics(Statics* statics) => ref Unsafe.Add(ref Pack.FieldsOf(*(object*)statics->GcCell), statics->GcOffset - Builder.FirstField);

    static ref byte ThreadStatics(Statics* statics)
    {
        ref object?[]? areas = ref ThreadAreas.OfMadeTypes;
        int index = statics->ThreadOffsetOrIndex;
        if (statics->ThreadLayout == null) return ref Unsafe.Add(ref Unsafe.As<object?[]?, byte>(ref areas), index);
        if (areas == null || index >= areas.Length) Array.Resize(ref areas, 2 * index + 2);
        return ref Pack.FieldsOf(areas[index] ??= Pack.RhNewObject(null, statics->ThreadLayout));
    }
}

// Its one field marks a known place in each thread's block of statics.
static class ThreadAreas
{
    [ThreadStatic] public static object?[]? OfMadeTypes;
}

// The default comparers of shared code. Exact code has a class for each kind of type, chosen at build time.
sealed class SharedEqualityComparer<T> : EqualityComparer<T>
{
    static readonly SharedEqualityComparer<T> s_instance = new();
    readonly bool _isEquatable = Pack.IsAssignableFrom(null, typeof(IEquatable<T>).TypeHandle, typeof(T).TypeHandle);

    static EqualityComparer<T> Instance() => s_instance;

    public override bool Equals(T? x, T? y) =>
        x is null || y is null ? x is null && y is null : _isEquatable ? ((IEquatable<T>)x).Equals(y) : x.Equals(y);

    public override int GetHashCode(T item) => item?.GetHashCode() ?? 0;
}

sealed class SharedComparer<T> : Comparer<T>
{
    static readonly SharedComparer<T> s_instance = new();
    readonly bool _isComparable = Pack.IsAssignableFrom(null, typeof(IComparable<T>).TypeHandle, typeof(T).TypeHandle);

    static Comparer<T> Instance() => s_instance;

    public override int Compare(T? x, T? y)
    {
        if (x is null || y is null) return (x is null ? 0 : 1) - (y is null ? 0 : 1);
        return _isComparable ? ((IComparable<T>)x).CompareTo(y) : System.Collections.Comparer.Default.Compare(x, y);
    }
}

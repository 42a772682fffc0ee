// The part of the builder that evaluates recipes: to types, and to the contexts, code and statics that go with them.
using System;
using System.Runtime.InteropServices;
using Kinds = Aotc.Recipe.Kinds;

namespace Aotc;

// What one shared method is given in place of one instantiation.
unsafe struct Context
{
    public nint* Values; // of the method's recipes; 0 until one is first needed
    public int Count;
    public int LeafCount;
    public nint* Leaves;

    public nint[] CopyLeaves() => new ReadOnlySpan<nint>(Leaves, LeafCount).ToArray();
}

// A virtual method with all its generic arguments, and the targets that it has had.
unsafe struct Slot
{
    public const int Buckets = 8;

    public struct Target
    {
        public MethodTable* Type;
        public nint Code;
        public Target* Next;
    }

    public fixed long Seen[Buckets]; // lists of Targets, by the type's hash code
    public nint Family;
    public MethodTable* Owner;
    public int LeafCount; // of the generic arguments
    public nint* Leaves;
}

// Where the static areas of one type are.
unsafe struct Statics
{
    public byte* Plain; // the word before it is that of the static constructor
    public nint GcCell; // holds the object with the GC area
    public int GcOffset;
    // The image's types have their thread area at an offset from ThreadAreas. The others have an object there.
    public int ThreadOffsetOrIndex;
    public MethodTable* ThreadLayout;
}

static unsafe partial class Builder
{
    public const int FirstField = 8;

    static object? s_thunks;
    static int s_threadAreas;

    public static nint Evaluate(Recipe* recipe, nint[] leaves)
    {
        if (recipe->Kind == Kinds.Known) return recipe->Target;
        if (recipe->Kind == Kinds.Leaf) return leaves[recipe->Number];
        nint[] parts = EvaluateParts(recipe, leaves);
        var first = (MethodTable*)(parts.Length == 0 ? 0 : parts[0]);
        void* value = recipe->Kind switch
        {
            Kinds.Instantiation => Instantiate((MethodTable*)recipe->Target, parts),
            Kinds.Array => ArrayOf(first, recipe->Number),
            Kinds.Pointer or Kinds.ByRef => PointerTo(first, recipe->Kind == Kinds.ByRef),
            Kinds.Constructible => Fill(first),
            Kinds.Statics => StaticsOf(first),
            _ => (void*)Intern(recipe, parts),
        };
        return value != null ? (nint)value : throw new TypeLoadException("A type that generic code needs was not compiled into this program.");
    }

    static nint[] EvaluateParts(Recipe* recipe, nint[] leaves)
    {
        var parts = new nint[recipe->Count];
        for (int i = 0; i < parts.Length; i++) parts[i] = Evaluate((*recipe)[i], leaves);
        return parts;
    }

    static nint Intern(Recipe* recipe, nint[] parts)
    {
        var key = new Key(recipe->Kind, recipe->Target + recipe->Number, parts);
        if (s_made.TryGetValue(key, out nint known)) return known;
        return s_made[key] = recipe->Kind switch
        {
            Kinds.Context => NewContext(parts),
            Kinds.Code => NewThunk(recipe->Target, NewContext(parts)),
            Kinds.Slot => NewSlot(recipe->Target, parts),
            // The pack's MethodHandleInfo. Its FieldHandleInfo is the start of that.
            _ => (nint)Keep([parts[0], (nint)((uint)recipe->Number | (long)(parts.Length - 1) << 32), .. parts.AsSpan(1)]),
        };
    }

    static nint NewContext(nint[] leaves)
    {
        Context* context = Allocate<Context>();
        *context = new() { LeafCount = leaves.Length, Leaves = Keep(leaves) };
        return (nint)context;
    }

    static nint NewSlot(nint family, nint[] parts)
    {
        Slot* slot = Allocate<Slot>();
        *slot = new() { Family = family, Owner = (MethodTable*)parts[0], LeafCount = parts.Length - 1, Leaves = Keep(parts.AsSpan(1)) };
        return (nint)slot;
    }

    // The runtime's thunks leave their context in a thread-local variable, from which the entry takes it.
    static nint NewThunk(nint entry, nint context)
    {
        s_thunks ??= Pack.CreateThunksHeap(null, Pack.GetInteropCommonStubAddress(null));
        nint thunk = Pack.AllocateThunk(null, s_thunks);
        if (thunk == 0) throw new OutOfMemoryException();
        Pack.SetThunkData(null, s_thunks, thunk, context, entry);
        return thunk;
    }

    // Null if the code is not one of these thunks.
    public static Context* ContextOfThunk(nint code, out nint entry)
    {
        entry = 0;
        return s_thunks != null && Pack.TryGetThunkData(null, s_thunks, code, out nint context, out entry) ? (Context*)context : null;
    }

    // The code that the slot has in a type, or 0.
    public static nint Dispatch(Slot* slot, MethodTable* type)
    {
        Template* template = FindTemplate(Kinds.Known, (nint)type, [], out nint[] leaves);
        if (template == null) template = TemplateOf(type, out leaves);
        if (template == null) return 0;

        Recipe* chosen = null;
        for (int i = 0; i < template->Answers->Count; i++)
        {
            Recipe* answer = (*template->Answers)[i];
            if (answer->Target != slot->Family) continue;
            var owner = (MethodTable*)Evaluate((*answer)[0], leaves);
            // An array's invariant interfaces convert as the array does.
            if (owner == slot->Owner || (chosen == null && (type->Sort == MethodTable.Sorts.Vector || Pack.IsAssignableFrom(null, slot->Owner->Handle, owner->Handle))))
                chosen = answer;
        }
        return chosen == null ? 0 : Evaluate((*chosen)[1], [.. leaves, .. new ReadOnlySpan<nint>(slot->Leaves, slot->LeafCount)]);
    }

    // Null if shared code uses none of its shape's.
    public static Statics* StaticsOf(MethodTable* type)
    {
        var key = new Key(Kinds.Statics, (nint)type, []);
        if (s_made.TryGetValue(key, out nint known)) return (Statics*)known;
        Template* template = TemplateOf(type, out nint[] leaves);
        if (template == null || template->PlainStaticsSize < 0) return null;
        Statics* statics = Allocate<Statics>();
        *statics = FindStatics(type) ?? NewStatics(template, leaves);
        s_made[key] = (nint)statics;
        return statics;
    }

    static Statics? FindStatics(MethodTable* type)
    {
        for (int i = 0; i < Table->Statics->Count; i++)
            if ((*Table->Statics)[i] is var entry && (*entry)[0]->Target == (nint)type)
                return new() { Plain = (byte*)entry->Target, GcCell = (nint)Table->GcStaticsCell.Target, GcOffset = entry->Number, ThreadOffsetOrIndex = (*entry)[1]->Number };
        return null;
    }

    static Statics NewStatics(Template* template, nint[] leaves)
    {
        const int Alignment = 64; // of the widest vector
        var statics = new Statics { GcOffset = FirstField, ThreadLayout = (MethodTable*)template->ThreadStaticsLayout.Target };
        statics.Plain = (byte*)((nint)Allocate<nint>(template->PlainStaticsSize + 2 * Alignment) + 2 * Alignment & -Alignment);
        if (template->StaticConstructor != null) ((nint*)statics.Plain)[-1] = Evaluate(template->StaticConstructor, leaves);
        // A handle is the address of a word that the collector keeps up to date.
        if (template->GcStaticsLayout.Target != null) statics.GcCell = (nint)GCHandle.Alloc(Pack.RhNewObject(null, template->GcStaticsLayout.Target));
        if (statics.ThreadLayout != null) statics.ThreadOffsetOrIndex = s_threadAreas++;
        return statics;
    }
}

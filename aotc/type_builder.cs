// Makes MethodTables at run time. A type is found by its parts, among those of the image and those made so far, and
// is otherwise made from the template of its shape. Its vtable is filled only when objects may be made of it; so is
// that of a type which the image has, but which the build did not construct.
//
// Whoever calls this holds Builder.Lock. Nothing that is made is ever freed.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Numerics.BitOperations;
using Sorts = Aotc.MethodTable.Sorts;

namespace Aotc;

static unsafe partial class Builder
{
    // The first slot of a vtable that is not yet filled.
    const nint Unfilled = -1;

    // Everything is made once, and known by a Key.
    readonly struct Key(Recipe.Kinds kind, nint subject, nint[] parts) : IEquatable<Key>
    {
        readonly Recipe.Kinds _kind = kind;
        readonly nint _subject = subject;
        readonly nint[] _parts = parts;

        public bool Equals(Key other) => _kind == other._kind && _subject == other._subject && _parts.AsSpan().SequenceEqual(other._parts);

        public override int GetHashCode()
        {
            long hash = _subject;
            foreach (nint part in _parts) hash = hash * 31 + part;
            return (int)(hash ^ hash >> 29);
        }
    }

    public static readonly Lock Lock = new();
    static readonly Dictionary<Key, nint> s_made = ReadImage();

    static TemplateTable* Table => TemplateTable.Address();

    static Dictionary<Key, nint> ReadImage()
    {
        Recipe* types = Table->Types;
        var made = new Dictionary<Key, nint>(types->Count);
        for (int i = 0; i < types->Count; i++)
        {
            var type = (MethodTable*)(*types)[i];
            made[type->IsGeneric ? new(Recipe.Kinds.Instantiation, (nint)type->Definition, type->Arguments()) : KeyOf(type->Sort, type->Rank, type->Related)] = (nint)type;
        }
        return made;
    }

    static Key KeyOf(Sorts sort, int rank, MethodTable* element) =>
        new(Recipe.Kinds.Array, sort == Sorts.Array ? -rank : (nint)sort, [(nint)element]);

    static T* Allocate<T>(int bytes = 0) where T : unmanaged => (T*)NativeMemory.AllocZeroed((nuint)(sizeof(T) + bytes));

    static nint* Keep(ReadOnlySpan<nint> words)
    {
        nint* kept = Allocate<nint>(words.Length * sizeof(nint));
        words.CopyTo(new Span<nint>(kept, words.Length));
        return kept;
    }

    // Types by their parts. Each is null if there is no template for it.

    public static MethodTable* Instantiate(MethodTable* definition, nint[] arguments)
    {
        var key = new Key(Recipe.Kinds.Instantiation, (nint)definition, arguments);
        if (s_made.TryGetValue(key, out nint known)) return (MethodTable*)known;
        Template* template = FindTemplate(Recipe.Kinds.Instantiation, (nint)definition, arguments, out nint[] leaves);
        if (template == null) return null;
        nint composition = arguments.Length == 1 ? arguments[0] : (nint)Keep(arguments);
        return Make(key, template, leaves, HashOf(definition->Hash, arguments), [(nint)definition, composition]);
    }

    // `rank` is 0 for a vector.
    public static MethodTable* ArrayOf(MethodTable* element, int rank)
    {
        Key key = KeyOf(rank == 0 ? Sorts.Vector : Sorts.Array, rank, element);
        if (s_made.TryGetValue(key, out nint known)) return (MethodTable*)known;
        uint hash = HashOf(NameHash(rank == 0 ? "System.Array`1" : "System.MDArrayRank" + rank + "`1"), [(nint)element]);
        Template* template = FindTemplate(Recipe.Kinds.Array, 0, [(nint)element], out nint[] leaves);
        if (rank == 0 && template != null) return Make(key, template, leaves, hash, []);
        template = PlainArrayTemplate();
        if (template == null || element->ValueSize > ushort.MaxValue || (rank == 0 && !CanDoWithoutGenericInterfaces(element))) return null;

        uint baseSize = (uint)(MethodTable.SmallestObject + 8 * rank);
        long[] gcDesc = ArrayGcDesc(element, baseSize);
        uint flags = MethodTable.IsParameterized | MethodTable.HasComponentSize | (uint)element->ValueSize |
            (uint)(rank == 0 ? Sorts.Vector : Sorts.Array) << MethodTable.SortShift | (gcDesc.Length == 0 ? 0 : MethodTable.HasReferences);
        MethodTable* array = Start(key, new() { Flags = flags, BaseSize = baseSize, Related = element, Hash = hash }, template, gcDesc, []);
        AddInterfaces(array, template, []);
        return array;
    }

    // A vector of structs needs code for each struct, unless nothing can ask it for a generic interface. One of
    // integers or enums converts to those of others.
    static bool CanDoWithoutGenericInterfaces(MethodTable* element) =>
        element->Sort >= Sorts.Pointer || (element->Sort is Sorts.Struct or Sorts.Nullable &&
            Instantiate(MethodTable.Of(typeof(IEnumerable<>).TypeHandle), [(nint)element]) == null);

    public static MethodTable* PointerTo(MethodTable* element, bool isByRef)
    {
        Sorts sort = isByRef ? Sorts.ByRef : Sorts.Pointer;
        Key key = KeyOf(sort, 0, element);
        if (s_made.TryGetValue(key, out nint known)) return (MethodTable*)known;
        return Start(key, new()
        {
            Flags = MethodTable.IsParameterized | (uint)sort << MethodTable.SortShift,
            BaseSize = isByRef ? 1u : 0,
            Related = element,
            Hash = isByRef ? Mix(element->Hash, 7, 0x4C85) : Mix(element->Hash, 5, 0x12D0),
        }, null, [], []);
    }

    // The pack has searched those of the image.
    public static MethodTable* FunctionPointer(MethodTable* result, nint[] parameters, bool isUnmanaged)
    {
        uint size = (uint)parameters.Length | (isUnmanaged ? MethodTable.IsUnmanaged : 0);
        var key = new Key(Recipe.Kinds.Pointer, (nint)size, [(nint)result, .. parameters]);
        if (s_made.TryGetValue(key, out nint known)) return (MethodTable*)known;
        uint flags = MethodTable.IsFunctionPointer | (uint)Sorts.FunctionPointer << MethodTable.SortShift;
        return Start(key, new() { Flags = flags, BaseSize = size, Related = result, Hash = HashOf(result->Hash, parameters) }, null, [], parameters);
    }

    static MethodTable* Make(Key key, Template* template, nint[] leaves, uint hash, ReadOnlySpan<nint> fields)
    {
        var gcDesc = new ReadOnlySpan<long>(template->GcDesc.Target, template->GcDescSize);
        MethodTable* type = Start(key, new() { Flags = template->Flags, BaseSize = template->BaseSize, Hash = hash }, template, gcDesc, fields);
        try
        {
            // These may lead back to the type itself.
            if (template->Related != null) type->Related = (MethodTable*)Evaluate(template->Related, leaves);
            AddInterfaces(type, template, leaves);
            return type;
        }
        catch
        {
            s_made.Remove(key);
            throw;
        }
    }

    static void AddInterfaces(MethodTable* type, Template* template, nint[] leaves) =>
        EvaluateParts(template->Interfaces, leaves).CopyTo(new Span<nint>(type->Interfaces, type->InterfaceCount));

    // `gcDesc` is in the order of memory, and `fields` are the optional ones after the finalizer.
    static MethodTable* Start(Key key, MethodTable header, Template* template, ReadOnlySpan<long> gcDesc, ReadOnlySpan<nint> fields)
    {
        const int MostOtherFields = 5;
        header.Flags |= MethodTable.IsDynamic;
        if (template != null) (header.SlotCount, header.InterfaceCount) = ((ushort)template->SlotCount, (ushort)template->Interfaces->Count);
        int words = gcDesc.Length + header.SlotCount + header.InterfaceCount + fields.Length + MostOtherFields;
        var start = (long*)Allocate<MethodTable>(words * sizeof(nint));
        gcDesc.CopyTo(new Span<long>(start, gcDesc.Length));
        var type = (MethodTable*)(start + gcDesc.Length);
        *type = header;
        if (header.SlotCount != 0) type->Slots[0] = Unfilled;

        nint* field = type->OptionalFields;
        *field++ = (nint)Table->TypeManager.Target;
        *field++ = (nint)Allocate<nint>(); // for its RuntimeType
        if ((header.Flags & MethodTable.HasFinalizer) != 0) *field++ = (nint)Table->Finalizer.Target;
        foreach (nint value in fields) *field++ = value;
        *field = typeof(object).TypeHandle.Value; // the pack's own kind of template, of which it asks only the module
        s_made[key] = (nint)type;
        return type;
    }

    // An object's series of references give an offset and a length each; an array's, a count and the bytes to the next.
    static long[] ArrayGcDesc(MethodTable* element, uint baseSize)
    {
        if (element->IsReference) return [-baseSize, baseSize - 8, 1];
        if (!element->IsValue || (element->Flags & MethodTable.HasReferences) == 0) return [];
        var boxed = (long*)element;
        int count = (int)boxed[-1];
        var words = new long[count + 2];
        words[^1] = -count;
        words[^2] = baseSize - 16 + boxed[-2];
        for (int i = 0; i < count; i++)
        {
            long length = boxed[-3 - 2 * i] + element->BaseSize;
            long next = i + 1 < count ? boxed[-4 - 2 * i] : boxed[-2] + element->ValueSize;
            words[count - 1 - i] = length / sizeof(nint) | (next - boxed[-2 - 2 * i] - length) << 32;
        }
        return words;
    }

    // Hash codes, as in backend/image/type_hash.cpp

    static uint Mix(uint hash, int shift, uint value) => (hash + RotateLeft(hash, shift)) ^ value;

    static uint HashOf(uint hash, nint[] arguments)
    {
        foreach (nint argument in arguments) hash = Mix(hash, 13, ((MethodTable*)argument)->Hash);
        return Mix(hash, 15, 0);
    }

    static uint NameHash(string name)
    {
        Span<uint> halves = [0x6DA3B944, 0];
        for (int i = 0; i < name.Length; i++) halves[i % 2] = Mix(halves[i % 2], 5, name[i]);
        return Mix(halves[0], 8, 0) ^ Mix(halves[1], 8, 0);
    }

    // Templates

    static Template* FindTemplate(Recipe.Kinds kind, nint target, nint[] parts, out nint[] leaves)
    {
        Recipe* templates = Table->Templates;
        for (int i = 0; i < templates->Count; i++)
        {
            var template = (Template*)(*templates)[i];
            Recipe* shape = template->Type;
            if (shape->Kind == kind && shape->Target == target && shape->Number == 0 && Match(shape, parts) is { } found)
            {
                leaves = found;
                return template;
            }
        }
        leaves = [];
        return null;
    }

    static Template* PlainArrayTemplate()
    {
        Recipe* templates = Table->Templates;
        for (int i = 0; i < templates->Count; i++)
            if (((Template*)(*templates)[i])->Type is var shape && shape->Kind == Recipe.Kinds.Array && shape->Number != 0)
                return (Template*)(*templates)[i];
        return null;
    }

    public static Template* TemplateOf(MethodTable* type, out nint[] leaves)
    {
        leaves = [];
        if (type->IsGeneric) return FindTemplate(Recipe.Kinds.Instantiation, (nint)type->Definition, type->Arguments(), out leaves);
        if (type->Sort is not (Sorts.Vector or Sorts.Array)) return null;
        Template* template = type->Sort == Sorts.Vector ? FindTemplate(Recipe.Kinds.Array, 0, [(nint)type->Related], out leaves) : null;
        return template != null ? template : PlainArrayTemplate();
    }

    // The leaves for which the parts of a shape give these types, or null.
    public static nint[]? Match(Recipe* shape, nint[] types)
    {
        var leaves = new List<nint>();
        return MatchParts(shape, types, leaves) ? leaves.ToArray() : null;
    }

    static bool MatchParts(Recipe* shape, nint[] types, List<nint> leaves)
    {
        for (int i = 0; i < types.Length; i++)
        {
            Recipe* part = (*shape)[i];
            var type = (MethodTable*)types[i];
            if (part->Kind == Recipe.Kinds.Leaf) leaves.Add(types[i]);
            bool fits = part->Kind switch
            {
                Recipe.Kinds.Leaf => type->IsReference,
                Recipe.Kinds.Instantiation => type->IsGeneric && (nint)type->Definition == part->Target && MatchParts(part, type->Arguments(), leaves),
                _ => part->Target == types[i],
            };
            if (!fits) return false;
        }
        return true;
    }

    // Vtables

    public static bool IsUnfilled(MethodTable* type) => type->SlotCount != 0 && Volatile.Read(ref type->Slots[0]) == Unfilled;

    public static MethodTable* Fill(MethodTable* type)
    {
        if (type == null || !IsUnfilled(type)) return type;
        // Arrays box their elements, and a Nullable is boxed as its value.
        if (type->Sort is Sorts.Vector or Sorts.Array) Fill(type->Related);
        if (type->Sort == Sorts.Nullable) Fill((MethodTable*)type->Arguments()[0]);

        Recipe* slots = TemplateOf(type, out nint[] leaves)->Slots;
        nint first = 0;
        for (int i = 0; i < slots->Count; i++)
        {
            Recipe* slot = (*slots)[i];
            nint code = Evaluate((*slot)[0], leaves);
            if ((*slot)[0]->Kind == Recipe.Kinds.Slot) code = Dispatch((Slot*)code, type);
            (slot->Number == 0 ? ref first : ref type->Slots[slot->Number]) = code;
        }
        Volatile.Write(ref type->Slots[0], first);
        return type;
    }
}

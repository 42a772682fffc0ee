// What the image says of the types and methods that can be made at run time. backend/image/templates.cpp and
// recipes.cpp write these structs, and docs/shared-code.md explains them.
using System;
using System.Runtime.CompilerServices;

namespace Aotc;

// An expression over the leaves of a context.
unsafe struct Recipe
{
    public enum Kinds : byte
    {
        List,          // Parts
        Known,         // Target
        Leaf,          // Number
        Instantiation, // Target: the definition. Parts: the arguments
        Array,         // Number: the rank, or 0 for a vector. Parts: the element
        Pointer,       // Parts: the element
        ByRef,         // likewise
        Constructible, // Parts: the type
        Statics,       // likewise
        Context,       // Target: stands for the method. Parts: its leaves
        Code,          // Target: the method's entry. Parts: its leaves
        Slot,          // Target: stands for the family. Parts: the owner, and the leaves of the generic arguments
        Handle,        // Number: the member's token. Parts: its owner and its generic arguments
    }

    uint _kindAndCount;
    public int Number;
    Distance _target;

    public Kinds Kind => (Kinds)_kindAndCount;
    public int Count => (int)(_kindAndCount >> 8);
    public nint Target => (nint)_target.Target;
    public Recipe* this[int part] => (Recipe*)((Distance*)Unsafe.AsPointer(ref _target))[part + 1].Target;
}

unsafe struct Template
{
    public uint Flags;
    public uint BaseSize;
    public int SlotCount; // 0 if no objects can be made
    public int GcDescSize;
    public int PlainStaticsSize; // -1 if shared code uses no statics
    public Distance GcDesc, GcStaticsLayout, ThreadStaticsLayout;
    Distance _type, _related, _interfaces, _slots, _answers, _finalizer, _staticConstructor;

    // These are in a context of the type's leaves.
    public Recipe* Type => (Recipe*)_type.Target;
    public Recipe* Related => (Recipe*)_related.Target;
    public Recipe* Interfaces => (Recipe*)_interfaces.Target;
    public Recipe* Slots => (Recipe*)_slots.Target;     // each has its index as Number, and code or a Slot as its part
    public Recipe* Answers => (Recipe*)_answers.Target; // each has its family as Target, and the owner and the code as parts
    public Recipe* Finalizer => (Recipe*)_finalizer.Target;
    public Recipe* StaticConstructor => (Recipe*)_staticConstructor.Target;
}

unsafe struct TemplateTable
{
    const int MostHooks = 16;

    fixed long _hooks[MostHooks];
    public Distance TypeManager, GcStaticsCell, Finalizer;
    Distance _templates, _types, _statics, _methods, _fields;

    public Recipe* Templates => (Recipe*)_templates.Target; // its parts are not recipes, but Templates
    public Recipe* Types => (Recipe*)_types.Target;         // and these the MethodTables that must not be made again
    // Of the image's types. Each has the plain area as Target, the offset in the GC block as Number, and two parts: the
    // type, and one whose Number is the distance from ThreadAreas in the thread's block.
    public Recipe* Statics => (Recipe*)_statics.Target;
    public Recipe* Methods => (Recipe*)_methods.Target; // each has its invoke thunk as Target, and a Handle and its code as parts
    public Recipe* Fields => (Recipe*)_fields.Target;   // each has its offset << 8 | flags as Number, and a Handle as its part

    // The compiler supplies the result.
    public static TemplateTable* Address() => throw new PlatformNotSupportedException();
}

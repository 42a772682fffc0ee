// Everything that code or data can take the address of. Symbols are interned, so they compare by pointer.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace aotc {

class FieldDesc;
class MethodDesc;
class TypeDesc;

enum class SymbolKind : uint8_t {
    External,      // name: defined by the runtime or another native library
    Method,        // method
    UnboxingStub,  // method: takes a box where the method takes the address of the value
    MethodTable,   // type: enough to name the type and test for it
    Constructible, // type: the same address as its MethodTable, and says that objects may be made from it
    RuntimeType,   // type: the frozen `typeof` object. Reflection may make values of the type
    StringLiteral, // text: a frozen string
    Singleton,     // type: the one frozen instance, all zero, of a class without references
    PlainStatics,  // type: its static area without references
    ClassInitFlag, // type: the word just before that area; the static constructor's address until it has run, then 0
    GcStatics,     // the cell that holds the object with all GC static areas of the program
    ThreadStatics, // the TLS variable whose first word is the object with all thread static areas, or null
    FieldData,     // field: the bytes at its RVA
    MethodHandle,  // method: what a RuntimeMethodHandle points to
    FieldHandle,   // field
    PInvokeCell,   // method: the MethodFixupCell of a lazily bound P/Invoke
    // From a recipe and its context, shared code gets at run time what it cannot name (docs/shared-code.md).
    TypeRecipe,          // type: its MethodTable
    ConstructibleRecipe, // type: the same, ready for objects to be made from it
    StaticsRecipe,       // type: where its static areas are
    ContextRecipe,       // method: the context for a direct call
    CodeRecipe,          // method: an address that can be called without a context
    BoxedCodeRecipe,     // method: the same for its UnboxingStub
    SlotRecipe,          // method: what finds the target of a virtual call
    MethodHandleRecipe,  // method
    FieldHandleRecipe,   // field
    TemplateTable,       // leads to all that makes types at run time; all zero in a program that cannot
    Counters,            // method: its profile counters
    ProfileTable,        // describes all counters to the code that writes the profile
    Frozen,              // type: an object that was made at build time. It is a FrozenObject (opt/ir/initial_state.h)
};

struct Symbol {
    SymbolKind kind = SymbolKind::External;
    const TypeDesc* type = nullptr;
    const MethodDesc* method = nullptr;
    const FieldDesc* field = nullptr;
    std::string external_name;
    std::u16string text;
    uint64_t stable_hash = 0; // the same in every run: the key to sort by

    [[nodiscard]] bool is_object() const {
        return kind == SymbolKind::RuntimeType || kind == SymbolKind::StringLiteral || kind == SymbolKind::Singleton ||
               kind == SymbolKind::Frozen;
    }
    [[nodiscard]] bool is_method_table() const {
        return kind == SymbolKind::MethodTable || kind == SymbolKind::Constructible;
    }
    [[nodiscard]] bool is_recipe() const {
        return kind >= SymbolKind::TypeRecipe && kind <= SymbolKind::FieldHandleRecipe;
    }
    // Readable, but not unique: overloads and types of different assemblies may share it.
    [[nodiscard]] std::string name() const;
};

// Safe to use from any thread.
class SymbolTable {
public:
    SymbolTable();
    ~SymbolTable();

    const Symbol* get(SymbolKind kind);
    const Symbol* get(SymbolKind kind, const TypeDesc* type);
    const Symbol* get(SymbolKind kind, const MethodDesc* method);
    const Symbol* get(SymbolKind kind, const FieldDesc* field);
    const Symbol* external(std::string_view name);
    const Symbol* string_literal(std::u16string_view text);

private:
    struct Table;
    std::unique_ptr<Table> table_;
};

} // namespace aotc

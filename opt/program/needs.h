// What one method's IR needs from the rest of the program, including what lowering will make it need. Reachability
// reads nothing else, so it cannot disagree with the code.
#pragma once

#include <cstdint>
#include <vector>

namespace aotc {

class Function;
class MethodDesc;
class TypeDesc;
struct Symbol;

struct Need {
    enum class Kind : uint8_t {
        Call,       // method
        Slot,       // method, as slot_of() gives it
        Address,    // symbol
        Allocation, // type, as are the rest
        TypeTest,
        Catch,
        ClassInit,
        GcStatics,
        ThreadStatics,
    };

    Kind kind;
    bool is_rare; // only unlikely paths lead to it
    const void* subject;

    [[nodiscard]] const MethodDesc* method() const { return static_cast<const MethodDesc*>(subject); }
    [[nodiscard]] const TypeDesc* type() const { return static_cast<const TypeDesc*>(subject); }
    [[nodiscard]] const Symbol* symbol() const { return static_cast<const Symbol*>(subject); }
};

using Needs = std::vector<Need>;

// A need that no IR shows, such as of a method that reflection calls.
struct Root {
    const MethodDesc* reason; // whose code or annotations ask for it; null for none
    Need need;
};

// Of a fresh clone, in the order of its code. Throws ResolveError if a type that it needs cannot be loaded.
Needs collect_needs(const Function& function);

// Asks now for all that a MethodTable is made of, so that a type that does not load throws ResolveError here, and in no
// later stage.
void load_type(const TypeDesc* type);

// The type of which objects may be made once there are objects of `type`, or null: arrays box their elements and make
// the arrays within them, and a Nullable is boxed as its value.
const TypeDesc* constructed_along_with(const TypeDesc* type);

} // namespace aotc

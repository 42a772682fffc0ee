// Where the types, methods and names come from that one method hands to reflection, to other methods and to fields.
// This reads the imported IR, in which every generic argument is known and branches that cannot run are gone.
#pragma once

#include "opt/reflection/annotations.h"
#include "opt/reflection/known_calls.h"

#include <memory>
#include <optional>

namespace aotc {
class Function;
}

namespace aotc::reflection {

struct Site;

// One source of a value. Null has none.
struct Origin {
    enum class Kind : uint8_t {
        Unknown,
        Type, // constants: a TypeDesc, a MethodDesc, an Assembly, a string literal's Symbol
        Method,
        Assembly,
        Text,
        TypeOfObject, // GetType() of an instance of a TypeDesc
        Parameter,    // carriers: of a MethodDesc, with an index; a FieldDesc; of a MethodDesc
        Field,
        Result,
        Call, // what a Site gives
    };

    Kind kind = Kind::Unknown;
    const void* subject = nullptr;
    uint32_t index = 0;

    bool operator==(const Origin&) const = default;
    [[nodiscard]] auto key() const { return std::tuple(unsigned(kind), subject, index); }
    template <class T> [[nodiscard]] const T* as() const { return static_cast<const T*>(subject); }
};

using Origins = llvm::SmallVector<Origin, 1>;

// A known call, or a value that goes where an annotation asks something of it, which counts as a look-up.
struct Site {
    const MethodDesc* caller;
    const MethodDesc* callee; // null for an annotated field or result
    Action action;
    Members kinds = 0;
    Origins subject;
    std::optional<Origins> name;
    std::optional<std::vector<Origins>> type_arguments; // of MakeGeneric, if their array is made on the spot
    std::vector<const TypeDesc*> named_nearby;          // of MakeGeneric: the types that the caller has a `typeof` of
    uint32_t rank = 0;                                  // of MakeArray; 0 for a vector
};

struct Transfer {
    Origin carrier;
    Origins values;
};

struct Flows {
    std::vector<std::unique_ptr<Site>> sites;
    std::vector<Transfer> transfers; // to the carriers that can be followed
    std::vector<const TypeDesc*> typeofs;
    std::vector<const TypeDesc*> allocations; // in the application's own code
    std::vector<const TypeDesc*> casts;       // outside the class library
    std::vector<const MethodDesc*> method_handles;
    std::vector<const FieldDesc*> field_handles;
    std::vector<const MethodDesc*> addressed_methods; // as for a delegate
    std::vector<const MethodDesc*> addressed_slots;
};

// Safe to use from any thread.
Flows find_flows(const Function& function, const Provenances& provenances);

Members annotation_of(const Origin& carrier);
// Whether values are traced through the carrier. The class library has said what flows through its methods, except
// for what the C# compiler made and for constants.
bool can_follow(const Origin& carrier, const Provenances& provenances);

} // namespace aotc::reflection

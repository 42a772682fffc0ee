// The program as the pack's runtime will see it: its types, its symbols, its switches and the helpers that it calls.
// One Runtime serves a whole build, from all threads.
#pragma once

#include "frontend/runtime/symbol.h"
#include "frontend/runtime/target_facts.h"

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace aotc {

class Assembly;
class TypeSystem;
struct Substitutions;

enum class Helper : uint8_t {
#define HELPER(name, type, method, parameters) name,
#include "frontend/runtime/helpers.def"
};

// Runtime knobs by name. Those whose value is "true" or "false" are feature switches as well.
using Knobs = std::map<std::string, std::string, std::less<>>;

// A method that native code finds by name.
struct Export {
    std::string name;
    const MethodDesc* method;
};

// A program runs its entry point. A library starts when native code first calls one of its exports.
enum class Product : uint8_t { Program, Library };

class Runtime {
public:
    Runtime(TypeSystem& types, TargetFacts target, Knobs knobs, Product product = Product::Program);
    ~Runtime();

    TypeSystem& types;
    const TargetFacts target;
    const Knobs knobs;
    const Product product;
    SymbolTable symbols;

    const MethodDesc* helper(Helper which);
    std::vector<const MethodDesc*> late_helpers();

    // What the pack's native archives need, which is the start-up method and CoreLib's callbacks, and a library's own.
    std::vector<Export> exports();
    // The CoreLib method that is a RuntimeExport or an UnmanagedCallersOnly entry point of this name, or null.
    const MethodDesc* find_export(std::string_view name);

    std::optional<bool> feature_switch(std::string_view name) const;
    const Substitutions& substitutions(const Assembly* assembly);
    // The interfaces with [DynamicInterfaceCastableImplementation].
    const std::vector<const TypeDesc*>& dynamic_implementations();

    // Whether code must test that the type's static constructor has run: it has one, and start-up does not run it.
    bool has_lazy_class_constructor(const TypeDesc* type);
    bool has_eager_class_constructor(const TypeDesc* type);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace aotc

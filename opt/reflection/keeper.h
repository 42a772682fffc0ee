// Turns "reflection must see this" into all that it takes: metadata, MethodTables, code, thunks, slots and statics, as
// roots for reachability and as a list for the image. Every request may be repeated, and one for something that does
// not load is ignored.
//
// Code and attributes wait until the program is known to be able to run or read them. A member of a generic definition
// is kept on the instantiations that the user could mean, and a generic method in those that are compiled anyway.
#pragma once

#include "frontend/runtime/runtime.h"
#include "frontend/types/associations.h"
#include "opt/program/needs.h"
#include "opt/reflection/annotations.h"
#include "opt/reflection/reflected.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/StringSaver.h>

#include <map>

namespace aotc {
struct AttributeValue;
}

namespace aotc::reflection {

// Instantiations that nest deeper are made only where code or the user names them, so that the rules come to an end.
constexpr unsigned kDeepestGuess = 6;

class Keeper {
public:
    Keeper(Runtime& runtime, const Provenances& provenances) : runtime_(runtime), provenances_(provenances) {}

    const MethodDesc* reason = nullptr; // for the requests that follow

    void assembly(const Assembly* assembly);
    void mention(const TypeDesc* type) { name(type); }
    void type(const TypeDesc* type); // objects may be made of it
    void type_by_name(const TypeDesc* type, std::string_view name);
    void method(const MethodDesc* method);
    void field(const FieldDesc* field);
    // With a name, only the members that have it, in any case. It may end with a `*`.
    void members(const TypeDesc* type, Members kinds, std::string_view name = {});
    void declared_members(const TypeDesc* type, Members kinds, std::string_view name = {});

    // What the program has anyway.
    void note_type(const TypeDesc* type);
    void note_instantiation(const TypeDesc* type);
    void note_instantiation(const MethodDesc* method);

    // Each serves the requests that have been waiting for it.
    void supply_code();
    void supply_attributes();

    [[nodiscard]] bool keeps(const MethodDesc* method) const { return methods_.contains(method); }
    [[nodiscard]] bool has_noted(const TypeDesc* definition) const { return noted_types_.contains(definition); }
    // Grows with every request that has an effect.
    [[nodiscard]] size_t progress() const;
    // The types that the kept attributes of unannotated code name.
    [[nodiscard]] TypeList attribute_arguments() const { return attribute_arguments_.getArrayRef(); }
    [[nodiscard]] std::vector<const TypeDesc*> definitions_with_members() const;
    [[nodiscard]] std::vector<const TypeDesc*> instantiations_of(const TypeDesc* definition) const;

    std::vector<Root> take_roots() { return std::exchange(roots_, {}); }
    [[nodiscard]] const Reflected& reflected() const { return reflected_; }

private:
    template <class Subject> struct Waiting {
        Subject subject;
        const MethodDesc* reason;
    };
    struct Parent { // of attributes
        const Assembly* assembly;
        metadata::Token token;
    };
    struct Definition {
        std::vector<const MethodDesc*> methods;
        std::vector<const FieldDesc*> fields;
        llvm::SetVector<const TypeDesc*> instantiations;
    };

    void need(Need::Kind kind, const void* subject);
    void forwarders(const TypeDesc* type, std::string_view name);
    void need_table(const TypeDesc* type, bool has_objects);
    bool name(const TypeDesc* type);
    void signature_type(const TypeDesc* type);
    void describe(const MethodDesc* definition);
    void add_instantiation(const TypeDesc* type);
    [[nodiscard]] bool is_familiar(const TypeDesc* type) const;
    void make_invocable(const MethodDesc* method);
    void make_accessible(const FieldDesc* field);

    // keep_members.cpp
    const std::vector<Association>& associations(const TypeDesc* type);
    const Association* association_of(const MethodDesc* accessor);
    void nested_types(const TypeDesc* type, Members kinds, std::string_view name);

    // keep_attributes.cpp
    void attributes(const Assembly* assembly, metadata::Token parent);
    void attribute(const Assembly* assembly, uint32_t row);
    void attribute_value(const Assembly* assembly, const AttributeValue& value, Members annotation);

    Runtime& runtime_;
    const Provenances& provenances_;
    Reflected reflected_;
    std::vector<Root> roots_;
    llvm::DenseSet<std::pair<unsigned, const void*>> needs_;

    llvm::DenseSet<const Assembly*> assemblies_, noted_assemblies_;
    llvm::DenseMap<const TypeDesc*, bool> named_; // whether it loads
    llvm::DenseSet<const TypeDesc*> types_, noted_types_;
    llvm::DenseSet<const MethodDesc*> methods_, described_;
    llvm::DenseSet<const FieldDesc*> fields_;
    llvm::DenseSet<std::tuple<const TypeDesc*, uint64_t, llvm::StringRef>> selections_;
    llvm::SetVector<const TypeDesc*> attribute_arguments_;

    llvm::MapVector<const TypeDesc*, Definition> definitions_;
    llvm::DenseMap<const MethodDesc*, std::vector<const MethodDesc*>> compiled_instantiations_;
    std::map<const TypeDesc*, std::vector<Association>> associations_; // never iterated
    llvm::DenseMap<const MethodDesc*, const Association*> association_by_accessor_;

    std::vector<Waiting<const MethodDesc*>> waiting_for_code_;
    std::vector<Waiting<Parent>> waiting_for_attributes_;

    llvm::BumpPtrAllocator allocator_;
    llvm::UniqueStringSaver names_{allocator_};
};

// Whether the type is what reflection can make objects of and ask for a handle.
inline bool is_closed(const TypeDesc* type) {
    if (type->is_open() || type->is_generic_definition()) return false;
    return (!type->element() || is_closed(type->element())) && llvm::all_of(type->arguments(), is_closed);
}

} // namespace aotc::reflection

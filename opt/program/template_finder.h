// Finds the templates that the recipes of a program need, and the code that goes into them.
//
// A virtual call in shared code may meet any object whose type has a supertype of the slot's shape, and any virtual
// call may meet an object of a constructed template. So slots are gathered into families, and types into shapes, and
// each pair that fits gives an answer. Like the analysis of reflection, this runs when reachability comes to rest.
#pragma once

#include "frontend/runtime/symbol.h"
#include "opt/program/reachability.h"
#include "opt/program/templates.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

namespace aotc {

class TemplateFinder {
public:
    explicit TemplateFinder(Runtime& runtime) : runtime_(runtime) {}

    // `reflects` says whether the program can ask for types that the image lacks.
    std::vector<Root> find_roots(const Findings& found, bool reflects);
    // Null if the program needs no builder.
    [[nodiscard]] std::shared_ptr<const Templates> result() const;

private:
    // What meets at one shape of a supertype.
    struct Meeting {
        std::vector<Templates::View> objects, named; // a View's shape may be an exact type here
        llvm::SetVector<const MethodDesc*> shared_families, families;
    };

    void use(const Symbol* recipe);
    void use_owner_and_arguments(const MethodDesc* method);
    void mention(const TypeDesc* type);
    void construct(const TypeDesc* type);
    void use_statics(const TypeDesc* type);
    void share_statics(const TypeDesc* exact);
    void add_receiver(const TypeDesc* type, bool has_objects);
    const TypeDesc* stand_in_for(const TypeDesc* exact);
    void call(const MethodDesc* slot, bool is_shared);
    void answer(const Templates::View& view, const MethodDesc* family);
    const Symbol* code_of(const MethodDesc* method, bool takes_object);
    void need(Need::Kind kind, const void* subject);
    void need_address(SymbolKind kind, const TypeDesc* type);

    Runtime& runtime_;
    Templates templates_;
    std::vector<Root> roots_;
    llvm::DenseSet<std::pair<unsigned, const void*>> needs_;
    llvm::DenseSet<const TypeDesc*> mentioned_, receivers_, named_receivers_;
    llvm::DenseMap<const TypeDesc*, unsigned> exact_counts_; // of the receivers of each shape
    std::map<const TypeDesc*, Meeting> meetings_;            // never iterated
    llvm::DenseSet<std::tuple<const TypeDesc*, const TypeDesc*, const MethodDesc*>> asked_;
    std::vector<const MethodDesc*> hooked_; // not yet served
    bool has_shared_calls_ = false, has_static_calls_ = false, has_builder_ = false;
    struct {
        size_t methods = 0, symbols = 0, slots = 0, constructed = 0, named = 0;
    } seen_;
};

} // namespace aotc

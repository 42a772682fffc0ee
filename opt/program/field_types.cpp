// Follows each value that is stored in a field back to where its objects are made: through phis, other fields, the
// results of direct calls and the parameters of constructors. Most searches end at their first step.
#include "opt/program/field_types.h"

#include "frontend/types/type_system.h"
#include "opt/ir/known.h"
#include "opt/program/field_uses.h"
#include "opt/program/workers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace aotc {
namespace {

constexpr size_t kMostSources = 100; // for one field

using Site = std::pair<const Function*, Value>;
using Sites = llvm::SmallVector<Site, 1>;

struct Index {
    Index(const FieldUses& uses, const llvm::DenseSet<const MethodDesc*>& called_unseen)
        : uses(uses), called_unseen(called_unseen) {}

    const FieldUses& uses;
    const llvm::DenseSet<const MethodDesc*>& called_unseen;
    llvm::DenseMap<const MethodDesc*, const Function*> bodies;
    llvm::DenseMap<const FieldDesc*, Sites> stores;
    llvm::DenseMap<const MethodDesc*, Sites> constructions;

    [[nodiscard]] bool has_all_stores(const FieldDesc* field) const {
        // A struct is copied whole.
        if (!field->type()->is_reference_type() || (field->owner()->is_value_type() && !field->is_static()))
            return false;
        // Shared code may write the fields of any instantiation.
        return !field->owner()->is_instantiation() && uses.is_direct(field);
    }
};

class Search {
public:
    explicit Search(const Index& index) : index_(index) {}

    const TypeDesc* run(const FieldDesc* field) {
        if (!follow_field(field)) return nullptr;
        for (size_t next = 0; next < sources_.size(); ++next)
            if (sources_.size() > kMostSources || !follow(*sources_[next].first, sources_[next].second)) return nullptr;
        return only_;
    }

private:
    // Each of these returns false if the value may be of a second type.
    bool follow(const Function& function, Value value) {
        const Inst& inst = function[value];
        if (is_null(function, value)) return true;
        if (const TypeDesc* type = exact_type(function, value)) {
            if (!only_) only_ = type;
            return type == only_;
        }
        switch (inst.op) {
        case Op::Phi:
        case Op::Select:
            for (const Value one : function.operands(value).drop_front(inst.op == Op::Select ? 1 : 0))
                sources_.insert({&function, one});
            return true;
        case Op::Load: return inst.field() && follow_field(inst.field());
        case Op::Call: return follow_result(*index_.bodies.at(inst.method()));
        case Op::Param: return follow_parameter(function, inst.number);
        default: return false;
        }
    }

    bool follow_field(const FieldDesc* field) {
        if (!index_.has_all_stores(field)) return false;
        const auto found = index_.stores.find(field);
        return found != index_.stores.end() && follow_operands(found->second, 1);
    }

    bool follow_result(const Function& callee) {
        Sites exits;
        for (const Block block : callee.all_blocks())
            if (const Value last = callee.terminator(block); callee[last].op == Op::Return)
                exits.emplace_back(&callee, last);
        return follow_operands(exits, 0);
    }

    bool follow_parameter(const Function& function, size_t position) {
        const auto found = index_.constructions.find(function.method);
        return found != index_.constructions.end() && !index_.called_unseen.contains(function.method) &&
               follow_operands(found->second, position);
    }

    bool follow_operands(llvm::ArrayRef<Site> users, size_t position) {
        if (users.size() > kMostSources) return false;
        for (const auto& [function, user] : users) {
            if (position >= function->operands(user).size()) return false;
            sources_.insert({function, function->operand(user, position)});
        }
        return true;
    }

    const Index& index_;
    llvm::SmallSetVector<Site, 8> sources_;
    const TypeDesc* only_ = nullptr;
};

llvm::SmallVector<Value, 0> stores_and_constructions(const Function& function) {
    llvm::SmallVector<Value, 0> found;
    for (uint32_t index = 1; index < function.value_limit(); ++index) {
        const Inst& inst = function[Value(index)];
        if (inst.op == Op::Store
                ? inst.field() && inst.access() == Access::Ref
                : inst.op == Op::Call && inst.method()->is_constructor() && function.operands(Value(index)).size() > 1)
            found.push_back(Value(index));
    }
    return found;
}

} // namespace

FieldTypes::FieldTypes(llvm::ArrayRef<Function*> bodies, const FieldUses& uses,
                       const llvm::DenseSet<const MethodDesc*>& called_unseen, Workers& workers) {
    std::vector<llvm::SmallVector<Value, 0>> sites(bodies.size());
    workers.for_each(bodies.size(), [&](size_t index) { sites[index] = stores_and_constructions(*bodies[index]); });

    Index index(uses, called_unseen);
    for (const auto [body, values] : llvm::zip_equal(bodies, sites)) {
        index.bodies[body->method] = body;
        for (const Value value : values) {
            const Inst& inst = (*body)[value];
            if (inst.op == Op::Call)
                index.constructions[inst.method()].emplace_back(body, value);
            else
                index.stores[inst.field()].emplace_back(body, value);
        }
    }

    const auto fields = llvm::to_vector(llvm::make_first_range(index.stores));
    std::vector<const TypeDesc*> types(fields.size());
    workers.for_each(fields.size(), [&](size_t place) {
        if (const TypeDesc* type = fields[place]->type(); type->is_array() || !type->is_sealed())
            types[place] = Search(index).run(fields[place]);
    });
    for (const auto [field, type] : llvm::zip_equal(fields, types))
        if (type) types_[field] = type;
}

} // namespace aotc

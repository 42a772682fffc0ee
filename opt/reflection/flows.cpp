#include "opt/reflection/flows.h"

#include "frontend/runtime/call_shape.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "opt/import/share.h"
#include "opt/ir/known.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallSet.h>

namespace aotc::reflection {
namespace {

using Kind = Origin::Kind;

constexpr int64_t kBindPublic = 0x10, kBindNonPublic = 0x20; // BindingFlags
constexpr int64_t kMostTypeArguments = 32;

bool is_traced(const TypeDesc* type) {
    if (type->name_space() == "System") return type->name() == "Type";
    return type->name_space() == "System.Reflection" &&
           llvm::is_contained({"TypeInfo", "IReflect", "MethodInfo", "Assembly", "Module"}, type->name());
}

bool is_generated(const TypeDesc* type) { return type->name().starts_with('<'); }

// A call, with its arguments by parameter. `this` is the first.
struct Call {
    Call(const Function& function, Value call) : callee(function[call].method()) {
        const CallShape shape = managed_shape(callee, function.runtime->target);
        for (const CallShape::Passing& parameter : shape.parameters) types.push_back(parameter.type);
        values.resize(types.size());
        for (const auto [argument, operand] : llvm::zip(shape.arguments, function.operands(call)))
            if (argument.role == CallShape::Argument::Role::Piece) values[argument.parameter] = operand;
    }

    template <class Test> [[nodiscard]] std::optional<size_t> find(Test test) const {
        const auto* found = llvm::find_if(types, test);
        return found == types.end() ? std::nullopt : std::optional<size_t>(found - types.begin());
    }

    const MethodDesc* callee;
    llvm::SmallVector<const TypeDesc*, 6> types;
    llvm::SmallVector<Value, 6> values;
};

class Tracer {
public:
    Tracer(const Function& function, const Provenances& provenances)
        : function_(function), method_(function.method), provenances_(provenances),
          provenance_(provenances.of(method_->assembly())) {}

    Flows run() {
        for (uint32_t index = 1; index < function_.value_limit(); ++index) visit(Value(index));
        for (const std::unique_ptr<Site>& site : flows_.sites)
            if (site->action == Action::MakeGeneric) site->named_nearby = flows_.typeofs;
        return std::move(flows_);
    }

private:
    void visit(Value value) {
        const Inst& inst = function_[value];
        switch (inst.op) {
        case Op::Address: return visit_symbol(inst.symbol());
        case Op::VirtualTarget: return flows_.addressed_slots.push_back(inst.method());
        case Op::Call:
        case Op::CallVirtual: return visit_call(value);
        case Op::New:
        case Op::NewArray:
            if (provenance_ == Provenance::Own) flows_.allocations.push_back(inst.type_desc());
            return;
        case Op::IsInstance:
        case Op::CheckCast:
            if (provenance_ != Provenance::ClassLibrary) flows_.casts.push_back(inst.type_desc());
            return;
        case Op::Store:
            if (inst.field() && inst.access() == Access::Ref)
                pass({Kind::Field, inst.field()}, inst.field()->type(), function_.operand(value, 1));
            return;
        case Op::Return:
            if (function_.operands(value).size() == 1 && method_->token())
                pass({Kind::Result, method_}, method_->signature().result, function_.operand(value, 0));
            return;
        default: return;
        }
    }

    void visit_symbol(const Symbol* symbol) {
        switch (symbol->kind) {
        case SymbolKind::RuntimeType: return flows_.typeofs.push_back(symbol->type);
        case SymbolKind::MethodHandleRecipe:
        case SymbolKind::MethodHandle: return flows_.method_handles.push_back(symbol->method);
        case SymbolKind::FieldHandleRecipe:
        case SymbolKind::FieldHandle: return flows_.field_handles.push_back(symbol->field);
        case SymbolKind::CodeRecipe:
        case SymbolKind::BoxedCodeRecipe:
        case SymbolKind::Method:
        case SymbolKind::UnboxingStub: return flows_.addressed_methods.push_back(symbol->method);
        default: return;
        }
    }

    void visit_call(Value value) {
        const MethodDesc* callee = function_[value].method();
        if (!callee->token() || site_of(value)) return;
        if (find_known_call(callee)) return; // an overload of no interest
        if (provenance_ < Provenance::Annotated && provenances_.is_annotated(callee->assembly()) &&
            requires_unreferenced_code(callee) && !callee->owner()->is("System.Linq.Expressions", "Expression"))
            add_site({method_, callee, Action::Unforeseeable});

        const auto is_literal = [&](Value operand) {
            return function_[operand].op == Op::Address &&
                   function_[operand].symbol()->kind == SymbolKind::StringLiteral;
        };
        if (!is_traced(callee->owner()) && llvm::none_of(callee->signature().parameters, is_traced) &&
            llvm::none_of(function_.operands(value), is_literal))
            return;
        const Call call(function_, value);
        for (const auto [index, type, argument] : llvm::enumerate(call.types, call.values))
            pass({Kind::Parameter, callee, uint32_t(index)}, type, argument, callee);
    }

    // A string matters only as the name of a type whose members an annotation asks for.
    void pass(const Origin& carrier, const TypeDesc* type, Value value, const MethodDesc* callee = nullptr) {
        if (!is_traced(type) && !type->is_string()) return;
        const Members asked = annotation_of(carrier);
        if (asked & ~kInterfaces) add_site({method_, callee, Action::LookUp, asked, origins(value)});
        if (is_traced(type) && can_follow(carrier, provenances_)) flows_.transfers.push_back({carrier, origins(value)});
    }

    Site* add_site(Site site) { return flows_.sites.emplace_back(std::make_unique<Site>(std::move(site))).get(); }

    // Known calls

    // Null unless it is a known call. A site exists before its arguments are traced, as they may lead back to it.
    const Site* site_of(Value value) {
        if (const auto known = sites_.find(value); known != sites_.end()) return known->second;
        const KnownCall* known = find_known_call(function_[value].method());
        if (!known) return nullptr;
        const Call call(function_, value);
        const std::optional<size_t> name = call.find(std::mem_fn(&TypeDesc::is_string));
        if (known->action == Action::LookUpByName && !name) return nullptr;

        const Action action = known->action == Action::LookUpByName ? Action::LookUp : known->action;
        Site* site = sites_[value] = add_site({method_, call.callee, action, kinds_sought(*known, call)});
        if (name) site->name = origins(call.values[*name]);
        if (!call.types.empty() && name != 0U) site->subject = subject_of(call, name.value_or(1) - 1);
        if (action == Action::MakeGeneric) site->type_arguments = elements_of(call.values.back());
        if (action == Action::MakeArray) site->rank = rank_of(call);
        return site;
    }

    Origins subject_of(const Call& call, size_t index) {
        if (call.types[index]->is_object()) return {{Kind::TypeOfObject, declared_type(call.values[index])}};
        if (is_traced(call.types[index]) || call.types[index]->is("System", "RuntimeMethodHandle"))
            return origins(call.values[index]);
        return {Origin()};
    }

    Members kinds_sought(const KnownCall& known, const Call& call) const {
        const auto flags =
            call.find([](const TypeDesc* type) { return type->is("System.Reflection", "BindingFlags"); });
        if (!flags) return known.any_access ? known.kinds : known.kinds & kPublic;
        const int64_t bits = function_.constant_bits(call.values[*flags]).value_or(kBindPublic | kBindNonPublic);
        return known.kinds & ((bits & kBindPublic ? kPublic : 0) | (bits & kBindNonPublic ? ~kPublic : 0));
    }

    // Type.MakeArrayType(rank), or Array.CreateInstance with so many lengths.
    uint32_t rank_of(const Call& call) const {
        if (call.values.size() == 1) return 0;
        int64_t rank = int64_t(call.values.size()) - 1;
        if (!call.callee->is_static())
            return uint32_t(
                std::clamp<int64_t>(function_.constant_bits(call.values[1]).value_or(0), 0, metadata::kMaxRank));
        if (call.types[1]->is_array()) rank = length_of(call.values[1]).value_or(1);
        return rank > 1 && rank <= metadata::kMaxRank ? uint32_t(rank) : 0;
    }

    std::optional<int64_t> length_of(Value array) const {
        if (function_[array].op != Op::NewArray) return std::nullopt;
        return function_.constant_bits(function_.operand(array, 0));
    }

    std::optional<std::vector<Origins>> elements_of(Value array) {
        const std::optional<int64_t> length = length_of(array);
        if (!length || *length < 0 || *length > kMostTypeArguments) return std::nullopt;
        std::vector<Origins> elements(*length);
        for (const Value store : users_of(array)) {
            const Value address = function_.operand(store, 0);
            const std::optional<int64_t> offset =
                address == array ? 0 : function_.constant_bits(function_.operand(address, 1));
            if (!offset) return std::nullopt;
            const int64_t element = (*offset + function_[store].number - layout::kArrayElements) / kPointerSize;
            if (element >= 0 && element < *length) elements[element].append(origins(function_.operand(store, 1)));
        }
        return elements;
    }

    // Values

    // Of a new array, the stores into it. Of a slot's address, all that use it but loads.
    llvm::ArrayRef<Value> users_of(Value value) {
        if (!users_) find_users();
        const auto found = users_->find(value);
        return found == users_->end() ? llvm::ArrayRef<Value>() : found->second;
    }

    void find_users() {
        auto& users = users_.emplace();
        for (uint32_t index = 1; index < function_.value_limit(); ++index) {
            const auto user = Value(index);
            if (function_[user].op == Op::Load) continue;
            for (const Value operand : function_.operands(user))
                if (function_[operand].op == Op::SlotAddress) users[operand].push_back(user);
            if (function_[user].op != Op::Store) continue;
            Value base = function_.operand(user, 0);
            if (function_[base].op == Op::Add) base = function_.operand(base, 0);
            if (function_[base].op == Op::NewArray) users[base].push_back(user);
        }
    }

    Origins origins(Value value) {
        Origins found;
        llvm::SmallVector<Value, 8> work = {value};
        llvm::SmallDenseSet<Value, 8> seen;
        while (!work.empty()) {
            const Value next = work.pop_back_val();
            if (!seen.insert(next).second) continue;
            const std::optional<Origin> origin = trace(next, work);
            if (origin && !llvm::is_contained(found, *origin)) found.push_back(*origin);
        }
        return found;
    }

    // Either says where the value comes from, or adds the values that it may be to `work`.
    std::optional<Origin> trace(Value value, llvm::SmallVectorImpl<Value>& work) {
        const Inst& inst = function_[value];
        switch (inst.op) {
        case Op::Const: return std::nullopt;
        case Op::Phi: llvm::append_range(work, function_.operands(value)); return std::nullopt;
        case Op::Select: llvm::append_range(work, function_.operands(value).drop_front()); return std::nullopt;
        case Op::Address: return constant(inst.symbol());
        case Op::Param: {
            const std::optional<uint32_t> index = parameter_of(value);
            return index ? Origin{Kind::Parameter, method_, *index} : Origin();
        }
        case Op::Load:
            if (inst.field()) return Origin{Kind::Field, inst.field()};
            return add_values_of_slot(value, work) ? std::nullopt : std::optional(Origin());
        case Op::TypeObject: {
            const Value table = function_.operand(value, 0);
            if (const TypeDesc* type = method_table_type(function_, table)) return Origin{Kind::Type, type};
            if (const Symbol* recipe = recipe_behind(function_, table)) return constant(recipe);
            if (function_[table].op != Op::Load) return Origin();
            return Origin{Kind::TypeOfObject, declared_type(function_.operand(table, 0))};
        }
        case Op::Call:
        case Op::CallVirtual:
            if (const Symbol* recipe = recipe_behind(function_, value)) return constant(recipe);
            if (const Site* site = site_of(value)) return Origin{Kind::Call, site};
            return inst.method()->signature().result->is_reference_type() ? Origin{Kind::Result, inst.method()}
                                                                          : Origin();
        default: return Origin();
        }
    }

    static Origin constant(const Symbol* symbol) {
        switch (symbol->kind) {
        case SymbolKind::RuntimeType: return {Kind::Type, symbol->type};
        case SymbolKind::ConstructibleRecipe:
            return symbol->type->is_placeholder() ? Origin() : Origin{Kind::Type, symbol->type};
        case SymbolKind::MethodHandleRecipe:
        case SymbolKind::MethodHandle: return {Kind::Method, symbol->method};
        case SymbolKind::StringLiteral: return {Kind::Text, symbol};
        default: return {};
        }
    }

    // A variable that a `try` changes lies in a stack slot. False unless only plain loads and stores touch it.
    bool add_values_of_slot(Value load, llvm::SmallVectorImpl<Value>& work) {
        const Value address = function_.operand(load, 0);
        if (function_[address].op != Op::SlotAddress) return false;
        bool is_plain = true;
        for (const Value use : users_of(address)) {
            const Inst& user = function_[use];
            const llvm::ArrayRef<Value> operands = function_.operands(use);
            if (user.op != Op::Store || operands[0] != address)
                is_plain = false;
            else if (user.number == function_[load].number)
                work.push_back(operands[1]);
        }
        return is_plain;
    }

    // Absent for a piece of a struct.
    std::optional<uint32_t> parameter_of(Value value, const TypeDesc** type = nullptr) const {
        if (function_.called_from_native || !method_->token()) return std::nullopt;
        const CallShape shape = managed_shape(method_, function_.runtime->target);
        if (function_[value].number >= std::ssize(shape.arguments)) return std::nullopt; // the context of shared code
        const uint32_t index = shape.arguments[function_[value].number].parameter;
        if (!shape.parameters[index].type->is_reference_type()) return std::nullopt;
        if (type) *type = shape.parameters[index].type;
        return index;
    }

    const TypeDesc* declared_type(Value object) const {
        const Inst& inst = function_[object];
        const TypeDesc* type = nullptr;
        if (inst.op == Op::Param) parameter_of(object, &type);
        if (inst.op == Op::Load && inst.field()) type = inst.field()->type();
        if (inst.op == Op::Call || inst.op == Op::CallVirtual) type = inst.method()->signature().result;
        if (inst.op == Op::HandlerEntry) type = inst.type_desc();
        if (const TypeDesc* exact = exact_type(function_, object)) return exact;
        return type && type->is_reference_type() ? type : method_->system().well_known(WellKnown::Object);
    }

    const Function& function_;
    const MethodDesc* method_;
    const Provenances& provenances_;
    Provenance provenance_;
    Flows flows_;
    llvm::SmallDenseMap<Value, Site*> sites_;
    std::optional<llvm::DenseMap<Value, llvm::SmallVector<Value, 2>>> users_; // few methods need it
};

} // namespace

Flows find_flows(const Function& function, const Provenances& provenances) {
    Flows flows;
    // A method whose signature does not load has a body that only throws.
    if_loadable([&] { flows = Tracer(function, provenances).run(); });
    return flows;
}

Members annotation_of(const Origin& carrier) {
    if (carrier.kind == Kind::Field) {
        const auto* field = carrier.as<FieldDesc>();
        return annotation_of(field->assembly(), field->token());
    }
    const auto* method = carrier.as<MethodDesc>();
    return carrier.kind == Kind::Result ? result_annotation(method) : parameter_annotation(method, carrier.index);
}

bool can_follow(const Origin& carrier, const Provenances& provenances) {
    if (carrier.kind == Kind::Field) {
        const auto* field = carrier.as<FieldDesc>();
        return field->is_static() || field->name().starts_with('<') || is_generated(field->owner()) ||
               !provenances.is_class_library(field->assembly());
    }
    const auto* method = carrier.as<MethodDesc>();
    return method->name().starts_with('<') || is_generated(method->owner()) ||
           !provenances.is_class_library(method->assembly());
}

} // namespace aotc::reflection

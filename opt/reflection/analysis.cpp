#include "opt/reflection/analysis.h"

#include "frontend/types/canonical.h"
#include "frontend/types/casting.h"
#include "frontend/types/virtuals.h"
#include "opt/program/workers.h"
#include "opt/reflection/descriptors.h"
#include "opt/reflection/sites.h"

namespace aotc {

using namespace reflection;

namespace {

// Hands out each item of a growing list once.
class Cursor {
public:
    template <class T> llvm::ArrayRef<T> advance(llvm::ArrayRef<T> list) {
        return list.drop_front(std::exchange(seen_, list.size()));
    }

private:
    size_t seen_ = 0;
};

bool is_attribute(const TypeDesc* type) {
    bool derives = false;
    if_loadable([&] { derives = derives_from(type, type->system().core_type("System", "Attribute")); });
    return derives && is_closed(type);
}

} // namespace

class ReflectionAnalysis::State {
public:
    State(Runtime& runtime, Workers& workers, const ReflectionOptions& options, llvm::ArrayRef<std::string> learned,
          FindIr find_ir)
        : runtime_(runtime), workers_(workers), options_(options), find_ir_(std::move(find_ir)), profiled_(learned),
          provenances_(options), values_(provenances_), keeper_(runtime, provenances_), descriptors_(runtime, keeper_),
          defaults_(keeper_, guesser_, provenances_), learned_(runtime.types, keeper_), doubts_(provenances_),
          sites_({provenances_, values_, keeper_, defaults_, guesser_, learned_, doubts_}) {
        defaults_.add(runtime.types.well_known(WellKnown::String), Defaults::Use::Made); // by its literals
        for (const std::string& path : options.descriptors) descriptors_.read_file(path);
        for (const std::string& name : options.root_assemblies) descriptors_.root_assembly(name);
    }

    std::vector<Root> find_roots(const Findings& found) {
        for (const MethodDesc* method : tested_.advance(found.methods)) abilities_ |= abilities_shown_by(method);
        if (abilities_ == 0) return {};
        learned_.add(std::exchange(profiled_, {}));
        take_in(found);
        std::vector<Root> roots = settle(found);
        if (!roots.empty() || !options_.learn || !sites_.is_any_open() || std::exchange(has_run_, true)) return roots;
        learned_.add(options_.learn());
        return settle(found);
    }

    [[nodiscard]] std::shared_ptr<const Reflected> result() const {
        return abilities_ == 0 ? nullptr : std::make_shared<const Reflected>(keeper_.reflected());
    }

    [[nodiscard]] bool is_used() const { return abilities_ != 0; }

    [[nodiscard]] std::vector<std::string> warnings() const {
        std::vector<std::string> all = descriptors_.warnings;
        llvm::append_range(all, doubts_.warnings(learned_.has_any()));
        return all;
    }

private:
    // What the search has found since the last time

    void take_in(const Findings& found) {
        const llvm::ArrayRef<const MethodDesc*> methods = methods_.advance(found.methods);
        std::vector<Flows> flows(methods.size());
        workers_.for_each(methods.size(), [&](size_t index) {
            if (const Function* function = find_ir_(methods[index])) flows[index] = find_flows(*function, provenances_);
        });
        for (auto [method, its_flows] : llvm::zip_equal(methods, flows)) {
            keeper_.reason = method;
            take_method(method);
            take_flows(method, its_flows);
        }

        keeper_.reason = nullptr;
        for (const CalledSlot& called : slots_.advance(found.slots)) take_instantiation(called.slot);
        for (const TypeDesc* type : named_.advance(found.named)) {
            keeper_.note_type(type);
            if (type->is_instantiation()) take_type_arguments(type->assembly(), type->token(), type->arguments());
        }
        for (const TypeDesc* type : constructed_.advance(found.constructed)) take_constructed(type);
        for (const Symbol* symbol : symbols_.advance(found.symbols))
            if (symbol->kind == SymbolKind::ConstructibleRecipe && !symbol->type->is_placeholder())
                take_constructed(shape_of(symbol->type));
    }

    void take_constructed(const TypeDesc* type) {
        keeper_.note_instantiation(type);
        if (type->is_delegate()) delegates_.push_back(type);
        if (provenances_.is_own(type->assembly())) defaults_.add(type, Defaults::Use::Made);
    }

    void take_method(const MethodDesc* method) {
        if (!method->token()) return;
        const TypeDesc* owner = method->owner();
        take_instantiation(method);
        if (owners_.insert(owner).second && owner->is_instantiation()) {
            take_type_arguments(owner->assembly(), owner->token(), owner->arguments());
            if (owner->is_abstract() && owner->is_sealed()) keeper_.note_instantiation(owner);
        }
        if (!definitions_.insert(method->definition()).second) return;
        keep_dependencies(keeper_, owner->definition(), method->token());
        if (definitions_.insert(owner->definition()).second)
            for (const FieldDesc* field : owner->definition()->fields())
                keep_dependencies(keeper_, owner->definition(), field->token());
        if (assemblies_.insert(method->assembly())) descriptors_.read_embedded(method->assembly());
    }

    void take_instantiation(const MethodDesc* method) {
        if (method->arguments().empty() || !method->token()) return;
        keeper_.note_instantiation(method);
        take_type_arguments(method->assembly(), method->token(), method->arguments());
    }

    void take_type_arguments(const Assembly* assembly, metadata::Token generic, TypeList arguments) {
        for (const auto [row, argument] : llvm::zip(assembly->module().generic_params_of(generic), arguments)) {
            Members kinds = annotation_of(assembly, {metadata::Table::GenericParam, row});
            if (!argument->is_placeholder()) {
                keeper_.members(argument, kinds);
                continue;
            }
            // Shared code may be given any type, and finds even the constructor for `new T()` by reflection.
            if (assembly->module().generic_param(row).flags & metadata::generic_flags::kDefaultConstructor)
                kinds |= kDefaultConstructor;
            if (kinds != 0) defaults_.want(keeper_.reason, kinds);
        }
    }

    void take_flows(const MethodDesc* method, Flows& flows) {
        const Provenance provenance = provenances_.of(method->assembly());
        for (const Transfer& transfer : flows.transfers) values_.add(transfer);
        for (std::unique_ptr<Site>& site : flows.sites) sites_.add(std::move(site));
        for (const MethodDesc* target : flows.method_handles) keeper_.method(target);
        for (const FieldDesc* target : flows.field_handles) keeper_.field(target);
        for (const TypeDesc* type : flows.typeofs) take_typeof(type, method, provenance);
        for (const TypeDesc* type : flows.allocations)
            if (!type->is_delegate()) defaults_.add(type, Defaults::Use::Made);
        for (const TypeDesc* type : flows.casts) {
            if (type->is_array() || provenance == Provenance::Own) guesser_.add_wanted(type);
            if (type->is_delegate() && provenance == Provenance::Own) guesser_.add_candidate(type);
        }
        for (const MethodDesc* target : flows.addressed_methods) {
            values_.escape(target);
            addressed_.push_back({method, target});
        }
        addressed_slots_.insert(flows.addressed_slots.begin(), flows.addressed_slots.end());
    }

    void take_typeof(const TypeDesc* type, const MethodDesc* method, Provenance provenance) {
        keeper_.note_instantiation(type);
        // GetCustomAttributes makes an array of the type that it is asked for.
        if (is_attribute(type)) guesser_.add_wanted(type->vector_type());
        const bool is_own = provenances_.is_own(type->assembly());
        if ((provenance == Provenance::Own || is_own) && type->is_generic_definition())
            sites_.note_own_definition(type);
        // In `Deserialize<T>()`, it is the caller who names the type.
        const bool is_argument = llvm::is_contained(method->arguments(), type) &&
                                 (provenance == Provenance::Library || requires_unreferenced_code(method));
        if (provenance != Provenance::ClassLibrary || is_argument) guesser_.add_wanted(type);
        if (provenance != Provenance::ClassLibrary && type->is_delegate()) guesser_.add_candidate(type);
        if (provenance == Provenance::Own || is_own || (is_argument && type->is_instantiation()))
            defaults_.add(type, Defaults::Use::Named);
        if (provenance == Provenance::Own || is_own) keeper_.type(type); // for an interface map, say
    }

    // The rules, until they have nothing to add

    std::vector<Root> settle(const Findings& found) {
        const auto progress = [&] { return keeper_.progress() + defaults_.progress(); };
        for (size_t before = ~size_t(0); std::exchange(before, progress()) != progress();) {
            sites_.apply();
            sites_.apply_to_subtypes(found.constructed);
            if (const MethodDesc* seeker = sites_.seeker_of_types()) keep_own_types(seeker);
            defaults_.apply();
            keeper_.reason = nullptr;
            descriptors_.apply_conditional();
            if (abilities_ & kMakeArrays) keep_arrays();
            if ((abilities_ & kInvokeDelegates) || sites_.seeks_invoke()) keep_delegates();
            if (abilities_ & kFindOperators) keep_operators(found);
            if (abilities_ & kNameCode) keep_addressed(found);
            if (abilities_ & kReadAttributes) keeper_.supply_attributes();
            if (abilities_ & kInvoke) keeper_.supply_code();
            take_kept();
        }
        return keeper_.take_roots();
    }

    void take_kept() {
        for (const TypeDesc* type : attribute_arguments_.advance(keeper_.attribute_arguments()))
            defaults_.add(type, Defaults::Use::Named);
        for (const Reflected::Invocation& invocation :
             invocations_.advance(llvm::ArrayRef(keeper_.reflected().invocations))) {
            const MethodDesc* method = invocation.method;
            if (method->is_public()) values_.escape(method);
            if (invocation.is_dispatched) invoked_slots_.insert(slot_of(method));
            take_signature(method);
        }
        for (const FieldDesc* field : fields_.advance(llvm::ArrayRef(keeper_.reflected().accessible_fields)))
            if (provenances_.is_own(field->assembly())) guesser_.add_wanted(field->type());
    }

    // Whoever calls a method through reflection must come by its arguments: a container, by making them.
    void take_signature(const MethodDesc* method) {
        const Provenance provenance = provenances_.of(method->assembly());
        const bool is_own = provenance == Provenance::Own;
        if (!is_own && (provenance == Provenance::ClassLibrary || !method->is_constructor())) return;
        for (const TypeDesc* parameter : method->signature().parameters) {
            guesser_.add_wanted(parameter);
            if (is_own && parameter->is_delegate()) guesser_.add_candidate(parameter);
        }
    }

    void keep_own_types(const MethodDesc* seeker) {
        keeper_.reason = seeker;
        for (const std::string& name : options_.projects)
            if (const Assembly* assembly = runtime_.types.find_assembly(name)) sites_.keep_all_types(assembly);
        for (const Assembly* assembly : assemblies_)
            if (provenances_.is_own(assembly)) sites_.keep_all_types(assembly);
    }

    void keep_arrays() {
        for (const TypeDesc* array : arrays_.advance(guesser_.wanted_arrays())) keeper_.type(array);
        learned_.keep_arrays();
    }

    void keep_delegates() {
        for (const TypeDesc* type : std::exchange(delegates_, {}))
            if (const MethodDesc* invoke = type->find_method("Invoke")) keeper_.method(invoke);
    }

    // The class library's generic types are left out: they are many, and their operators serve spans and vectors.
    void keep_operators(const Findings& found) {
        const auto is_operator = [](const MethodDesc* method) { return method->name().starts_with("op_"); };
        for (const TypeDesc* type : operands_.advance(found.named)) {
            if (!type->token() || !is_closed(type) || type->depth() > kDeepestGuess ||
                (type->is_instantiation() && provenances_.of(type->assembly()) == Provenance::ClassLibrary))
                continue;
            for (const TypeDesc* owner = type; owner; owner = owner->base())
                if (llvm::any_of(owner->definition()->methods(), is_operator))
                    keeper_.declared_members(owner, kPublicMethods, "op_*");
        }
    }

    // Whatever a delegate may lead to.
    void keep_addressed(const Findings& found) {
        for (const auto [user, target] : std::exchange(addressed_, {})) {
            keeper_.reason = user;
            keeper_.method(target);
        }
        keeper_.reason = nullptr;
        for (const CalledSlot& called : found.slots) {
            const bool is_addressed = addressed_slots_.contains(called.slot);
            if (!is_addressed && !invoked_slots_.contains(called.slot)) continue;
            for (const Receiver& receiver : called.receivers)
                if (is_addressed || !provenances_.is_annotated(receiver.type->assembly()))
                    keeper_.method(receiver.target);
        }
    }

    Runtime& runtime_;
    Workers& workers_;
    const ReflectionOptions& options_;
    FindIr find_ir_;
    llvm::ArrayRef<std::string> profiled_;

    Provenances provenances_;
    ValueGraph values_;
    Keeper keeper_;
    Descriptors descriptors_;
    Guesser guesser_;
    Defaults defaults_;
    Learned learned_;
    Doubts doubts_;
    Sites sites_;

    unsigned abilities_ = 0;
    bool has_run_ = false;
    Cursor tested_, methods_, slots_, named_, constructed_, symbols_;
    Cursor fields_, attribute_arguments_, invocations_, arrays_, operands_;
    llvm::SetVector<const Assembly*> assemblies_;
    llvm::DenseSet<const TypeDesc*> owners_;
    llvm::DenseSet<const void*> definitions_; // of methods and types, once their dependencies are kept
    llvm::DenseSet<const MethodDesc*> addressed_slots_, invoked_slots_;
    std::vector<std::pair<const MethodDesc*, const MethodDesc*>> addressed_; // by whom, and which
    std::vector<const TypeDesc*> delegates_;
};

ReflectionAnalysis::ReflectionAnalysis(Runtime& runtime, Workers& workers, const ReflectionOptions& options,
                                       llvm::ArrayRef<std::string> learned, FindIr find_ir)
    : state_(std::make_unique<State>(runtime, workers, options, learned, std::move(find_ir))) {}

ReflectionAnalysis::~ReflectionAnalysis() = default;

std::vector<Root> ReflectionAnalysis::find_roots(const Findings& found) { return state_->find_roots(found); }
std::shared_ptr<const Reflected> ReflectionAnalysis::result() const { return state_->result(); }
bool ReflectionAnalysis::is_used() const { return state_->is_used(); }

std::vector<std::string> ReflectionAnalysis::warnings() const { return state_->warnings(); }

} // namespace aotc

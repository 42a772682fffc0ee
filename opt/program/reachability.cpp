#include "opt/program/reachability.h"

#include "frontend/runtime/dispatch.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_system.h"
#include "opt/ir/initial_state.h"
#include "opt/program/dispatch_tables.h"
#include "opt/program/hierarchy.h"
#include "opt/program/startup_order.h"
#include "opt/program/workers.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <algorithm>

namespace aotc {
namespace {

// The type system bounds the depth of generic recursion, but one that branches would take for ever to get there. An
// instantiation counts as recursive if a chain of ever shallower ones of the same method led to it, and each method may
// have only so many of those.
constexpr unsigned kRecursiveChain = 3;
constexpr unsigned kMostRecursiveInstantiations = 200;

unsigned generic_depth(const MethodDesc* method) {
    unsigned depth = method->owner()->depth();
    for (const TypeDesc* argument : method->arguments()) depth = std::max(depth, argument->depth() + 1);
    return depth;
}

// Reflection makes objects of most classes only if it keeps their constructors, and then it says so. Marshal asks its
// questions of a class with a layout through the vtable.
bool needs_constructor(const TypeDesc* type) {
    return type->kind() == TypeKind::Class && !type->is_delegate() &&
           !(type->flags() & (metadata::type_flags::kSequentialLayout | metadata::type_flags::kExplicitLayout));
}

template <typename Set> std::vector<typename Set::value_type> sorted(const Set& set) {
    std::vector<typename Set::value_type> list(set.begin(), set.end());
    llvm::sort(list, ByStableHash());
    return list;
}

class Search {
public:
    Search(Runtime& runtime, Workers& workers, const Reachable* earlier)
        : runtime_(runtime), types_(runtime.types), workers_(workers), earlier_(earlier),
          run_class_constructor_(
              types_.core_type("System.Runtime.CompilerServices", "RuntimeHelpers")->get_method("RunClassConstructor")),
          reflection_initializes_(earlier && earlier->has_code(run_class_constructor_)),
          get_enum_values_(types_.well_known(WellKnown::RuntimeType)->get_method("GetEnumValues")),
          reflection_lists_enums_(earlier && earlier->has_code(get_enum_values_)) {}

    Reachability run(ExamineWave examine, FindLateRoots find_late_roots) {
        add_roots();
        follow(examine);
        is_late_ = true;
        std::vector<Root> late_roots;
        while (find_late_roots) {
            const std::vector<Root> more =
                find_late_roots({methods_, named_.getArrayRef(), constructed_.getArrayRef(), slots_,
                                 symbols_.getArrayRef(), with_used_statics_.getArrayRef()});
            if (more.empty()) break;
            for (const Root& root : more) {
                from_ = result_.reached_from.contains(root.reason) ? root.reason : nullptr;
                satisfy(root.need);
            }
            follow(examine);
            llvm::append_range(late_roots, more);
        }
        if (!late_roots.empty())
            result_.reachable.late_roots = std::make_shared<const std::vector<Root>>(std::move(late_roots));
        return finish();
    }

private:
    void follow(ExamineWave examine) {
        while (!wave_.empty() || !questions_.empty()) {
            const std::vector<ReachedMethod> wave = std::exchange(wave_, {});
            const std::vector<Needs> needs = examine(wave);
            for (size_t index = 0; index < wave.size(); ++index) {
                from_ = wave[index].method;
                use_assembly(from_->assembly());
                if (from_ == run_class_constructor_) let_reflection_initialize();
                if (from_ == get_enum_values_) let_reflection_list_enums();
                for (const Need& need : needs[index]) satisfy(need);
            }
            answer_questions();
        }
    }

    // Whether a constructed type answers a called slot, and with what.
    struct Question {
        const TypeDesc* type;
        uint32_t slot; // into slots_
        const MethodDesc* from;
        const MethodDesc* target = nullptr;
        std::string error;
    };

    struct Family {
        std::vector<const TypeDesc*> types;
        std::vector<uint32_t> slots;
    };

    void add_roots() {
        for (const Export& entry : runtime_.exports()) reach(entry.method);
        for (const MethodDesc* helper : runtime_.late_helpers()) reach(helper);
        use_statics(types_.core_type("System.Runtime", "TypeCast"));
        use_statics(types_.well_known(WellKnown::String));
        construct(types_.well_known(WellKnown::String));
        construct(types_.well_known(WellKnown::RuntimeType));
        if (earlier_) // inlining may have left no method of their assemblies
            for (const MethodDesc* initializer : earlier_->module_initializers) reach(initializer);
    }

    void satisfy(const Need& need) {
        switch (need.kind) {
        case Need::Kind::Call: return call(need.method());
        case Need::Kind::Slot: return call_slot(need.method());
        case Need::Kind::Address: return use_symbol(need.symbol());
        case Need::Kind::Allocation: return construct(need.type());
        case Need::Kind::Catch: caught_.insert(need.type()); [[fallthrough]];
        case Need::Kind::TypeTest: return name(need.type());
        case Need::Kind::ClassInit: return initialize(need.type());
        case Need::Kind::GcStatics: return use_gc_statics(need.type());
        case Need::Kind::ThreadStatics: thread_statics_.insert(need.type()); return use_statics(need.type());
        }
    }

    void use_symbol(const Symbol* symbol) {
        if (!symbols_.insert(symbol)) return;
        switch (symbol->kind) {
        case SymbolKind::Method:
        case SymbolKind::UnboxingStub: return reach(symbol->method);
        case SymbolKind::CodeRecipe:
        case SymbolKind::BoxedCodeRecipe: return reach(entry_of(*symbol));
        case SymbolKind::MethodTable: return name(symbol->type);
        case SymbolKind::Constructible: construct(symbol->type); return expose_to_reflection(symbol->type);
        case SymbolKind::RuntimeType:
            needs_constructor(symbol->type) ? name(symbol->type) : construct(symbol->type);
            return expose_to_reflection(symbol->type);
        case SymbolKind::Singleton: return construct(symbol->type);
        case SymbolKind::Frozen: construct(symbol->type); return use_contents(symbol);
        case SymbolKind::PlainStatics: use_statics(symbol->type); return use_contents(symbol);
        case SymbolKind::ClassInitFlag: return initialize(symbol->type);
        default: return;
        }
    }

    // Without recursion, as a list of frozen objects may be long.
    void use_contents(const Symbol* symbol) {
        const InitialBytes* contents = initial_state_ ? initial_state_->contents(*symbol) : nullptr;
        if (!contents) return;
        const bool is_outermost = pointed_to_.empty();
        for (const InitialBytes::Pointer& pointer : contents->pointers) pointed_to_.push_back(pointer.target);
        if (!is_outermost) return;
        for (size_t done = 0; done < pointed_to_.size();) use_symbol(pointed_to_[done++]);
        pointed_to_.clear();
    }

    // Methods

    void reach(const MethodDesc* method) {
        result_.called_unseen.insert(method);
        call(method);
    }

    void call(const MethodDesc* method) {
        if (!result_.reached_from.try_emplace(method, from_).second) return;
        methods_.push_back(method);
        wave_.push_back({method, !earlier_ && is_runaway(method), is_late_});
    }

    bool is_runaway(const MethodDesc* method) {
        unsigned depth = generic_depth(method);
        if (depth <= kRecursiveChain) return false;
        unsigned chain = 0;
        for (const MethodDesc* above = from_; above; above = result_.reached_from.lookup(above)) {
            if (above->definition() != method->definition() || generic_depth(above) >= depth) continue;
            depth = generic_depth(above);
            ++chain;
        }
        return chain >= kRecursiveChain &&
               ++recursive_instantiations_[method->definition()] > kMostRecursiveInstantiations;
    }

    void call_slot(const MethodDesc* slot) {
        if (!called_.insert(slot).second) return;
        const auto index = uint32_t(slots_.size());
        slots_.push_back({slot, {}});
        for (const TypeFamily key : families_of(slot->owner())) {
            Family& family = families_[key];
            family.slots.push_back(index);
            for (const TypeDesc* type : family.types) questions_.push_back({type, index, from_});
        }
    }

    void answer_questions() {
        std::vector<Question> questions = std::exchange(questions_, {});
        const bool is_whole = workers_.for_each_until(kMostErrors, questions.size(), [&](size_t index) {
            Question& question = questions[index];
            try {
                question.target = dispatch_target(runtime_, question.type, slots_[question.slot].slot);
            } catch (const InputError& error) {
                question.error = question.type->full_name() + ": " + error.what();
            }
            return question.error.empty();
        });
        for (Question& question : questions) {
            from_ = question.from;
            if (!question.error.empty()) result_.errors.push_back({from_, std::move(question.error)});
            if (!question.target || !is_whole) continue;
            slots_[question.slot].receivers.push_back({question.type, question.target});
            reach(question.target);
        }
    }

    // Types

    void name(const TypeDesc* type) {
        if (!named_.insert(type)) return;
        if (type->is_enum()) construct(type); // reflection boxes its values
        if (reflection_lists_enums_) construct_array_of_enum(type);
        if (type->element()) name(type->element());
        for (const TypeDesc* argument : type->arguments()) name(argument);
    }

    void let_reflection_list_enums() {
        if (std::exchange(reflection_lists_enums_, true)) return;
        for (const TypeDesc* type : sorted(named_)) construct_array_of_enum(type);
    }

    void construct_array_of_enum(const TypeDesc* type) {
        if (type->is_enum() && can_have_objects(type)) construct(type->vector_type());
    }

    void construct(const TypeDesc* type) {
        name(type);
        if (!can_have_objects(type) && !(type->is_nullable() && type->is_instantiation())) return;
        if (earlier_ && !earlier_->is_constructed(type)) return;
        if (!constructed_.insert(type)) return;
        if (const TypeDesc* inner = constructed_along_with(type)) construct(inner);
        if (type->is_nullable()) return;

        if (const MethodDesc* finalizer = type->finalizer()) reach(finalizer);
        for (const TypeFamily key : families_above(type)) {
            Family& family = families_[key];
            family.types.push_back(type);
            for (const uint32_t slot : family.slots) questions_.push_back({type, slot, from_});
        }
    }

    void expose_to_reflection(const TypeDesc* type) {
        if (exposed_.insert(type) && reflection_initializes_) initialize_for_reflection(type);
    }

    // Initialization

    void let_reflection_initialize() {
        if (std::exchange(reflection_initializes_, true)) return;
        for (const TypeDesc* type : exposed_) initialize_for_reflection(type);
    }

    void initialize_for_reflection(const TypeDesc* type) {
        if (!type->is_named() || type->is_open() || type->is_generic_definition()) return;
        if (earlier_ ? earlier_->is_lazily_initialized(type) : runtime_.has_lazy_class_constructor(type))
            initialize(type);
    }

    void initialize(const TypeDesc* type) {
        if (initial_state_ && initial_state_->is_initialized(type)) return;
        use_statics(type);
        if (lazily_initialized_.insert(type).second) reach(type->static_constructor());
    }

    void use_statics(const TypeDesc* type) {
        if (!with_used_statics_.insert(type)) return;
        use_assembly(type->assembly());
        if (!runtime_.has_eager_class_constructor(type)) return;
        result_.reachable.eager_constructors.push_back(type->static_constructor());
        reach(type->static_constructor());
    }

    void use_gc_statics(const TypeDesc* type) {
        if (!gc_statics_.insert(type).second) return;
        use_statics(type);
        const InitialStatics* statics = initial_state_ ? initial_state_->find(type) : nullptr;
        if (!statics || statics->filling_order == 0) return;
        result_.reachable.eager_constructors.push_back(type->static_constructor());
        reach(type->static_constructor());
    }

    void use_assembly(const Assembly* assembly) {
        if (earlier_ || !assembly || !assemblies_.insert(assembly).second) return;
        if (const MethodDesc* initializer = assembly->global_type()->static_constructor()) reach(initializer);
    }

    Reachability finish() {
        Reachable& reachable = result_.reachable;
        reachable.methods = sorted(methods_);
        reachable.constructed = sorted(constructed_);
        reachable.types = sorted(named_);
        reachable.caught = sorted(caught_);
        reachable.symbols.assign(symbols_.begin(), symbols_.end());
        std::ranges::sort(reachable.symbols, {}, &Symbol::stable_hash);
        for (CalledSlot& called : slots_) std::ranges::sort(called.receivers, ByStableHash(), &Receiver::type);
        std::ranges::sort(slots_, ByStableHash(), &CalledSlot::slot);
        reachable.slots = std::move(slots_);
        reachable.lazily_initialized = sorted(lazily_initialized_);
        sort_eager_constructors(reachable.eager_constructors, initial_state_);
        reachable.module_initializers =
            earlier_ ? earlier_->module_initializers : module_initializers_in_order(sorted(assemblies_));
        reachable.with_gc_statics = sorted(gc_statics_);
        reachable.with_thread_statics = sorted(thread_statics_);
        if (earlier_) reachable.reflected = earlier_->reflected;
        if (earlier_) reachable.initial_state = earlier_->initial_state;
        if (earlier_) reachable.memory_facts = earlier_->memory_facts;
        if (earlier_) reachable.set_templates(earlier_->templates);
        return std::move(result_);
    }

    using TypeSet = llvm::DenseSet<const TypeDesc*>;

    Runtime& runtime_;
    TypeSystem& types_;
    Workers& workers_;
    const Reachable* earlier_;
    const InitialState* initial_state_ = earlier_ ? earlier_->initial_state.get() : nullptr;
    const MethodDesc* run_class_constructor_;
    bool reflection_initializes_; // whether the program can run the static constructor of any type that it can name
    const MethodDesc* get_enum_values_;
    bool reflection_lists_enums_; // whether it can ask for an array of the values of any enum that it can name

    Reachability result_;
    const MethodDesc* from_ = nullptr; // whose needs are being met
    bool is_late_ = false;
    std::vector<const MethodDesc*> methods_;
    std::vector<ReachedMethod> wave_;
    std::vector<Question> questions_;
    std::vector<const Symbol*> pointed_to_;

    llvm::DenseMap<const MethodDesc*, unsigned> recursive_instantiations_;
    llvm::DenseSet<const MethodDesc*> called_;
    std::vector<CalledSlot> slots_;
    llvm::DenseMap<TypeFamily, Family> families_;
    llvm::SetVector<const Symbol*> symbols_;
    llvm::DenseSet<const Assembly*> assemblies_;
    llvm::SetVector<const TypeDesc*> named_, constructed_, exposed_, with_used_statics_;
    TypeSet caught_;
    TypeSet lazily_initialized_, gc_statics_, thread_statics_;
};

} // namespace

Reachability find_reachable(Runtime& runtime, Workers& workers, ExamineWave examine, FindLateRoots find_late_roots) {
    return Search(runtime, workers, nullptr).run(examine, find_late_roots);
}

Reachability find_reachable(Runtime& runtime, Workers& workers, ExamineWave examine, const Reachable* earlier) {
    std::vector<Root> late_roots = earlier->late_roots ? *earlier->late_roots : std::vector<Root>();
    return Search(runtime, workers, earlier).run(examine, [&](const Findings&) {
        return std::exchange(late_roots, {});
    });
}

} // namespace aotc

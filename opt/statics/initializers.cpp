#include "opt/statics/initializers.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_system.h"
#include "opt/program/field_uses.h"
#include "opt/program/reachable.h"
#include "opt/statics/filler.h"
#include "opt/statics/interpreter.h"
#include "opt/statics/snapshot.h"

#include <llvm/Support/SaveAndRestore.h>

#include <cstring>

namespace aotc {
namespace statics {
namespace {

constexpr uint64_t kMostBytesInRun = 1 << 20;
constexpr uint32_t kLongestChain = 16; // of constructors that trigger each other

using Kind = Storage::Kind;

// C# keeps the delegate for a method, or for a lambda that captures nothing, in a static that no source can name.
bool is_delegate_cache(const FieldDesc* field) {
    return field->is_in_static_area() && !field->is_init_only() && field->name().starts_with('<') &&
           (field->owner()->name().starts_with("<>c") || field->owner()->name().starts_with("<>O")) &&
           field->type()->is_delegate();
}

// The cache that the block ends by testing for null, and the way that it takes if so.
std::optional<std::pair<const FieldDesc*, Block>> find_cache_test(const Function& function, Block block) {
    const Value branch = function.terminator(block);
    if (function[branch].op != Op::Branch) return std::nullopt;
    const Value test = function.operand(branch, 0);
    if (function[test].op != Op::Compare || function[test].condition() > Condition::Ne ||
        function.constant_bits(function.operand(test, 1)) != 0)
        return std::nullopt;
    const Inst& load = function[function.operand(test, 0)];
    if (load.op != Op::Load || !load.field() || !is_delegate_cache(load.field())) return std::nullopt;
    return std::pair(load.field(), function[block].successors[function[test].condition() == Condition::Ne].to);
}

class Initializers : Environment {
public:
    Initializers(Runtime& runtime, const FieldUses& uses, llvm::ArrayRef<Function*> bodies)
        : runtime_(runtime), uses_(uses) {
        bodies_.reserve(bodies.size());
        for (const Function* body : bodies) bodies_[body->method] = body;
    }

    void fill_caches_of(const Function& function) {
        for (const Block block : function.all_blocks())
            if (const auto test = find_cache_test(function, block)) fill_cache(function, test->second, test->first);
    }

    // Whether its constructor has run.
    bool try_type(const TypeDesc* type) {
        if (const auto known = has_run_.find(type); known != has_run_.end()) return known->second;
        if (chain_ == kLongestChain || uses_.are_statics_shared(type)) return false;
        has_run_[type] = false;
        Run run(type);
        const llvm::SaveAndRestore current(run_, &run);
        const llvm::SaveAndRestore longer(chain_, chain_ + 1);
        Interpreter interpreter(runtime_, *this, run.arena);
        try {
            for (const StaticArea area : {StaticArea::Plain, StaticArea::Gc})
                run.areas[size_t(area)] = new_area(run.arena, type, area);
            interpreter.call(type->static_constructor(), {});
            commit(run);
        } catch (Declined& declined) {
            result_.refusals.push_back(
                {type->static_constructor(), std::move(declined.reason), interpreter.innermost()});
        } catch (const InputError& error) {
            result_.refusals.push_back({type->static_constructor(), std::string("fails: ") + error.what(), nullptr});
        }
        return has_run_[type];
    }

    Initialization finish() {
        for (const auto& [type, areas] : sealed_) {
            InitialStatics& statics = result_.state.statics[type];
            statics.plain = contents_of(*areas[size_t(StaticArea::Plain)]);
            statics.gc = contents_of(*areas[size_t(StaticArea::Gc)]);
        }
        return std::move(result_);
    }

private:
    using Areas = std::array<Storage*, 2>; // by StaticArea

    struct Run {
        explicit Run(const TypeDesc* type) : type(type) {}

        const TypeDesc* type; // whose statics it may change, if any
        Arena arena{kMostBytesInRun};
        Areas areas{};
    };

    const Function& body_of(const MethodDesc* method) override {
        const Function* body = bodies_.lookup(method);
        if (!body) decline("calls " + method->full_name() + ", which has no code");
        return *body;
    }

    void initialize(const TypeDesc* type) override {
        if (type != run_->type && !try_type(type)) decline("needs the static constructor of " + type->full_name());
    }

    Storage* statics(const TypeDesc* type, StaticArea area) override {
        return (type == run_->type ? run_->areas : sealed_areas(type))[size_t(area)];
    }

    Storage* storage_of(const Symbol* symbol) override {
        if (Storage* known = symbols_.lookup(symbol)) return known;
        Storage* storage = new_storage_for(symbol);
        storage->symbol = symbol;
        storage->is_sealed = true;
        storage->is_constant.resize(storage->bytes.size(), true);
        return symbols_[symbol] = storage;
    }

    // With as many of its bytes as are known and constant.
    Storage* new_storage_for(const Symbol* symbol) {
        if (symbol->kind == SymbolKind::StringLiteral) {
            Storage* string = lasting_.new_array(runtime_.types.well_known(WellKnown::String), symbol->text.size());
            std::memcpy(&string->bytes[layout::kStringCharacters], symbol->text.data(), 2 * symbol->text.size());
            return string;
        }
        Storage* storage = lasting_.allocate(symbol->is_object() ? Kind::Object : Kind::Symbol, 0);
        if (symbol->kind == SymbolKind::Singleton) storage->type = symbol->type;
        if (symbol->kind == SymbolKind::RuntimeType) storage->type = runtime_.types.well_known(WellKnown::RuntimeType);
        if (symbol->kind == SymbolKind::FieldData && symbol->field->is_init_only())
            llvm::append_range(storage->bytes, symbol->field->rva_data());
        return storage;
    }

    static Storage* new_area(Arena& arena, const TypeDesc* type, StaticArea area) {
        Storage* storage = arena.allocate(Kind::Statics, type->statics(area).size);
        storage->type = type;
        storage->area = area;
        return storage;
    }

    [[nodiscard]] bool is_never_set(const FieldDesc* field) const {
        return field->is_in_static_area() && !field->is_thread_static() && uses_.is_always_zero(field);
    }

    // Unless the type's constructor has run, all that is known are the statics that stay zero.
    Areas sealed_areas(const TypeDesc* type) {
        if (const auto known = sealed_.find(type); known != sealed_.end()) return known->second;
        const Areas areas = {new_area(lasting_, type, StaticArea::Plain), new_area(lasting_, type, StaticArea::Gc)};
        for (Storage* area : areas) {
            area->is_sealed = true;
            area->is_constant.resize(area->bytes.size());
        }
        for (const FieldDesc* field : type->fields())
            if (is_never_set(field))
                areas[size_t(field->static_area())]->is_constant.set(field->offset(),
                                                                     field->offset() + field->type()->size());
        return sealed_[type] = areas;
    }

    void commit(Run& run) {
        Storage& gc_area = *run.areas[size_t(StaticArea::Gc)];
        Snapshot snapshot(uses_);
        for (Storage* area : run.areas) snapshot.add_statics(*area);
        snapshot.place_objects(run.arena);
        const Filler filler(body_of(run.type->static_constructor()), uses_, gc_area, snapshot.heap_objects());

        snapshot.commit(result_.state, run.type->stable_hash());
        lasting_.adopt_sealed(run.arena);
        sealed_[run.type] = run.areas;
        InitialStatics& statics = result_.state.statics[run.type];
        has_run_[run.type] = statics.is_initialized = true;
        if (!filler.is_needed()) return;
        result_.fillers.push_back(filler.build());
        statics.filling_order = result_.fillers.size();
        for (const auto [word, object] : llvm::enumerate(gc_area.targets)) {
            const auto offset = uint32_t(word * kPointerSize);
            if (!object || object->symbol || !gc_area.is_constant[offset]) continue;
            statics.heap_objects.push_back({offset, object->type, object->type->is_array() ? object->length() : 0});
            if (!object->home) object->home = field_at(gc_area, offset);
        }
    }

    // The code at `start` makes the delegate and stores it. Afterwards every load folds, so no other store can run.
    void fill_cache(const Function& function, Block start, const FieldDesc* cache) {
        const TypeDesc* owner = cache->owner();
        if (uses_.are_statics_shared(owner) || (owner->static_constructor() && !try_type(owner))) return;
        Storage& area = *sealed_areas(owner)[size_t(StaticArea::Gc)];
        if (area.target_at(cache->offset())) return;
        Run run(nullptr);
        const llvm::SaveAndRestore current(run_, &run);
        Snapshot snapshot(uses_);
        Datum delegate;
        try {
            delegate = Interpreter(runtime_, *this, run.arena).run_until_store(function, start, cache);
            if (delegate.object().is_sealed) return;
            snapshot.add_object(delegate.object());
            snapshot.place_objects(run.arena);
        } catch (const Declined&) {
            return;
        }
        if (!snapshot.heap_objects().empty()) return;
        snapshot.commit(result_.state, cache->stable_hash());
        lasting_.adopt_sealed(run.arena);
        const llvm::SaveAndRestore unseal(area.is_sealed, false);
        store({&area, cache->offset()}, Access::Ref, delegate);
        area.is_constant.set(cache->offset(), cache->offset() + kPointerSize);
    }

    Runtime& runtime_;
    const FieldUses& uses_;
    llvm::DenseMap<const MethodDesc*, const Function*> bodies_;
    Arena lasting_;
    llvm::DenseMap<const Symbol*, Storage*> symbols_;
    llvm::DenseMap<const TypeDesc*, Areas> sealed_;
    llvm::DenseMap<const TypeDesc*, bool> has_run_; // false while it runs
    Run* run_ = nullptr;
    uint32_t chain_ = 0;
    Initialization result_;
};

} // namespace
} // namespace statics

Initialization run_initializers(Runtime& runtime, const Reachable& discovered, const FieldUses& uses,
                                llvm::ArrayRef<Function*> bodies) {
    statics::Initializers initializers(runtime, uses, bodies);
    for (const Function* body : bodies) initializers.fill_caches_of(*body);
    for (const TypeDesc* type : discovered.lazily_initialized) initializers.try_type(type);
    return initializers.finish();
}

} // namespace aotc

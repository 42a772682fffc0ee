// Finds the pack's helpers and exports, and keeps each assembly's substitutions. Everything is looked up on first use.
#include "frontend/runtime/runtime.h"

#include "frontend/il/supplied/synthetic.h"
#include "frontend/runtime/substitutions.h"
#include "frontend/types/attributes.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <mutex>
#include <shared_mutex>

namespace aotc {
namespace {

struct HelperRow {
    llvm::StringLiteral type, method;
    unsigned parameter_count;
    bool is_late;
};

constexpr HelperRow kHelpers[] = {
#define HELPER(name, type, method, parameters) {type, method, parameters, false},
#define LATE(name, type, method, parameters) {type, method, parameters, true},
#include "frontend/runtime/helpers.def"
};

// The CoreLib exports that the pack's archives refer to. The others serve only CoreLib's own RuntimeImports.
constexpr std::string_view kCallbacks[] = {
    "InitializeModules",
    "ProcessFinalizers",
    "ThreadEntryPoint",
    "RhpCalculateStackTraceWorker",
    "GetRuntimeException",
    "RuntimeFailFast",
    "AppendExceptionStackFrame",
    "GetSystemArrayEEType",
    "OnFirstChanceException",
    "OnUnhandledException",
    "RhThrowEx",
    "RhThrowHwEx",
    "RhRethrow",
    "RhExceptionHandling_FailedAllocation",
    "RhpCidResolve",
};

using ExportTable = llvm::StringMap<const MethodDesc*>;

ExportTable read_exports(const Assembly* assembly) {
    const metadata::Module& module = assembly->module();
    ExportTable exports;
    for (uint32_t row : module.rows(metadata::Table::CustomAttribute)) {
        const metadata::Token parent = module.custom_attribute(row).parent;
        if (parent.table() != metadata::Table::MethodDef) continue;
        const std::string_view name = module.attribute_name(row).name;
        if (name != "RuntimeExportAttribute" && name != "UnmanagedCallersOnlyAttribute") continue;
        const Attribute attribute = decode_attribute(assembly, row);
        const AttributeValue* symbol =
            attribute.fixed.empty() ? attribute.find_named("EntryPoint") : attribute.fixed.data();
        if (!symbol || symbol->is_null) continue;
        const MethodDesc* method = assembly->resolve_method(parent);
        if (const auto [entry, is_new] = exports.try_emplace(symbol->text, method); !is_new)
            module.fail(entry->second->full_name() + " and " + method->full_name() + " are both exported as \"" +
                        std::string(symbol->text) + "\"\n  give one another EntryPoint");
    }
    return exports;
}

std::vector<Export> library_exports(const Assembly* library) {
    std::vector<Export> exports;
    for (const auto& entry : read_exports(library)) exports.push_back({entry.first().str(), entry.second});
    if (exports.empty())
        library->module().fail("exports nothing; mark a static method [UnmanagedCallersOnly(EntryPoint = \"name\")]");
    std::ranges::sort(exports, {}, &Export::name);
    return exports;
}

} // namespace

struct Runtime::State {
    std::array<LazyPointer<MethodDesc>, std::size(kHelpers)> helpers;
    Lazy<ExportTable> exports;
    Lazy<std::vector<const TypeDesc*>> dynamic_implementations;

    std::shared_mutex substitutions_lock;
    llvm::DenseMap<const Assembly*, std::unique_ptr<Substitutions>> substitutions;
};

Runtime::Runtime(TypeSystem& types, TargetFacts target, Knobs knobs, Product product)
    : types(types), target(std::move(target)), knobs(std::move(knobs)), product(product),
      state_(std::make_unique<State>()) {}

Runtime::~Runtime() = default;

const MethodDesc* Runtime::helper(Helper which) {
    return state_->helpers[size_t(which)].get([&] {
        const HelperRow& row = kHelpers[size_t(which)];
        const auto [name_space, name] = row.type.rsplit('.');
        for (const MethodDesc* method : types.core_type(name_space, name)->methods())
            if (row.method == llvm::StringRef(method->name()) && !method->is_generic() &&
                method->signature().parameters.size() == row.parameter_count)
                return method;
        types.core_library()->module().fail("lacks " + row.type.str() + "." + row.method.str() +
                                            "; use the CoreLib of the NativeAOT runtime pack");
    });
}

std::vector<const MethodDesc*> Runtime::late_helpers() {
    std::vector<const MethodDesc*> methods;
    for (size_t index = 0; index < std::size(kHelpers); ++index)
        if (kHelpers[index].is_late) methods.push_back(helper(Helper(index)));
    return methods;
}

std::vector<Export> Runtime::exports() {
    const MethodDesc* main = product == Product::Program ? il::managed_main(types) : il::library_startup(types);
    std::vector<Export> needed = {{std::string(main->name()), main}};
    for (std::string_view name : kCallbacks) {
        const MethodDesc* method = find_export(name);
        if (!method)
            types.core_library()->module().fail("does not export " + std::string(name) +
                                                "; use the CoreLib of the NativeAOT runtime pack");
        needed.push_back({std::string(name), method});
    }
    if (product == Product::Library) llvm::append_range(needed, library_exports(types.entry_assembly()));
    return needed;
}

const MethodDesc* Runtime::find_export(std::string_view name) {
    return state_->exports.get([&] { return read_exports(types.core_library()); }).lookup(name);
}

std::optional<bool> Runtime::feature_switch(std::string_view name) const {
    const auto found = knobs.find(name);
    return found == knobs.end() ? std::nullopt : parse_boolean(found->second);
}

const Substitutions& Runtime::substitutions(const Assembly* assembly) {
    {
        const std::shared_lock reading(state_->substitutions_lock);
        if (auto found = state_->substitutions.find(assembly); found != state_->substitutions.end())
            return *found->second;
    }
    auto fresh = std::make_unique<Substitutions>(read_substitutions(*this, assembly));
    const std::scoped_lock writing(state_->substitutions_lock);
    return *state_->substitutions.try_emplace(assembly, std::move(fresh)).first->second;
}

const std::vector<const TypeDesc*>& Runtime::dynamic_implementations() {
    return state_->dynamic_implementations.get([&] { return il::find_dynamic_implementations(types); });
}

// A module initializer is the static constructor of <Module>. Start-up runs it, but later than the eager ones.
bool Runtime::has_lazy_class_constructor(const TypeDesc* type) {
    return type->static_constructor() && type != type->assembly()->global_type() && !has_eager_class_constructor(type);
}

bool Runtime::has_eager_class_constructor(const TypeDesc* type) {
    return type->assembly() == types.core_library() && type->static_constructor() &&
           type->has_attribute(kCompilerServices, "EagerStaticClassConstructionAttribute");
}

} // namespace aotc

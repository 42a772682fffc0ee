// What the compiler's names mean is a convention of Roslyn's, on which every .NET debugger relies.
#include "backend/debug/variables.h"

#include "backend/debug/dwarf.h"
#include "frontend/il/body.h"
#include "frontend/il/supplied.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::debug {
namespace {

constexpr std::string_view kThis = "this";
constexpr unsigned kMostLinks = 16; // from a closure to those of enclosing scopes

const TypeDesc* referent(const TypeDesc* type) {
    return type->is_byref() || type->is_pointer() ? type->element() : type;
}

bool is_state_machine(llvm::StringRef type) {
    return type.starts_with('<') && type.rsplit('>').second.starts_with('d');
}

bool holds_variables(const TypeDesc* type) {
    const llvm::StringRef name = referent(type)->name();
    return name.starts_with("<>c") || is_state_machine(name);
}

// A hoisted local is "<x>5__N", or "<>8__N" if it is a closure. N counts from 1.
std::optional<size_t> hoisted_index(llvm::StringRef field) {
    llvm::StringRef suffix = field.rsplit('>').second;
    size_t number = 0;
    if ((!suffix.consume_front("5__") && !suffix.consume_front("8__")) || suffix.getAsInteger(10, number)) return {};
    return number - 1;
}

class Collector {
public:
    explicit Collector(const il::MethodSource& source) : source_(source) {}

    void add(Variable variable, unsigned links = 0) {
        if (holds_variables(variable.type)) return add_fields(variable, links);
        const auto is_this = [](const Variable& other) { return other.name == kThis; };
        if (variable.name.empty() || variable.name.starts_with('<') || variable.name.starts_with("CS$")) return;
        if (is_this(variable) && llvm::any_of(variables, is_this)) return;
        variables.push_back(std::move(variable));
    }

    std::vector<Variable> variables;

private:
    void add_fields(const Variable& holder, unsigned links) {
        for (const FieldDesc* field : referent(holder.type)->fields()) {
            if (field->is_static()) continue;
            Variable variable{source_name(field->name()), field->type(), holder.address, holder.scope};
            if (!holder.type->is_value_type()) variable.address.u8(DW_OP_deref);
            variable.address.u8(DW_OP_plus_uconst);
            variable.address.uleb128(field->offset());
            if (const auto index = hoisted_index(field->name()); index && *index < source_.hoisted_scopes.size())
                variable.scope = source_.hoisted_scopes[*index];
            // The closures around one that the method made are the method's own variables too.
            if (holds_variables(variable.type) && (holder.scope || links == kMostLinks)) continue;
            add(std::move(variable), links + 1);
        }
    }

    const il::MethodSource& source_;
};

} // namespace

std::string_view source_name(std::string_view field_name) {
    if (field_name == "<>4__this") return kThis;
    const size_t end = field_name.rfind('>');
    return field_name.starts_with('<') && end != std::string_view::npos && end > 1 ? field_name.substr(1, end - 1)
                                                                                   : field_name;
}

std::vector<Variable> variables_of(Runtime& runtime, const MethodDesc* method, const il::MethodSource& source,
                                   const CodeMap& map) {
    const Signature& signature = method->signature();
    const size_t first_parameter = signature.has_this && !signature.explicit_this;
    const size_t first_local = first_parameter + signature.parameters.size();
    const il::Body body = il::body_to_compile(runtime, method);
    Collector collector(source);
    for (const auto [number, offset] : map.variables) {
        Chunk address;
        address.u8(DW_OP_fbreg);
        address.sleb128(offset);
        if (number < first_parameter) {
            const TypeDesc* owner = method->owner();
            collector.add({kThis, owner->is_value_type() ? owner->pointer_type() : owner, address, {}, true});
        } else if (number < first_local) {
            const size_t index = number - first_parameter;
            const std::string_view name = index < source.parameter_names.size() ? source.parameter_names[index] : "";
            collector.add({name, signature.parameters[index], address, {}, true});
        } else {
            for (const metadata::NamedLocal& local : source.locals) {
                if (local.index != number - first_local) continue;
                const TypeDesc* type = body.locals[local.index].type;
                // A closure's copy of a parameter must hide the parameter, which takes a scope of its own.
                const bool is_everywhere = local.scope.contains(0) && !holds_variables(type) &&
                                           local.scope.contains(source.statements.back().il_offset);
                collector.add({local.name, type, address, is_everywhere ? std::nullopt : std::optional(local.scope)});
            }
        }
    }
    return std::move(collector.variables);
}

} // namespace aotc::debug

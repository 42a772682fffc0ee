// Reads an assembly's substitutions. An assembly speaks only for itself, so the result does not depend on which others
// are open. An entry that names nothing is ignored, as the trimmer may have removed its subject already.
#include "frontend/runtime/substitutions.h"

#include "frontend/runtime/linker_xml.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/attributes.h"

namespace aotc {
namespace {

using llvm::StringRef;
using metadata::Table;

// The value that one attribute of a Boolean property dictates.
std::optional<bool> dictated_value(const Runtime& runtime, const Assembly* assembly, uint32_t attribute_row) {
    const auto [name_space, name] = assembly->module().attribute_name(attribute_row);
    const bool is_switch = name == "FeatureSwitchDefinitionAttribute";
    if (name_space != "System.Diagnostics.CodeAnalysis" || (!is_switch && name != "FeatureGuardAttribute")) return {};
    const Attribute attribute = decode_attribute(assembly, attribute_row);
    if (attribute.fixed.size() != 1) return {};
    if (is_switch) return runtime.feature_switch(attribute.fixed[0].text);
    const StringRef guarded = StringRef(attribute.fixed[0].text).split(',').first;
    if (guarded == "System.Diagnostics.CodeAnalysis.RequiresDynamicCodeAttribute" ||
        guarded == "System.Diagnostics.CodeAnalysis.RequiresUnreferencedCodeAttribute")
        return false;
    return {};
}

const MethodDesc* static_boolean_getter(const Assembly* assembly, metadata::Token property) {
    constexpr uint16_t kGetter = 2; // ECMA-335 II.23.1.12
    for (uint32_t row : assembly->module().semantics_of(property)) {
        const metadata::MethodSemanticsRow accessor = assembly->module().method_semantics(row);
        if (accessor.semantics != kGetter) continue;
        const MethodDesc* getter = assembly->resolve_method(accessor.method);
        if (getter->is_static() && getter->signature().result->kind() == TypeKind::Boolean) return getter;
    }
    return nullptr;
}

void read_properties(const Runtime& runtime, const Assembly* assembly, Substitutions& out) {
    const metadata::Module& module = assembly->module();
    for (uint32_t row : module.rows(Table::CustomAttribute)) {
        const metadata::Token parent = module.token_cell(Table::CustomAttribute, row, 0);
        if (parent.table() != Table::Property) continue;
        const std::optional<bool> value = dictated_value(runtime, assembly, row);
        const MethodDesc* getter = value ? static_boolean_getter(assembly, parent) : nullptr;
        if (!getter) continue;
        // A switch outranks a guard on the same property.
        const Stub stub = {Stub::Kind::Integer, *value};
        if (module.attribute_name(row).name == "FeatureGuardAttribute")
            out.methods.try_emplace(getter->token().row(), stub);
        else
            out.methods[getter->token().row()] = stub;
    }
}

// Only integers, Booleans among them, are substituted. For any other value the member stays as it is written.
std::optional<int64_t> parse_integer(StringRef text, const TypeDesc* type) {
    const TypeKind kind = type->underlying()->kind();
    if (kind == TypeKind::Boolean) return parse_boolean(text);
    int64_t value = 0;
    if (kind < TypeKind::I1 || kind > TypeKind::U8 || text.getAsInteger(10, value)) return {};
    return value;
}

class XmlReader {
public:
    XmlReader(const Assembly* assembly, Substitutions& out) : assembly_(assembly), out_(out) {}

    // `type` is that of the innermost <type> around `element`.
    void read(const XmlElement& element, const TypeDesc* type) {
        const StringRef tag = element.tag;
        if (tag == "method" && type) return read_method(element, type);
        if (tag == "field" && type) return read_field(element, type);
        if (tag == "resource" && element.attribute("action") == "remove")
            out_.removed_resources.emplace_back(element.attribute("name").value_or(""));
        if (tag == "assembly" && !is_ours(element)) return;
        if (tag == "type") {
            type = find_linker_type(assembly_, element.attribute(type ? "name" : "fullname").value_or(""), type);
            if (!type || type->assembly() != assembly_) return;
        }
        for (const XmlElement& child : element.children) read(child, type);
    }

private:
    bool is_ours(const XmlElement& element) const {
        return element.attribute("fullname").value_or("").split(',').first.equals_insensitive(assembly_->name());
    }

    static std::optional<Stub> stub_for(const XmlElement& element, const MethodDesc* method) {
        const std::optional<StringRef> body = element.attribute("body"), text = element.attribute("value");
        if (body == "remove") return Stub{Stub::Kind::Removed};
        if (body != "stub") return {};
        if (!text) return Stub{Stub::Kind::Default};
        if (const auto value = parse_integer(*text, method->signature().result))
            return Stub{Stub::Kind::Integer, *value};
        return {};
    }

    void read_method(const XmlElement& element, const TypeDesc* type) {
        for (const MethodDesc* method : type->methods()) {
            if (!is_named_by(element, method)) continue;
            if (const std::optional<Stub> stub = stub_for(element, method)) out_.methods[method->token().row()] = *stub;
        }
    }

    void read_field(const XmlElement& element, const TypeDesc* type) {
        const FieldDesc* field = type->find_field(element.attribute("name").value_or(""));
        if (!field || !field->is_static()) return;
        if (const auto value = parse_integer(element.attribute("value").value_or(""), field->type()))
            out_.fields[field->token().row()] = *value;
    }

    const Assembly* assembly_;
    Substitutions& out_;
};

} // namespace

Substitutions read_substitutions(const Runtime& runtime, const Assembly* assembly) {
    Substitutions substitutions;
    read_properties(runtime, assembly, substitutions);
    if (const std::optional<XmlElement> root = read_linker_xml(runtime, assembly, "ILLink.Substitutions.xml"))
        XmlReader(assembly, substitutions).read(*root, nullptr);
    return substitutions;
}

std::optional<bool> parse_boolean(std::string_view text) {
    if (StringRef(text).equals_insensitive("true")) return true;
    if (StringRef(text).equals_insensitive("false")) return false;
    return {};
}

} // namespace aotc

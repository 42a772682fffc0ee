// Reads an assembly's substitutions. An assembly speaks only for itself, so the result does not depend on which others
// are open. An entry that names nothing is ignored, as the trimmer may have removed its subject already.
#include "frontend/runtime/substitutions.h"

#include "frontend/runtime/resources.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/attributes.h"

#include <libxml/parser.h>
#include <llvm/ADT/StringExtras.h>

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

std::string spell(const TypeDesc* type, const MethodDesc* method);

std::string spell(TypeList types, const MethodDesc* method) {
    return llvm::join(llvm::map_range(types, [&](const TypeDesc* type) { return spell(type, method); }), ",");
}

// A type in the signature of `method`, as the XML writes it.
std::string spell(const TypeDesc* type, const MethodDesc* method) {
    if (type->is_generic_parameter()) {
        const metadata::Module& module = method->assembly()->module();
        const metadata::Token owner =
            type->kind() == TypeKind::TypeParameter ? method->owner()->token() : method->token();
        return std::string(
            module.generic_param(*module.generic_params_of(owner).begin() + type->parameter_index()).name);
    }
    if (type->is_vector()) return spell(type->element(), method) + "[]";
    if (type->is_byref()) return spell(type->element(), method) + "&";
    if (type->is_pointer()) return spell(type->element(), method) + "*";
    if (!type->is_named()) return type->full_name();
    if (type->is_instantiation())
        return spell(type->definition(), method) + "<" + spell(type->arguments(), method) + ">";
    if (type->enclosing_type()) return spell(type->enclosing_type(), method) + "/" + std::string(type->name());
    return std::string(type->name_space()) + (type->name_space().empty() ? "" : ".") + std::string(type->name());
}

bool has_signature(const MethodDesc* method, StringRef text) {
    const std::string name = " " + std::string(method->name()) + "(";
    if (!text.contains(name)) return false; // before the signature opens other assemblies
    const Signature& signature = method->signature();
    return text == spell(signature.result, method) + name + spell(signature.parameters, method) + ")";
}

// Only integers, Booleans among them, are substituted. For any other value the member stays as it is written.
std::optional<int64_t> parse_integer(StringRef text, const TypeDesc* type) {
    const TypeKind kind = type->underlying()->kind();
    if (kind == TypeKind::Boolean) return parse_boolean(text);
    int64_t value = 0;
    if (kind < TypeKind::I1 || kind > TypeKind::U8 || text.getAsInteger(10, value)) return {};
    return value;
}

StringRef text_of(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

std::optional<StringRef> attribute(const xmlNode* element, StringRef name) {
    for (const xmlAttr* attribute = element->properties; attribute; attribute = attribute->next)
        if (text_of(attribute->name) == name) return attribute->children ? text_of(attribute->children->content) : "";
    return {};
}

class XmlReader {
public:
    XmlReader(const Runtime& runtime, const Assembly* assembly, Substitutions& out)
        : runtime_(runtime), assembly_(assembly), out_(out) {}

    // `type` is that of the innermost <type> around `element`.
    void read(const xmlNode* element, const TypeDesc* type) {
        if (element->type != XML_ELEMENT_NODE || !applies(element)) return;
        const StringRef tag = text_of(element->name);
        if (tag == "method" && type) return read_method(element, type);
        if (tag == "field" && type) return read_field(element, type);
        if (tag == "assembly" && !is_ours(element)) return;
        if (tag == "type") {
            type = find_type(attribute(element, type ? "name" : "fullname").value_or(""), type);
            if (!type) return;
        }
        for (const xmlNode* child = element->children; child; child = child->next) read(child, type);
    }

private:
    bool applies(const xmlNode* element) const {
        const std::optional<StringRef> feature = attribute(element, "feature");
        if (!feature) return true;
        if (const std::optional<bool> setting = runtime_.feature_switch(*feature))
            return setting == parse_boolean(attribute(element, "featurevalue").value_or(""));
        return parse_boolean(attribute(element, "featuredefault").value_or("")).value_or(false);
    }

    bool is_ours(const xmlNode* element) const {
        return attribute(element, "fullname").value_or("").split(',').first.equals_insensitive(assembly_->name());
    }

    const TypeDesc* find_type(StringRef path, const TypeDesc* enclosing) const {
        const auto [first, rest] = path.split('/');
        const auto [name_space, name] = first.contains('.') ? first.rsplit('.') : std::pair(StringRef(), first);
        const TypeDesc* type =
            enclosing ? assembly_->find_nested_type(enclosing, first) : assembly_->find_type(name_space, name);
        if (!type || type->assembly() != assembly_) return nullptr;
        return rest.empty() ? type : find_type(rest, type);
    }

    static std::optional<Stub> stub_for(const xmlNode* element, const MethodDesc* method) {
        const std::optional<StringRef> body = attribute(element, "body"), text = attribute(element, "value");
        if (body == "remove") return Stub{Stub::Kind::Removed};
        if (body != "stub") return {};
        if (!text) return Stub{Stub::Kind::Default};
        if (const auto value = parse_integer(*text, method->signature().result))
            return Stub{Stub::Kind::Integer, *value};
        return {};
    }

    void read_method(const xmlNode* element, const TypeDesc* type) {
        const std::optional<StringRef> signature = attribute(element, "signature"), name = attribute(element, "name");
        for (const MethodDesc* method : type->methods()) {
            if (signature ? !has_signature(method, *signature) : name != StringRef(method->name())) continue;
            if (const std::optional<Stub> stub = stub_for(element, method)) out_.methods[method->token().row()] = *stub;
        }
    }

    void read_field(const xmlNode* element, const TypeDesc* type) {
        const FieldDesc* field = type->find_field(attribute(element, "name").value_or(""));
        if (!field || !field->is_static()) return;
        if (const auto value = parse_integer(attribute(element, "value").value_or(""), field->type()))
            out_.fields[field->token().row()] = *value;
    }

    const Runtime& runtime_;
    const Assembly* assembly_;
    Substitutions& out_;
};

void read_xml(const Runtime& runtime, const Assembly* assembly, Substitutions& out) {
    const std::optional<metadata::Bytes> text = find_resource(assembly, "ILLink.Substitutions.xml");
    if (!text) return;
    [[maybe_unused]] static const bool initialized = (xmlInitParser(), true); // one thread must be first
    const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
        xmlReadMemory(reinterpret_cast<const char*>(text->data()), int(text->size()), nullptr, nullptr,
                      XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING),
        xmlFreeDoc);
    if (!document) assembly->module().fail("the resource ILLink.Substitutions.xml is not well-formed XML");
    XmlReader(runtime, assembly, out).read(xmlDocGetRootElement(document.get()), nullptr);
}

} // namespace

Substitutions read_substitutions(const Runtime& runtime, const Assembly* assembly) {
    Substitutions substitutions;
    read_properties(runtime, assembly, substitutions);
    read_xml(runtime, assembly, substitutions);
    return substitutions;
}

std::optional<bool> parse_boolean(std::string_view text) {
    if (StringRef(text).equals_insensitive("true")) return true;
    if (StringRef(text).equals_insensitive("false")) return false;
    return {};
}

} // namespace aotc

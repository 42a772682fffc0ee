#include "frontend/runtime/linker_xml.h"

#include "frontend/runtime/resources.h"
#include "frontend/runtime/runtime.h"
#include "frontend/runtime/substitutions.h"
#include "frontend/types/names.h"

#include <libxml/parser.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace aotc {
namespace {

using llvm::StringRef;

std::string text_of(const xmlChar* text) { return text ? reinterpret_cast<const char*>(text) : ""; }

bool applies(const Runtime& runtime, const XmlElement& element) {
    const std::optional<StringRef> feature = element.attribute("feature");
    if (!feature) return true;
    if (const std::optional<bool> setting = runtime.feature_switch(*feature))
        return setting == parse_boolean(element.attribute("featurevalue").value_or(""));
    return parse_boolean(element.attribute("featuredefault").value_or("")).value_or(false);
}

XmlElement convert(const Runtime& runtime, const xmlNode* node) {
    XmlElement element{text_of(node->name), xmlGetLineNo(node)};
    for (const xmlAttr* attribute = node->properties; attribute; attribute = attribute->next)
        element.attributes.emplace_back(text_of(attribute->name),
                                        attribute->children ? text_of(attribute->children->content) : "");
    if (!applies(runtime, element)) return {};
    for (const xmlNode* child = node->children; child; child = child->next)
        if (child->type == XML_ELEMENT_NODE) element.children.push_back(convert(runtime, child));
    return element;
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
    return linker_name(type);
}

bool has_signature(const MethodDesc* method, StringRef text) {
    const std::string name = " " + std::string(method->name()) + "(";
    if (!text.contains(name)) return false; // before the signature opens other assemblies
    const Signature& signature = method->signature();
    return text == spell(signature.result, method) + name + spell(signature.parameters, method) + ")";
}

} // namespace

std::optional<StringRef> XmlElement::attribute(StringRef name) const {
    for (const auto& [key, value] : attributes)
        if (key == name) return value;
    return {};
}

XmlElement parse_linker_xml(const Runtime& runtime, StringRef text, const std::string& source) {
    [[maybe_unused]] static const bool initialized = (xmlInitParser(), true); // one thread must be first
    xmlResetLastError();
    const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
        xmlReadMemory(text.data(), int(text.size()), nullptr, nullptr,
                      XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING),
        xmlFreeDoc);
    if (document) return convert(runtime, xmlDocGetRootElement(document.get()));
    const xmlError* error = xmlGetLastError();
    const std::string cause =
        error && error->message ? llvm::formatv(": line {0}: {1}", error->line, StringRef(error->message).trim()).str()
                                : "";
    throw InputError(source + " is not well-formed XML" + cause);
}

std::optional<XmlElement> read_linker_xml(const Runtime& runtime, const Assembly* assembly, std::string_view resource) {
    const std::optional<metadata::Bytes> text = find_resource(assembly, resource);
    if (!text) return {};
    return parse_linker_xml(runtime, metadata::as_text(*text),
                            assembly->path() + ": the resource " + std::string(resource));
}

const TypeDesc* find_linker_type(const Assembly* assembly, StringRef path, const TypeDesc* enclosing) {
    const size_t end = path.find_first_of("/+");
    const StringRef first = path.take_front(end);
    const auto [name_space, name] = first.contains('.') ? first.rsplit('.') : std::pair(StringRef(), first);
    const TypeDesc* type =
        enclosing ? enclosing->assembly()->find_nested_type(enclosing, first) : assembly->find_type(name_space, name);
    return type && end != StringRef::npos ? find_linker_type(assembly, path.substr(end + 1), type) : type;
}

std::string linker_name(const TypeDesc* definition) {
    if (!definition->enclosing_type()) return qualified_name(definition->name_space(), definition->name());
    return linker_name(definition->enclosing_type()) + "/" + std::string(definition->name());
}

bool is_named_by(const XmlElement& element, const MethodDesc* method) {
    const std::optional<StringRef> signature = element.attribute("signature");
    return signature ? has_signature(method, *signature) : element.attribute("name") == StringRef(method->name());
}

} // namespace aotc

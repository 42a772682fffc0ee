// A descriptor is the XML that Microsoft documents for its trimmer. An element without children keeps all it holds.
#include "opt/reflection/descriptors.h"

#include "frontend/runtime/substitutions.h"
#include "frontend/types/attributes.h"
#include "frontend/types/type_name.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>

namespace aotc::reflection {
namespace {

using llvm::StringRef;

constexpr Members kAllButNestedTypes = kAnyMember & ~kNestedTypes;

// A field, property or event is named alone, or after its type.
StringRef member_name(const XmlElement& element) {
    if (const std::optional<StringRef> name = element.attribute("name")) return *name;
    const StringRef signature = element.attribute("signature").value_or("");
    return signature.substr(signature.rfind(' ') + 1);
}

// Only `*` is special: the names of compilers' types have brackets.
bool matches(StringRef name, StringRef pattern) {
    llvm::SmallVector<StringRef, 4> parts;
    pattern.split(parts, '*');
    if (parts.size() == 1) return name == pattern;
    if (!name.consume_front(parts.front()) || !name.consume_back(parts.back())) return false;
    // The earliest place for each part leaves the most room for the others.
    for (const StringRef part : llvm::ArrayRef(parts).drop_front().drop_back()) {
        const size_t place = name.find(part);
        if (place == StringRef::npos) return false;
        name = name.drop_front(place + part.size());
    }
    return true;
}

// In a documentation ID, a nested type follows a dot, like a namespace's.
const TypeDesc* find_documented_type(const Assembly* assembly, StringRef name) {
    if (const TypeDesc* type = find_linker_type(assembly, name)) return type;
    const auto [outer, inner] = name.rsplit('.');
    const TypeDesc* enclosing = inner.empty() ? nullptr : find_documented_type(assembly, outer);
    return enclosing ? find_linker_type(assembly, inner, enclosing) : nullptr;
}

void keep_dependency(Keeper& keeper, const TypeDesc* type, const Attribute& dependency) {
    const std::vector<AttributeValue>& arguments = dependency.fixed;
    if (arguments.size() == 2) type = parse_type_name(arguments[1].text, type->assembly());
    if (arguments.size() == 3)
        type = find_documented_type(type->system().get_assembly(arguments[2].text), arguments[1].text);
    if (!type || arguments.empty()) return;
    keeper.type(type);
    if (!arguments[0].type->is_string()) return keeper.members(type, Members(arguments[0].bits));
    // All the overloads are kept. A signature writes # for the dots of a name.
    std::string name = StringRef(arguments[0].text).take_until([](char c) { return c == '(' || c == '`'; }).str();
    std::ranges::replace(name, '#', '.');
    if (!name.empty()) keeper.declared_members(type, kAnyMember, name);
}

} // namespace

std::vector<const TypeDesc*> loadable_types(const Assembly* assembly) {
    std::vector<const TypeDesc*> types;
    for (const uint32_t row : llvm::drop_begin(assembly->module().rows(metadata::Table::TypeDef)))
        if_loadable([&] { types.push_back(assembly->resolve_type({metadata::Table::TypeDef, row})); });
    return types;
}

void keep_dependencies(Keeper& keeper, const TypeDesc* owner, metadata::Token member) {
    if_loadable([&] {
        for (const Attribute& dependency :
             find_attributes(owner->assembly(), member, kCodeAnalysis, "DynamicDependencyAttribute"))
            if_loadable([&] { keep_dependency(keeper, owner, dependency); });
    });
}

void Descriptors::read_file(const std::string& path) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) throw InputError(path + ": cannot read the descriptor: " + file.getError().message());
    const XmlElement root = parse_linker_xml(runtime_, (*file)->getBuffer(), path + ": the descriptor");
    if (!root.tag.empty() && root.tag != "linker")
        throw InputError(path + ": not a descriptor: its root element is <" + root.tag + ">, and not <linker>");
    file_ = path;
    for (const XmlElement& element : root.children) read_assembly(element, nullptr);
    file_.clear();
}

void Descriptors::read_embedded(const Assembly* assembly) {
    if (const std::optional<XmlElement> root = read_linker_xml(runtime_, assembly, "ILLink.Descriptors.xml"))
        for (const XmlElement& element : root->children) read_assembly(element, assembly);
}

void Descriptors::root_assembly(const std::string& name) {
    const Assembly* assembly = runtime_.types.find_assembly(name);
    if (!assembly)
        throw InputError(
            "--root-assembly " + name +
            ": the program has no assembly of that name"
            "\n  give the name without a folder or .dll, and the file with -r unless it is beside the program");
    keep_assembly(assembly);
}

void Descriptors::keep_assembly(const Assembly* assembly) {
    keeper_.assembly(assembly);
    for (const TypeDesc* type : loadable_types(assembly)) {
        keeper_.type(type);
        keeper_.declared_members(type, kAllButNestedTypes);
    }
}

// `home` is the assembly that holds the descriptor, if one does.
void Descriptors::read_assembly(const XmlElement& element, const Assembly* home) {
    if (element.tag.empty()) return;
    const StringRef name = element.attribute("fullname").value_or("").split(',').first.trim();
    const Assembly* assembly = name == "*" ? home : runtime_.types.find_assembly(name);
    if (element.tag != "assembly" || !assembly) return warn_of(element);
    const std::optional<StringRef> preserve = element.attribute("preserve");
    if (preserve ? preserve == "all" : element.children.empty()) return keep_assembly(assembly);
    keeper_.assembly(assembly);
    for (const XmlElement& child : element.children) read_types(child, assembly, nullptr);
}

void Descriptors::read_types(const XmlElement& element, const Assembly* assembly, const TypeDesc* enclosing) {
    if (element.tag.empty()) return;
    std::string pattern = element.attribute(enclosing ? "name" : "fullname").value_or("").str();
    std::vector<const TypeDesc*> types;
    if (element.tag == "namespace" || (element.tag == "type" && !enclosing && StringRef(pattern).contains('*'))) {
        for (const TypeDesc* type : loadable_types(assembly))
            if (element.tag == "type" ? matches(linker_name(type), pattern)
                                      : !type->enclosing_type() && type->name_space() == pattern)
                types.push_back(type);
    } else if (element.tag == "type") {
        if_loadable([&] {
            if (const TypeDesc* type = find_linker_type(assembly, pattern, enclosing)) types.push_back(type);
        });
    }
    if (types.empty()) warn_of(element);
    const bool is_required = parse_boolean(element.attribute("required").value_or("")).value_or(true);
    for (const TypeDesc* type : types) {
        if (is_required)
            read_type(element, type);
        else
            conditional_.push_back({type, element});
    }
}

void Descriptors::read_type(const XmlElement& element, const TypeDesc* type) {
    keeper_.type(type);
    const StringRef preserve = element.attribute("preserve").value_or(element.children.empty() ? "all" : "nothing");
    keeper_.declared_members(type, llvm::StringSwitch<Members>(preserve)
                                       .CaseLower("nothing", 0)
                                       .CaseLower("fields", kFields)
                                       .CaseLower("methods", kMethods | kConstructors)
                                       .Default(kAnyMember));
    for (const XmlElement& child : element.children) {
        if (child.tag == "type")
            read_types(child, type->assembly(), type);
        else if (!child.tag.empty() && !read_member(child, type))
            warn_of(child);
    }
}

// Says whether the element names any.
bool Descriptors::read_member(const XmlElement& element, const TypeDesc* type) {
    bool is_found = false;
    const auto keep = [&](const MethodDesc* method) {
        keeper_.method(method);
        is_found = true;
    };
    if (element.tag == "method") {
        for (const MethodDesc* method : type->methods())
            if_loadable([&] {
                if (is_named_by(element, method)) keep(method);
            });
    } else if (element.tag == "property" || element.tag == "event") {
        for (const Association& association : associations_of(type))
            if (StringRef(association.name) == member_name(element))
                for (const Accessor& accessor : association.accessors) keep(accessor.method);
    } else if (const FieldDesc* field = element.tag == "field" ? type->find_field(member_name(element)) : nullptr) {
        keeper_.field(field);
        is_found = true;
    }
    return is_found;
}

void Descriptors::apply_conditional() {
    for (Conditional& entry : std::exchange(conditional_, {})) {
        if (keeper_.has_noted(entry.type))
            read_type(entry.element, entry.type);
        else
            conditional_.push_back(std::move(entry));
    }
}

void Descriptors::warn_of(const XmlElement& element) {
    if (file_.empty()) return;
    const StringRef name =
        element.attribute("fullname")
            .value_or(element.attribute("signature").value_or(element.attribute("name").value_or("")));
    warnings.push_back(llvm::formatv("{0}:{1}: <{2}> \"{3}\" names nothing in the program, and is ignored", file_,
                                     element.line, element.tag, name));
}

} // namespace aotc::reflection

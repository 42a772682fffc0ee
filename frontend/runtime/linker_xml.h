// The XML in which .NET's trimmer is told what to replace (substitutions) and what to keep (descriptors). Both kinds
// name assemblies, types and members alike, and may make an element depend on a feature switch.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace aotc {

class Assembly;
class MethodDesc;
class Runtime;
class TypeDesc;

// One that a feature switch rules out is empty, and has no tag.
struct XmlElement {
    std::string tag;
    long line = 0;
    std::vector<std::pair<std::string, std::string>> attributes;
    std::vector<XmlElement> children;

    [[nodiscard]] std::optional<llvm::StringRef> attribute(llvm::StringRef name) const;
};

// The root element. Throws InputError, starting with `source`, if the text is not well-formed.
XmlElement parse_linker_xml(const Runtime& runtime, llvm::StringRef text, const std::string& source);
// Of an embedded resource, if the assembly has it.
std::optional<XmlElement> read_linker_xml(const Runtime& runtime, const Assembly* assembly, std::string_view resource);

// By a path such as "Name.Space.Outer/Inner", or "Inner" within `enclosing`. Null if there is none.
const TypeDesc* find_linker_type(const Assembly* assembly, llvm::StringRef path, const TypeDesc* enclosing = nullptr);
// The path of a type definition.
std::string linker_name(const TypeDesc* definition);
// Whether a <method> names it, by `signature` or else by `name`.
bool is_named_by(const XmlElement& element, const MethodDesc* method);

} // namespace aotc

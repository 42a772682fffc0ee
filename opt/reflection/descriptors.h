// What is kept because someone says so: descriptor files, rooted assemblies and [DynamicDependency].
#pragma once

#include "frontend/runtime/linker_xml.h"
#include "opt/reflection/keeper.h"

namespace aotc::reflection {

class Descriptors {
public:
    Descriptors(Runtime& runtime, Keeper& keeper) : runtime_(runtime), keeper_(keeper) {}

    // These throw InputError for a file or an assembly that cannot be read.
    void read_file(const std::string& path);
    void read_embedded(const Assembly* assembly);
    void root_assembly(const std::string& name);

    // Serves the entries that hold only for a type that the program has for another reason.
    void apply_conditional();

    // Of entries in files that name nothing. A library's own may name what was trimmed before it was shipped.
    std::vector<std::string> warnings;

private:
    struct Conditional {
        const TypeDesc* type;
        XmlElement element;
    };

    void keep_assembly(const Assembly* assembly);
    void read_assembly(const XmlElement& element, const Assembly* assembly);
    void read_types(const XmlElement& element, const Assembly* assembly, const TypeDesc* enclosing);
    void read_type(const XmlElement& element, const TypeDesc* type);
    bool read_member(const XmlElement& element, const TypeDesc* type);
    void warn_of(const XmlElement& element);

    Runtime& runtime_;
    Keeper& keeper_;
    std::string file_; // being read; empty for a resource
    std::vector<Conditional> conditional_;
};

// Keeps what the [DynamicDependency] attributes of a method or a field of `owner` name.
void keep_dependencies(Keeper& keeper, const TypeDesc* owner, metadata::Token member);

// The type definitions that load, but for <Module>.
std::vector<const TypeDesc*> loadable_types(const Assembly* assembly);

} // namespace aotc::reflection

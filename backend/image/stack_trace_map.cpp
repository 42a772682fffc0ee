#include "backend/image/stack_trace_map.h"

#include "backend/image/native_format.h"
#include "frontend/il/supplied/synthetic.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace aotc {

namespace {

// An entry's first byte says which values differ from those of the entry before.
constexpr uint8_t kNewOwner = 0x01;
constexpr uint8_t kNewName = 0x02;
constexpr uint8_t kNewSignature = 0x04;
constexpr uint8_t kNewGenericSignature = 0x08;
constexpr uint8_t kHidden = 0x10;

using Names = llvm::SmallVector<std::string_view, 4>;

template <class Desc> Names generic_parameter_names(const Desc* owner) {
    Names names;
    if (owner->generic_parameter_count() == 0 || !owner->token()) return names;
    const metadata::Module& module = owner->assembly()->module();
    for (uint32_t row : module.generic_params_of(owner->token())) names.push_back(module.generic_param(row).name);
    return names;
}

// A parameter's type, spelled as stack traces do: without namespace or generic arguments.
std::string spell(const TypeDesc* type, const Names& of_type, const Names& of_method) {
    auto element = [&] { return spell(type->element(), of_type, of_method); };
    switch (type->kind()) {
    case TypeKind::Vector: return element() + "[]";
    case TypeKind::MdArray:
        return element() + '[' + (type->rank() == 1 ? "*" : std::string(type->rank() - 1, ',')) + ']';
    case TypeKind::Pointer: return element() + '*';
    case TypeKind::ByRef: return element() + '&';
    case TypeKind::FunctionPointer: return "";
    case TypeKind::TypeParameter:
    case TypeKind::MethodParameter: {
        const Names& names = type->kind() == TypeKind::TypeParameter ? of_type : of_method;
        return type->parameter_index() < names.size() ? std::string(names[type->parameter_index()]) : type->full_name();
    }
    default: return std::string(type->name());
    }
}

// The user wrote no method that the compiler supplies, so those are hidden too.
bool is_hidden(const MethodDesc* method) {
    auto asks = [](auto* subject) { return subject->has_attribute("System.Diagnostics", "StackTraceHiddenAttribute"); };
    return !method->token() || asks(method) || asks(method->owner());
}

} // namespace

StackTraceMap::StackTraceMap(ImageBuilder& image) : metadata_(image.metadata), records_(metadata_.records()) {
    llvm::DenseMap<const MethodDesc*, Entry> described;
    for (auto [code, start] : image.methods) {
        const bool is_common = il::kind_of(code->method) == il::Synthetic::CommonBody;
        const MethodDesc* shown = is_common ? il::subject_of(code->method) : code->method;
        auto [known, is_new] = described.try_emplace(shown->definition());
        if (is_new) known->second = describe(known->first);
        entries_.push_back(known->second);
        entries_.back().code = start;
    }
    std::ranges::sort(entries_, {}, [](const Entry& e) { return std::tuple(e.owner, e.name, e.signature, e.code); });
}

StackTraceMap::Entry StackTraceMap::describe(const MethodDesc* definition) {
    const TypeDesc* owner = definition->owner()->definition();
    Names of_type = generic_parameter_names(owner);
    Names of_method = generic_parameter_names(definition);
    llvm::SmallVector<Record, 8> parameters, generic_parameters;
    for (const TypeDesc* type : definition->signature().parameters)
        parameters.push_back(records_.string(spell(type, of_type, of_method)));
    for (std::string_view name : of_method) generic_parameters.push_back(records_.string(name));

    Entry entry{.is_hidden = is_hidden(definition)};
    entry.owner = owner->assembly() ? type_reference(owner) : Record::Nil;
    entry.name = records_.string(definition->name());
    // Only the parameters are ever read.
    Fields signature = Fields().number(0).signed_number(0).handle(Record::Nil).handles(parameters).handles({});
    entry.signature = records_.intern(RecordKind::MethodSignature, signature);
    if (!generic_parameters.empty())
        entry.generic_parameters = records_.intern(RecordKind::StringArray, Fields().handles(generic_parameters));
    return entry;
}

Record StackTraceMap::type_reference(const TypeDesc* definition) {
    if (auto known = references_.find(definition); known != references_.end()) return known->second;
    const TypeDesc* enclosing = definition->enclosing_type();
    Record parent = enclosing ? type_reference(enclosing) : namespace_reference(definition);
    Fields fields = Fields().handle(parent).link(records_.string(definition->name()));
    return references_[definition] = records_.intern(RecordKind::TypeReference, fields);
}

// The formatter only joins the parts with dots, so one record holds the whole name.
Record StackTraceMap::namespace_reference(const TypeDesc* top_level_type) {
    Fields fields;
    fields.handle(metadata_.scope_reference(top_level_type->assembly()));
    fields.link(records_.string(top_level_type->name_space()));
    return records_.intern(RecordKind::NamespaceReference, fields);
}

Chunk StackTraceMap::encode() const {
    Chunk out;
    out.u32(uint32_t(entries_.size()));
    Entry last{};
    for (const Entry& entry : entries_) {
        uint8_t command = entry.is_hidden ? kHidden : 0;
        if (entry.owner != last.owner) command |= kNewOwner;
        if (entry.name != last.name) command |= kNewName;
        if (entry.signature != last.signature || entry.generic_parameters != last.generic_parameters)
            command |= entry.generic_parameters == Record::Nil ? kNewSignature : kNewGenericSignature;

        auto put_offset = [&](Record record) { native_format::put_unsigned(out, records_.offset(record)); };
        out.u8(command);
        if (command & kNewOwner) out.u32(records_.token(entry.owner));
        if (command & kNewName) put_offset(entry.name);
        if (command & (kNewSignature | kNewGenericSignature)) put_offset(entry.signature);
        if (command & kNewGenericSignature) put_offset(entry.generic_parameters);
        out.relative(entry.code);
        last = entry;
    }
    return out;
}

} // namespace aotc

#include "frontend/library/c_types.h"

#include "frontend/errors.h"
#include "frontend/types/type_system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/xxhash.h>

namespace aotc {
namespace {

// In the order of TypeKind.
constexpr const char* kPrimitives[] = {"void",     "bool",     "char16_t",  "int8_t",   "uint8_t",
                                       "int16_t",  "uint16_t", "int32_t",   "uint32_t", "int64_t",
                                       "uint64_t", "intptr_t", "uintptr_t", "float",    "double"};
static_assert(std::size(kPrimitives) == size_t(TypeKind::Struct));

// A generic struct can point to ever deeper instantiations of itself.
constexpr unsigned kDeepestPointee = 4;

const char* built_in_name(const TypeDesc* type) {
    if (type->kind() < TypeKind::Struct) return kPrimitives[size_t(type->kind())];
    if (type->is(kInteropServices, "CLong")) return "long";
    if (type->is(kInteropServices, "CULong")) return "unsigned long";
    return type->kind() == TypeKind::Struct ? nullptr : "void"; // what a pointer to a reference points to
}

// "Outer_Inner_Int32" for Outer.Inner<int>.
std::string short_name(const TypeDesc* type) {
    if (type->element()) return short_name(type->element()) + (type->is_array() ? "Array" : "Pointer");
    std::string name = llvm::StringRef(type->name()).split('`').first.str();
    if (const TypeDesc* outer = type->is_named() ? type->enclosing_type() : nullptr)
        name = short_name(outer) + '_' + name;
    for (const TypeDesc* argument : type->arguments()) name += '_' + short_name(argument);
    return name;
}

bool can_define(const TypeDesc* type) {
    try {
        return type->depth() <= kDeepestPointee && !holding_problem(type);
    } catch (const ResolveError&) {
        return false; // code that only passes a pointer on has no need of the missing part either
    }
}

bool can_call(const Signature& signature) {
    return signature.is_unmanaged() && !passing_problem(signature.result) &&
           llvm::none_of(signature.parameters, [](const TypeDesc* type) { return passing_problem(type).has_value(); });
}

bool is_signed(const TypeDesc* integer) {
    using enum TypeKind;
    return llvm::is_contained({I1, I2, I4, I8, IntPtr}, integer->kind());
}

uint64_t value_of(metadata::Bytes little_endian, bool is_signed) {
    uint64_t value = is_signed && !little_endian.empty() && int8_t(little_endian.back()) < 0 ? UINT64_MAX : 0;
    for (const uint8_t byte : llvm::reverse(little_endian)) value = value << 8 | byte;
    return value;
}

// The headers of two libraries may define the same type.
std::string guarded(const std::string& name, const std::string& definition) {
    return llvm::formatv("#ifndef AOTC_{0}_{1:X-8}\n#define AOTC_{0}_{1:X-8}\n{2}#endif\n\n", name,
                         uint32_t(llvm::xxh3_64bits(definition)), definition);
}

std::string indented(llvm::StringRef lines) {
    std::string text;
    for (const llvm::StringRef line : llvm::split(lines.rtrim(), '\n')) text += "    " + line.str() + '\n';
    return text;
}

} // namespace

CTypes::CTypes(llvm::ArrayRef<std::string> functions) {
    for (const std::string& name : functions) globals_.add(name);
}

std::string CTypes::prototype(const std::string& name, const Signature& signature,
                              llvm::ArrayRef<std::string> parameters) {
    CScope inner;
    std::vector<std::string> names;
    for (const std::string& wish : parameters) names.push_back(wish.empty() ? wish : inner.add(wish));
    std::string text = declare_function(signature, name, names, inner);
    define(signature.result);
    for (const TypeDesc* type : signature.parameters) define(type);
    return text;
}

std::string CTypes::definitions() {
    // Defining one type may name more.
    for (size_t index = 0; index < names_.size(); ++index)
        if (const TypeDesc* type = (names_.begin() + ptrdiff_t(index))->first; can_define(type)) define(type);
    std::string names;
    for (const auto& [type, name] : names_)
        names += llvm::formatv("typedef {0} {1};\n",
                               type->is_enum() ? built_in_name(type->underlying()) : "struct " + name, name);
    return names.empty() ? names : names + '\n' + definitions_;
}

// Declarations

std::string CTypes::declare(const TypeDesc* type, const std::string& declarator, const CScope& inner) {
    if (type->is_pointer()) return declare(type->element(), '*' + declarator, inner);
    if (!type->is_function_pointer()) return spell(type, inner) + (declarator.empty() ? "" : " ") + declarator;
    if (!can_call(type->signature())) return "void *" + declarator;
    const std::vector<std::string> unnamed(type->signature().parameters.size());
    return declare_function(type->signature(), "(*" + declarator + ')', unnamed, inner);
}

std::string CTypes::declare_function(const Signature& signature, const std::string& declarator,
                                     llvm::ArrayRef<std::string> parameters, const CScope& inner) {
    std::vector<std::string> list;
    for (const auto [type, name] : llvm::zip_equal(signature.parameters, parameters))
        list.push_back(declare(type, name, inner));
    return declare(signature.result, declarator + '(' + (list.empty() ? "void" : llvm::join(list, ", ")) + ')', inner);
}

std::string CTypes::spell(const TypeDesc* type, const CScope& inner) {
    if (const char* name = built_in_name(type)) return name;
    std::string name = name_of(type);
    if (!inner.has(name)) return name;
    return type->is_enum() ? built_in_name(type->underlying()) : "struct " + name;
}

std::string CTypes::name_of(const TypeDesc* type) {
    std::string& name = names_[type];
    if (name.empty()) {
        const std::string wish = short_name(type);
        const bool is_qualified = globals_.has(wish) && !type->name_space().empty();
        name = globals_.add(is_qualified ? std::string(type->name_space()) + '_' + wish : wish);
    }
    return name;
}

// Definitions

void CTypes::define(const TypeDesc* type) {
    if (built_in_name(type) || !defined_.insert(type).second) return;
    const std::string definition = type->is_enum() ? enumerators(type) : struct_definition(type);
    if (!definition.empty()) definitions_ += guarded(name_of(type), definition);
}

// Before C23 an enum's size cannot be chosen and its values are ints. So the type is an integer, and wide values are
// macros.
std::string CTypes::enumerators(const TypeDesc* type) {
    const std::string type_name = name_of(type);
    const bool has_sign = is_signed(type->underlying());
    std::string small, wide;
    for (const FieldDesc* field : type->fields()) {
        const std::optional<metadata::ConstantRow> constant = field->constant();
        if (!constant) continue;
        const std::string name = globals_.add(type_name + '_' + std::string(field->name()));
        const uint64_t value = value_of(constant->value, has_sign);
        if (has_sign ? llvm::isInt<32>(int64_t(value)) : value <= INT32_MAX)
            small += llvm::formatv("    {0} = {1},\n", name, int64_t(value));
        else
            wide += llvm::formatv("#define {0} (({1})UINT64_C({2:x}))\n", name, type_name, value);
    }
    return (small.empty() ? "" : "enum {\n" + small + "};\n") + wide;
}

std::string CTypes::struct_definition(const TypeDesc* type) {
    const CLayout layout = c_layout(type);
    CScope inner;
    llvm::DenseMap<const FieldDesc*, std::string> names;
    for (const FieldDesc* field : type->instance_fields()) names[field] = inner.add(field->name());

    const auto declare_run = [&](const CLayout::Run& run) {
        std::string text;
        for (const auto& [field, member_type, length] : run) {
            const std::string name = field ? names[field] : inner.add("padding");
            text += declare(member_type, length ? name + '[' + std::to_string(length) + ']' : name, inner) + ";\n";
            define(member_type);
        }
        return run.size() == 1 ? text : "struct {\n" + indented(text) + "};\n";
    };
    std::string members;
    bool has_anonymous_struct = false;
    for (const CLayout::Part& part : layout.parts) {
        std::string runs;
        for (const CLayout::Run& run : part) {
            runs += declare_run(run);
            has_anonymous_struct |= run.size() > 1;
        }
        members += part.size() == 1 ? runs : "union {\n" + indented(runs) + "};\n";
    }

    std::string text = "struct " + name_of(type) + " {\n" + indented(members) + "};\n";
    // Every C++ compiler has anonymous structs, but the standard has not.
    if (has_anonymous_struct) text = "#ifdef __GNUC__\n__extension__\n#endif\n" + text;
    if (!layout.is_packed) return text;
    return llvm::formatv("#pragma pack(push, {0})\n{1}#pragma pack(pop)\n", layout.alignment, text);
}

} // namespace aotc

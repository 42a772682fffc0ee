// A recursive descent over the grammar of Type.GetType:
//   qualified := type [',' assembly]
//   type      := name ('+' name)* ['[' argument (',' argument)* ']'] ('*' | '&' | '[' ','* ']' | '[*]')*
//   argument  := type | '[' qualified ']'
#include "frontend/types/type_name.h"

#include "frontend/types/recursion_guard.h"

#include <llvm/Support/FormatVariadic.h>

namespace aotc {
namespace {

class TypeNameParser {
public:
    TypeNameParser(std::string_view text, const Assembly* home, const GenericContext& context)
        : text_(text), rest_(text), home_(home), system_(home->system()), context_(context) {}

    const TypeDesc* parse() {
        const TypeDesc* type = read_type(/*may_be_qualified=*/true);
        if (!rest_.empty()) fail("is malformed");
        return type;
    }

private:
    struct Suffix {
        TypeKind kind;
        unsigned rank = 0;
    };

    // The assembly comes last, so nothing is looked up before the end.
    const TypeDesc* read_type(bool may_be_qualified) {
        RecursionGuard guard(home_->module(), "a type name");
        llvm::SmallVector<std::string, 2> path;
        do path.push_back(read_name());
        while (take("+"));
        auto arguments = read_arguments();
        auto suffixes = read_suffixes();
        const Assembly* assembly = may_be_qualified && take(",") ? read_assembly() : nullptr;

        const TypeDesc* type = path[0].starts_with('!') ? generic_argument(path[0]) : look_up(path, assembly);
        if (!arguments.empty()) type = instantiate(type, arguments);
        for (Suffix suffix : suffixes) type = apply(suffix, type);
        return type;
    }

    std::string read_name() {
        rest_ = rest_.ltrim();
        std::string name;
        while (!rest_.empty() && !llvm::StringRef("+,[]*&").contains(rest_.front())) {
            if (rest_.front() == '\\' && rest_.size() > 1) rest_ = rest_.drop_front();
            name += rest_.front();
            rest_ = rest_.drop_front();
        }
        if (name.empty()) fail("is malformed");
        return name;
    }

    llvm::SmallVector<const TypeDesc*, 4> read_arguments() {
        llvm::SmallVector<const TypeDesc*, 4> arguments;
        if (!rest_.starts_with("[") || rest_.drop_front().ltrim().find_first_of(",*]") == 0) return arguments;
        expect("[");
        do {
            bool is_bracketed = take("[");
            arguments.push_back(read_type(is_bracketed));
            if (is_bracketed) expect("]");
        } while (take(","));
        expect("]");
        return arguments;
    }

    llvm::SmallVector<Suffix, 2> read_suffixes() {
        llvm::SmallVector<Suffix, 2> suffixes;
        for (;;) {
            if (take("*"))
                suffixes.push_back({TypeKind::Pointer});
            else if (take("&"))
                suffixes.push_back({TypeKind::ByRef});
            else if (take("["))
                suffixes.push_back(read_array_shape());
            else
                return suffixes;
        }
    }

    Suffix read_array_shape() {
        if (take("]")) return {TypeKind::Vector};
        unsigned rank = 1;
        if (!take("*"))
            while (take(",")) ++rank;
        expect("]");
        if (rank > metadata::kMaxRank) fail("has too many dimensions");
        return {TypeKind::MdArray, rank};
    }

    // The version, culture and key that may follow the simple name play no part in binding.
    const Assembly* read_assembly() {
        llvm::StringRef display_name = rest_.take_until([](char c) { return c == ']'; });
        rest_ = rest_.drop_front(display_name.size());
        return system_.get_assembly(display_name.split(',').first.trim());
    }

    const TypeDesc* generic_argument(llvm::StringRef name) const {
        TypeList arguments = name.starts_with("!!") ? context_.method_arguments : context_.type_arguments;
        unsigned index;
        if (name.ltrim('!').getAsInteger(10, index) || index >= arguments.size())
            fail("has an unknown generic parameter");
        return arguments[index];
    }

    const TypeDesc* look_up(llvm::ArrayRef<std::string> path, const Assembly* assembly) const {
        std::string_view outermost = path[0];
        size_t dot = outermost.rfind('.');
        std::string_view name_space = dot == outermost.npos ? "" : outermost.substr(0, dot),
                         name = outermost.substr(dot + 1);
        const TypeDesc* type = (assembly ? assembly : home_)->find_type(name_space, name);
        if (!type && !assembly) type = system_.core_library()->find_type(name_space, name);
        for (const std::string& nested : path.drop_front())
            if (type) type = type->assembly()->find_nested_type(type, nested);
        if (!type) fail("names no type");
        return type;
    }

    // No compiler has checked a name in a string, and an impossible argument could leave the type without a layout.
    const TypeDesc* instantiate(const TypeDesc* definition, TypeList arguments) const {
        if (!definition->is_generic_definition() || definition->generic_parameter_count() != arguments.size())
            fail("has the wrong number of generic arguments");
        const metadata::Module& module = definition->assembly()->module();
        for (const auto [row, argument] : llvm::zip(module.generic_params_of(definition->token()), arguments)) {
            const bool allows_ref_struct = module.generic_param(row).flags & metadata::generic_flags::kAllowByRefLike;
            if (argument->is_void() || argument->is_byref() || argument->is_pointer() ||
                (argument->is_byref_like() && !allows_ref_struct))
                fail("has a type that cannot be a generic argument");
        }
        return system_.instantiate(definition, arguments);
    }

    const TypeDesc* apply(Suffix suffix, const TypeDesc* element) const {
        switch (suffix.kind) {
        case TypeKind::Pointer: return element->pointer_type();
        case TypeKind::ByRef: return element->byref_type();
        case TypeKind::Vector: return element->vector_type();
        default: return system_.md_array_of(element, suffix.rank);
        }
    }

    bool take(llvm::StringRef punctuation) {
        rest_ = rest_.ltrim();
        return rest_.consume_front(punctuation);
    }

    void expect(llvm::StringRef punctuation) {
        if (!take(punctuation)) fail("is malformed");
    }

    [[noreturn]] void fail(const char* problem) const {
        throw ResolveError(ResolveError::Cause::MissingType,
                           llvm::formatv("{0}: the type name \"{1}\" {2}", home_->path(), text_, problem));
    }

    std::string_view text_;
    llvm::StringRef rest_;
    const Assembly* home_;
    TypeSystem& system_;
    const GenericContext& context_;
};

} // namespace

const TypeDesc* parse_type_name(std::string_view text, const Assembly* home, const GenericContext& context) {
    return TypeNameParser(text, home, context).parse();
}

} // namespace aotc

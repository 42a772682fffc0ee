// The IL of one exact method, whether it comes from metadata or from a generator, and the meaning of its tokens.
#pragma once

#include "frontend/types/type_system.h"

#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace aotc::il {

using Local = LocalVariable;

// Ranges are IL offsets, with the end excluded. Inner clauses come before those that enclose them.
struct ExceptionClause {
    enum class Kind : uint8_t { Catch, Filter, Finally, Fault };

    Kind kind;
    uint32_t try_begin, try_end, handler_begin, handler_end;
    uint32_t filter_begin = 0; // a filter ends where its handler begins
    const TypeDesc* catch_type = nullptr;
};

// What a token of generated IL stands for.
using Handle = std::variant<const TypeDesc*, const MethodDesc*, const FieldDesc*, Signature, std::u16string>;

// Cheap to move. A copy shares generated code with the original.
class Body {
public:
    // A generated body, in whose code a token is an index into `handles`. The generator fills in the public members.
    Body(const MethodDesc* method, std::vector<uint8_t> code, std::vector<Handle> handles);

    const MethodDesc* owner() const { return owner_; }
    metadata::Bytes code() const { return code_; }
    bool is_generated() const { return generated_ != nullptr; }

    // Tokens, in the owner's generic context. These throw ResolveError for what is missing.
    const TypeDesc* type(uint32_t token) const;
    const MethodDesc* method(uint32_t token) const;
    const FieldDesc* field(uint32_t token) const;
    Signature signature(uint32_t token) const;
    std::u16string string(uint32_t token) const;
    TokenKind token_kind(uint32_t token) const; // for ldtoken

    // Throws the InputError "FILE: the body of METHOD PROBLEM".
    [[noreturn]] void fail(std::string_view problem) const;

    std::vector<Local> locals;
    std::vector<ExceptionClause> clauses;
    bool init_locals = true;
    uint16_t max_stack = 8; // as declared; a generator need not set it

private:
    friend Body read_body(const MethodDesc*);

    struct Generated {
        std::vector<uint8_t> code;
        std::vector<Handle> handles;
    };

    explicit Body(const MethodDesc* method) : owner_(method) {}
    template <class T> const T& handle(uint32_t token) const;

    const MethodDesc* owner_;
    metadata::Bytes code_;
    std::shared_ptr<const Generated> generated_;
};

// The body in metadata of a method that has_il(). Its clauses are checked to lie within the code.
Body read_body(const MethodDesc*);

// The IL of the body at an address, for a module that is no part of the program.
metadata::Bytes code_at(const metadata::Module&, uint32_t rva);

// The bytes of IL in metadata, from the header alone; 0 without a body.
uint32_t code_size(const MethodDesc*);

} // namespace aotc::il

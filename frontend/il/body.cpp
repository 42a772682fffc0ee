// Reads method headers and exception clauses (ECMA-335 II.25.4), and gives tokens their meaning.
#include "frontend/il/body.h"

#include <llvm/Support/FormatVariadic.h>

namespace aotc::il {
namespace {

using metadata::BlobReader;
using metadata::Token;

constexpr uint8_t kFormatMask = 3, kTinyFormat = 2, kFatFormat = 3;
constexpr uint16_t kHasSections = 8, kInitLocals = 0x10;
constexpr uint8_t kSectionIsClauses = 1, kSectionIsFat = 0x40, kSectionIsNotLast = 0x80;
constexpr unsigned kFatHeaderSize = 12, kSectionHeaderSize = 4, kSmallClauseSize = 12, kFatClauseSize = 24;

struct Header {
    uint16_t flags = 0, max_stack = 8;
    uint32_t code_size = 0;
    Token locals;
};

BlobReader open_body(const metadata::Module& module, uint32_t rva) {
    return module.reader(module.at_rva(rva), "a method body");
}

Header read_header(BlobReader& reader) {
    uint8_t format = reader.peek() & kFormatMask;
    if (format == kTinyFormat) return {.code_size = uint32_t(reader.u8() >> 2)};
    Header header{reader.u16(), reader.u16(), reader.u32(), Token(reader.u32())};
    unsigned size = 4 * (header.flags >> 12);
    if (format != kFatFormat || size < kFatHeaderSize) reader.fail("has a damaged header");
    reader.skip(size - kFatHeaderSize);
    return header;
}

ExceptionClause read_clause(BlobReader& reader, bool is_fat, const Body& body) {
    auto read_range = [&](uint32_t& begin, uint32_t& end) {
        begin = is_fat ? reader.u32() : reader.u16();
        uint32_t length = is_fat ? reader.u32() : reader.u8();
        if (length == 0 || uint64_t(begin) + length > body.code().size())
            body.fail("has an exception clause outside its code");
        end = begin + length;
    };
    ExceptionClause clause{};
    uint32_t kind = is_fat ? reader.u32() : reader.u16();
    read_range(clause.try_begin, clause.try_end);
    read_range(clause.handler_begin, clause.handler_end);
    uint32_t operand = reader.u32();
    switch (kind) {
    case 0: clause.kind = ExceptionClause::Kind::Catch; break;
    case 1: clause.kind = ExceptionClause::Kind::Filter; break;
    case 2: clause.kind = ExceptionClause::Kind::Finally; break;
    case 4: clause.kind = ExceptionClause::Kind::Fault; break;
    default: body.fail("has an exception clause of an unknown kind");
    }
    if (clause.kind == ExceptionClause::Kind::Catch) clause.catch_type = body.type(operand);
    if (clause.kind == ExceptionClause::Kind::Filter) {
        if (operand >= clause.handler_begin) body.fail("has a filter that does not precede its handler");
        clause.filter_begin = operand;
    }
    return clause;
}

void read_sections(BlobReader& reader, Body& body) {
    for (bool more = true; more;) {
        reader.align(4);
        uint32_t header = reader.u32();
        bool is_fat = header & kSectionIsFat;
        uint32_t size = is_fat ? header >> 8 : header >> 8 & 0xFF;
        more = header & kSectionIsNotLast;
        if (header & kSectionIsClauses) {
            // Some compilers leave the header out of the size; the division gives the same count either way.
            for (uint32_t count = size / (is_fat ? kFatClauseSize : kSmallClauseSize); count > 0; --count)
                body.clauses.push_back(read_clause(reader, is_fat, body));
        } else {
            reader.skip(size - kSectionHeaderSize);
        }
    }
}

} // namespace

Body::Body(const MethodDesc* method, std::vector<uint8_t> code, std::vector<Handle> handles)
    : owner_(method), generated_(std::make_shared<Generated>(Generated{std::move(code), std::move(handles)})) {
    code_ = generated_->code;
}

template <class T> const T& Body::handle(uint32_t token) const {
    const T* found = token < generated_->handles.size() ? std::get_if<T>(&generated_->handles[token]) : nullptr;
    require(found != nullptr, "generated IL has a token of the wrong kind");
    return *found;
}

const TypeDesc* Body::type(uint32_t token) const {
    return generated_ ? handle<const TypeDesc*>(token)
                      : owner_->assembly()->resolve_type(Token(token), owner_->context());
}

const MethodDesc* Body::method(uint32_t token) const {
    return generated_ ? handle<const MethodDesc*>(token)
                      : owner_->assembly()->resolve_method(Token(token), owner_->context());
}

const FieldDesc* Body::field(uint32_t token) const {
    return generated_ ? handle<const FieldDesc*>(token)
                      : owner_->assembly()->resolve_field(Token(token), owner_->context());
}

Signature Body::signature(uint32_t token) const {
    return generated_ ? handle<Signature>(token)
                      : owner_->assembly()->resolve_signature(Token(token), owner_->context());
}

std::u16string Body::string(uint32_t token) const {
    return generated_ ? handle<std::u16string>(token) : owner_->assembly()->module().user_string(Token(token));
}

TokenKind Body::token_kind(uint32_t token) const {
    if (!generated_) return owner_->assembly()->token_kind(Token(token));
    const Handle& meaning = generated_->handles.at(token);
    if (std::holds_alternative<const TypeDesc*>(meaning)) return TokenKind::Type;
    return std::holds_alternative<const MethodDesc*>(meaning) ? TokenKind::Method : TokenKind::Field;
}

void Body::fail(std::string_view problem) const {
    std::string cause = llvm::formatv("the body of {0} {1}", owner_->full_name(), problem);
    if (const Assembly* assembly = owner_->assembly()) assembly->module().fail(cause);
    throw InputError(cause);
}

Body read_body(const MethodDesc* method) {
    require(method->has_il(), "the method has no body in metadata");
    Body body(method);
    BlobReader reader = open_body(method->assembly()->module(), method->rva());
    Header header = read_header(reader);
    if (header.code_size == 0) body.fail("is empty");
    if (header.code_size > reader.remaining()) body.fail("runs past the end of the file");
    body.code_ = reader.bytes(header.code_size);
    body.max_stack = header.max_stack;
    body.init_locals = header.flags & kInitLocals;
    if (header.locals) body.locals = method->assembly()->resolve_locals(header.locals, method->context());
    if (header.flags & kHasSections) read_sections(reader, body);
    return body;
}

metadata::Bytes code_at(const metadata::Module& module, uint32_t rva) {
    BlobReader reader = open_body(module, rva);
    return reader.bytes(read_header(reader).code_size);
}

uint32_t code_size(const MethodDesc* method) {
    if (!method->has_il()) return 0;
    BlobReader reader = open_body(method->assembly()->module(), method->rva());
    return read_header(reader).code_size;
}

} // namespace aotc::il

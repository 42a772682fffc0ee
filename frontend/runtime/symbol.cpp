// Interns symbols by their stable hash, and names them.
#include "frontend/runtime/symbol.h"

#include "frontend/types/interning.h"
#include "frontend/types/type_system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace aotc {
namespace {

template <class Char> uint64_t hash_of(std::basic_string_view<Char> text) {
    return llvm::xxh3_64bits({reinterpret_cast<const uint8_t*>(text.data()), text.size() * sizeof(Char)});
}

bool is_same(const Symbol& a, const Symbol& b) {
    return a.kind == b.kind && a.type == b.type && a.method == b.method && a.field == b.field &&
           a.external_name == b.external_name && a.text == b.text;
}

} // namespace

struct SymbolTable::Table : InternTable<Symbol> {
    const Symbol* intern(Symbol wanted, uint64_t subject_hash) {
        wanted.stable_hash = combine_hashes(uint64_t(wanted.kind), subject_hash);
        const auto matches = [&](const Symbol& known) { return is_same(known, wanted); };
        return get(wanted.stable_hash, matches, [&] { return std::make_unique<Symbol>(std::move(wanted)); });
    }
};

SymbolTable::SymbolTable() : table_(std::make_unique<Table>()) {}
SymbolTable::~SymbolTable() = default;

const Symbol* SymbolTable::get(SymbolKind kind) { return table_->intern({.kind = kind}, 0); }

const Symbol* SymbolTable::get(SymbolKind kind, const TypeDesc* type) {
    return table_->intern({.kind = kind, .type = type}, type->stable_hash());
}

const Symbol* SymbolTable::get(SymbolKind kind, const MethodDesc* method) {
    return table_->intern({.kind = kind, .method = method}, method->stable_hash());
}

const Symbol* SymbolTable::get(SymbolKind kind, const FieldDesc* field) {
    return table_->intern({.kind = kind, .field = field}, field->stable_hash());
}

const Symbol* SymbolTable::external(std::string_view name) {
    return table_->intern({.kind = SymbolKind::External, .external_name = std::string(name)}, hash_of(name));
}

const Symbol* SymbolTable::string_literal(std::u16string_view text) {
    return table_->intern({.kind = SymbolKind::StringLiteral, .text = std::u16string(text)}, hash_of(text));
}

std::string Symbol::name() const {
    switch (kind) {
    case SymbolKind::External: return external_name;
    case SymbolKind::Method: return method->full_name();
    case SymbolKind::UnboxingStub: return "unbox:" + method->full_name();
    case SymbolKind::MethodTable:
    case SymbolKind::Constructible: return "type:" + type->full_name();
    case SymbolKind::RuntimeType: return "typeof:" + type->full_name();
    case SymbolKind::StringLiteral: return "string:" + llvm::utohexstr(stable_hash, /*LowerCase=*/true);
    case SymbolKind::Singleton: return "singleton:" + type->full_name();
    case SymbolKind::PlainStatics: return "statics:" + type->full_name();
    case SymbolKind::ClassInitFlag: return "init_flag:" + type->full_name();
    case SymbolKind::GcStatics: return "gc_statics";
    case SymbolKind::ThreadStatics: return "thread_statics";
    case SymbolKind::FieldData: return "data:" + field->full_name();
    case SymbolKind::MethodHandle: return "handle:" + method->full_name();
    case SymbolKind::FieldHandle: return "handle:" + field->full_name();
    case SymbolKind::PInvokeCell: return "pinvoke:" + method->full_name();
    case SymbolKind::TypeRecipe: return "type_recipe:" + type->full_name();
    case SymbolKind::ConstructibleRecipe: return "constructible_recipe:" + type->full_name();
    case SymbolKind::StaticsRecipe: return "statics_recipe:" + type->full_name();
    case SymbolKind::ContextRecipe: return "context_recipe:" + method->full_name();
    case SymbolKind::CodeRecipe: return "code_recipe:" + method->full_name();
    case SymbolKind::BoxedCodeRecipe: return "boxed_code_recipe:" + method->full_name();
    case SymbolKind::SlotRecipe: return "slot_recipe:" + method->full_name();
    case SymbolKind::MethodHandleRecipe: return "handle_recipe:" + method->full_name();
    case SymbolKind::FieldHandleRecipe: return "handle_recipe:" + field->full_name();
    case SymbolKind::TemplateTable: return "template_table";
    case SymbolKind::Counters: return "counters:" + method->full_name();
    case SymbolKind::ProfileTable: return "profile_table";
    case SymbolKind::Frozen: return "frozen:" + type->full_name();
    }
    bug("a symbol has no kind");
}

} // namespace aotc

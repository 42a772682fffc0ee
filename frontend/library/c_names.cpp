#include "frontend/library/c_names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace aotc {
namespace {

// The keywords of C23 and C++23, the types that a header uses, and the macros that any program may have defined.
constexpr llvm::StringLiteral kReserved =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
    "default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int "
    "long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch "
    "template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using "
    "virtual void volatile wchar_t while xor xor_eq "
    "int8_t int16_t int32_t int64_t intptr_t uint8_t uint16_t uint32_t uint64_t uintptr_t size_t "
    "EOF NULL errno linux stderr stdin stdout unix";

bool is_reserved(llvm::StringRef name) {
    static const auto reserved = [] {
        llvm::StringSet<> names;
        for (const llvm::StringRef word : llvm::split(kReserved, ' ')) names.insert(word);
        return names;
    }();
    return reserved.contains(name);
}

bool is_word_character(char character) { return llvm::isAlnum(character) || character == '_'; }

std::string to_identifier(llvm::StringRef text) {
    // C# names the field behind a property or a captured parameter X as <X>k__BackingField or <X>P.
    if (text.consume_front("<")) text = text.split('>').first;
    const bool has_letters_beyond_ascii = llvm::json::isUTF8(text);
    std::string name = text.empty() || llvm::isDigit(text.front()) ? "_" : "";
    for (const char character : text)
        name +=
            is_word_character(character) || (!llvm::isASCII(character) && has_letters_beyond_ascii) ? character : '_';
    return is_reserved(name) ? name + '_' : name;
}

} // namespace

bool is_c_name(llvm::StringRef text) {
    return !text.empty() && !llvm::isDigit(text.front()) && llvm::all_of(text, is_word_character) && !is_reserved(text);
}

std::string CScope::add(llvm::StringRef wish) {
    const std::string stem = to_identifier(wish);
    std::string name = stem;
    for (unsigned number = 2; !names_.insert(name).second; ++number) name = stem + '_' + std::to_string(number);
    return name;
}

} // namespace aotc

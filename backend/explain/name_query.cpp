#include "backend/explain/name_query.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr size_t kMostSuggestions = 5;
constexpr unsigned kLettersForEachTypo = 4;

// Without spaces and arities such as `1, and with dots between the parts.
std::string dotted(llvm::StringRef name) {
    std::string text;
    while (!name.empty()) {
        if (name.consume_front("`")) {
            name = name.drop_while(llvm::isDigit);
        } else if (name.consume_front("::") || name.consume_front("+")) {
            text += '.';
        } else {
            if (name.front() != ' ') text += name.front();
            name = name.drop_front();
        }
    }
    return text;
}

llvm::StringRef without_parameters(llvm::StringRef name) { return name.split('(').first; }

// Brackets that begin a part, as in <Main>b__0, are of the name itself.
std::string without_arguments(llvm::StringRef name) {
    std::string text;
    unsigned depth = 0;
    for (const char character : without_parameters(name)) {
        const bool follows_name = !text.empty() && !llvm::StringRef(".:+<").contains(text.back());
        if (character == '<' && (depth > 0 || follows_name))
            ++depth;
        else if (depth == 0)
            text += character;
        else if (character == '>')
            --depth;
    }
    return text;
}

bool ends_with_parts(llvm::StringRef name, llvm::StringRef parts) {
    return name.consume_back(parts) && (name.empty() || name.back() == '.');
}

llvm::StringRef last_parts(llvm::StringRef name, size_t count) {
    size_t start = name.size();
    for (; count > 0 && start != llvm::StringRef::npos; --count) start = name.rfind('.', start);
    return name.substr(start + 1);
}

} // namespace

NameQuery::NameQuery(llvm::StringRef text)
    : text_(text), dotted_(dotted(text)), bare_(llvm::StringRef(without_arguments(dotted_)).lower()) {
    if (text.find_first_of("*?") != llvm::StringRef::npos)
        glob_ = llvm::expectedToOptional(llvm::GlobPattern::create(text_));
}

bool NameQuery::matches(llvm::StringRef full_name) const {
    if (glob_ && glob_->match(full_name)) return true;
    const std::string name = dotted(full_name);
    const std::string bare = without_arguments(name);
    const llvm::StringRef parameters = llvm::StringRef(name).substr(without_parameters(name).size());
    return ends_with_parts(name, dotted_) || ends_with_parts(without_parameters(name), dotted_) ||
           ends_with_parts(bare, dotted_) || ends_with_parts(bare + parameters.str(), dotted_);
}

void NameQuery::consider(llvm::StringRef full_name) {
    const std::string shown = without_arguments(full_name);
    const std::string name = dotted(shown);
    const std::string tail = last_parts(name, llvm::count(bare_, '.') + 1).lower();
    const unsigned most = 1 + bare_.size() / kLettersForEachTypo;
    const unsigned distance = llvm::StringRef(tail).edit_distance(bare_, true, most);
    if (distance <= most)
        distances_.try_emplace(shown, distance);
    else if (llvm::StringRef(tail).contains(bare_))
        distances_.try_emplace(shown, most + 1);
}

std::vector<std::string> NameQuery::suggestions() const {
    std::vector<std::string> names(distances_.keys().begin(), distances_.keys().end());
    std::ranges::sort(names, {}, [&](const std::string& name) {
        return std::tuple(distances_.lookup(name), name.size(), std::string_view(name));
    });
    names.resize(std::min(names.size(), kMostSuggestions));
    return names;
}

} // namespace aotc

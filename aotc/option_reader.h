// Declares a command's options, and the groups of them that several commands share. Whatever is wrong with the words
// alone is found here, and is wrong usage.
#pragma once

#include "opt/options.h"

#include <functional>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
class Option;
} // namespace CLI

namespace aotc {

class OptionReader {
public:
    using Text = const std::string&;

    explicit OptionReader(CLI::App& command) : command_(command) {}

    // The heading in the help under which the next options stand.
    void group(std::string heading) { group_ = std::move(heading); }

    // `read` gets the value of each use of the option in turn, and throws std::invalid_argument for a bad one.
    CLI::Option* option(Text name, Text value_name, Text help, std::function<void(Text)> read);
    CLI::Option* option(Text name, Text value_name, Text help, std::string& last);
    CLI::Option* option(Text name, Text value_name, Text help, std::vector<std::string>& all);
    CLI::Option* flag(Text name, Text help, bool& value);

    // Each begins a group.
    void optimizer_options(CodeOptions& code, unsigned& threads);
    void diagnostic_options(CodeOptions& code);
    // After parsing: the uses of the chosen options, as words that would give them again.
    [[nodiscard]] std::vector<std::string> given_words(const std::function<bool(const CLI::Option&)>& is_chosen) const;
    // After parsing: the uses of those two groups that bear on the code, as words for `parse_code_words`.
    [[nodiscard]] std::vector<std::string> code_words() const;

private:
    CLI::App& command_;
    std::string group_;
};

// Throws CLI::ParseError.
CodeOptions parse_code_words(const std::vector<std::string>& words);

// These throw std::invalid_argument.
void expect(bool holds, const std::string& expected);
unsigned parse_count(const std::string& text, unsigned least, unsigned most, const std::string& or_else = "");
const std::string& parse_glob(const std::string& text);

template <class T> T parse_choice(const std::string& text, std::initializer_list<std::pair<const char*, T>> choices) {
    std::string names;
    for (const auto& [name, value] : choices) {
        if (text == name) return value;
        names += (names.empty() ? "" : ", ") + std::string(name);
    }
    throw std::invalid_argument("expected one of " + names);
}

} // namespace aotc

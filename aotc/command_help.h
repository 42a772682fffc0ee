// The command line as plain data, read back from the parser that accepts it. The man page and the shells' completions
// are written from this, so they cannot drift from what aotc does.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

namespace aotc {

struct OptionHelp {
    std::string name;  // -o, --train, or INPUT for a positional argument
    std::string value; // OUT, or a|b for a choice; empty for a flag or a positional argument
    std::string description;
    std::string group;
    bool is_required = false;

    [[nodiscard]] bool is_positional() const { return !name.starts_with('-'); }
};

struct Example {
    const char* command; // whose help shows it
    const char* purpose;
    const char* line;
};

struct CommandHelp {
    std::string name; // in full: "aotc profile show"
    std::string description;
    std::vector<OptionHelp> options;
    std::vector<Example> examples;
    std::vector<CommandHelp> commands;

    [[nodiscard]] std::string last_word() const { return name.substr(name.rfind(' ') + 1); }
};

void write_man_page(const CommandHelp& program, const std::string& version, llvm::raw_ostream& out);
void write_bash_completion(const CommandHelp& program, llvm::raw_ostream& out);
void write_zsh_completion(const CommandHelp& program, llvm::raw_ostream& out);

} // namespace aotc

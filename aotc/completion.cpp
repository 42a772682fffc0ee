// Writes completion scripts for bash and zsh. What an option's value can be follows from its name in the help: a|b is a
// choice, and FILE, DIR and their like are paths.
#include "aotc/command_help.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace aotc {
namespace {

// The words in lower case among the value's alternatives; N in auto|N stands for any number.
std::string choices(const OptionHelp& option) {
    std::vector<llvm::StringRef> words;
    for (const llvm::StringRef word : llvm::split(option.value, '|'))
        if (word == word.lower()) words.push_back(word);
    return llvm::join(words, " ");
}

bool takes_folder(const OptionHelp& option) { return option.value == "DIR" || option.value == "FOLDER"; }

bool takes_file(const OptionHelp& option) {
    return llvm::is_contained({"FILE", "PATH", "OUT", "RESULT", "ARGS", "W FILE"}, option.value);
}

std::string single_quoted(llvm::StringRef text) { return "'" + llvm::join(llvm::split(text, '\''), "'\\''") + "'"; }

// bash

// Finds the command among the words so far; the cases that follow say what comes after its options, and in it.
constexpr const char* kBashOpening = R"(# Completes aotc's words in bash. Made by `aotc completion bash`.
_aotc() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=aotc words='' i
    for ((i = 1; i < COMP_CWORD; i++)); do
        case "$command ${COMP_WORDS[i]}" in
)";

constexpr const char* kBashClosing = R"(    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -F _aotc aotc
)";

void write_bash_commands(const CommandHelp& parent, llvm::raw_ostream& out) {
    for (const CommandHelp& command : parent.commands) {
        out << "        '" << command.name << "') command='" << command.name << "' ;;\n";
        write_bash_commands(command, out);
    }
}

std::string bash_value(const OptionHelp& option) {
    if (takes_folder(option)) return "compopt -o dirnames";
    return takes_file(option) ? "compopt -o default" : "words='" + choices(option) + "'";
}

void write_bash_cases(const CommandHelp& command, llvm::raw_ostream& out) {
    std::vector<std::string> options, commands;
    for (const OptionHelp& option : command.options) {
        if (option.is_positional()) continue;
        options.push_back(option.name);
        if (option.value.empty()) continue;
        out << "    '" << command.name << ':' << option.name << ":'*) " << bash_value(option) << " ;;\n";
        if (option.name.size() != 2 || choices(option).empty()) continue;
        // A short option is joined to its choice: -O2.
        options.pop_back();
        const std::string words = choices(option);
        for (const llvm::StringRef choice : llvm::split(words, ' ')) options.push_back(option.name + choice.str());
    }
    for (const CommandHelp& inner : command.commands) commands.push_back(inner.last_word());
    out << "    '" << command.name << ":'*:-*) words='" << llvm::join(options, " ") << "' ;;\n"
        << "    '" << command.name << ":'*) "
        << (commands.empty() ? "compopt -o default" : "words='" + llvm::join(commands, " ") + "'") << " ;;\n";
    for (const CommandHelp& inner : command.commands) write_bash_cases(inner, out);
}

// zsh

std::string zsh_function(const CommandHelp& command) {
    std::string name = "_" + command.name;
    std::ranges::replace(name, ' ', '_');
    return name;
}

std::string zsh_escaped(const std::string& text) {
    std::string escaped;
    for (const char c : text) escaped += llvm::StringRef("[]:\\").contains(c) ? std::string{'\\', c} : std::string{c};
    return escaped;
}

std::string zsh_specification(const OptionHelp& option) {
    const std::string description = "[" + zsh_escaped(option.description) + "]";
    if (option.value.empty()) return option.name + description;
    const std::string action = takes_folder(option) ? "_files -/"
                               : takes_file(option) ? "_files"
                                                    : "(" + choices(option) + ")";
    return "*" + option.name + (option.name.size() == 2 ? "+" : "=") + description + ":" + zsh_escaped(option.value) +
           ":" + action;
}

void write_zsh_function(const CommandHelp& command, llvm::raw_ostream& out) {
    out << zsh_function(command)
        << "() {\n    local context state state_descr line\n    local -A opt_args\n    _arguments";
    for (const OptionHelp& option : command.options)
        if (!option.is_positional()) out << " \\\n        " << single_quoted(zsh_specification(option));
    if (command.commands.empty()) {
        out << " \\\n        '*:file:_files'\n}\n\n";
        return;
    }
    out << " \\\n        '1:command:->command' '*::argument:->argument' && return\n    local -a commands=(";
    for (const CommandHelp& inner : command.commands)
        out << "\n        " << single_quoted(inner.last_word() + ":" + inner.description);
    out << ")\n    case $state in\n    command) _describe command commands ;;\n"
        << "    argument) _call_function - " << zsh_function(command) << "_$line[1] ;;\n    esac\n}\n\n";
    for (const CommandHelp& inner : command.commands) write_zsh_function(inner, out);
}

} // namespace

void write_bash_completion(const CommandHelp& program, llvm::raw_ostream& out) {
    out << kBashOpening;
    write_bash_commands(program, out);
    out << "        esac\n    done\n    case $command:$before:$word in\n";
    write_bash_cases(program, out);
    out << kBashClosing;
}

void write_zsh_completion(const CommandHelp& program, llvm::raw_ostream& out) {
    out << "#compdef aotc\n# Completes aotc's words in zsh. Made by `aotc completion zsh`.\n\n";
    write_zsh_function(program, out);
    out << "# Loaded from fpath, this file is the body of _aotc; otherwise it has been sourced.\n"
           "if [[ $funcstack[1] == _aotc ]]; then _aotc \"$@\"; else compdef _aotc aotc; fi\n";
}

} // namespace aotc

#include "aotc/help_commands.h"

#include "aotc/command_help.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringRef.h>

namespace aotc {
namespace {

constexpr Example kExamples[] = {
    {"aotc", "Compile the project in this folder", "aotc build . -o app"},
    {"aotc", "Compile an assembly, optimized for what it does with these arguments",
     "aotc build app.dll -o app --train \"input.txt --fast\""},
    {"aotc", "List the options of a command, with more examples", "aotc build --help"},
    {"aotc build", "Compile a project", "aotc build app.csproj -o app"},
    {"aotc build", "Compile an assembly with two training runs",
     "aotc build app.dll -o app --train small.txt --train \"--fast large.txt\""},
    {"aotc build", "Compile for a debugger", "aotc build app.dll -o app -O0 -g"},
    {"aotc build", "Make a library, and its header scoring.h", "aotc build scoring.dll --kind shared -o libscoring.so"},
    {"aotc build", "Compile for Windows", "aotc build app.dll --target win-x64 -o app.exe"},
    {"aotc build", "Take arguments from a response file", "aotc build app.dll -o app @release.rsp"},
    {"aotc why", "See why a type is in the program", "aotc why app.dll System.String"},
    {"aotc profile show", "List the ten hottest methods", "aotc profile show app.aprof --top 10"},
    {"aotc profile merge", "Add two profiles up", "aotc profile merge monday.aprof tuesday.aprof -o app.aprof"},
    {"aotc record", "Record a build", "aotc record app.dll -o app.json"},
    {"aotc replay", "Compile it again with another option", "aotc replay app.json -o after.json --repeat 1"},
    {"aotc diff", "Compare two replays", "aotc diff before.json after.json --by size"},
    {"aotc completion", "Complete aotc's commands in this shell", "source <(aotc completion bash)"},
    {"aotc manual", "Read the manual without installing it", "aotc manual | man -l -"},
};

std::string full_name(const CLI::App& command) {
    return (command.get_parent() ? full_name(*command.get_parent()) + " " : "") + command.get_name();
}

std::vector<Example> examples_of(const CLI::App& command) {
    std::vector<Example> examples;
    for (const Example& example : kExamples)
        if (example.command == full_name(command)) examples.push_back(example);
    return examples;
}

void add_examples(CLI::App& command) {
    std::string text;
    for (const Example& example : examples_of(command))
        text += std::string("\n  # ") + example.purpose + "\n  " + example.line;
    if (!text.empty()) command.footer("Examples:" + text);
    for (CLI::App* inner : command.get_subcommands({})) add_examples(*inner);
}

OptionHelp describe(const CLI::Option& option) {
    return {.name = option.get_name(),
            .value = llvm::StringRef(option.get_option_text()).trim().str(),
            .description = option.get_description(),
            .group = option.get_group(),
            .is_required = option.get_required()};
}

CommandHelp describe(const CLI::App& command) {
    CommandHelp help{
        .name = full_name(command), .description = command.get_description(), .examples = examples_of(command)};
    for (const CLI::Option* option : command.get_options()) help.options.push_back(describe(*option));
    for (const CLI::App* inner : command.get_subcommands({})) help.commands.push_back(describe(*inner));
    return help;
}

} // namespace

void add_help_commands(CLI::App& app) {
    CLI::App* completion =
        app.add_subcommand("completion", "Print the script with which a shell completes aotc's words")
            ->require_subcommand(1);
    completion->add_subcommand("bash", "Print the script for bash")->callback([&app] {
        write_bash_completion(describe(app), llvm::outs());
    });
    completion->add_subcommand("zsh", "Print the script for zsh")->callback([&app] {
        write_zsh_completion(describe(app), llvm::outs());
    });
    app.add_subcommand("manual", "Print the man page, as roff")->callback([&app] {
        write_man_page(describe(app), app.version(), llvm::outs());
    });
    add_examples(app);
}

} // namespace aotc

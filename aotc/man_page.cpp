// Writes aotc(1): every command with its options and examples, and then what holds for all of them.
#include "aotc/command_help.h"

namespace aotc {
namespace {

constexpr const char* kDescription = R"(.SH DESCRIPTION
.B aotc
compiles a .NET 10 program, together with the class library, into a native executable or library for Linux or Windows.
The result runs where no .NET is installed.
Given a profile, or arguments for a training run, it optimizes for what the program really does.
.PP
A word
.BI @ FILE
stands for the words in
.IR FILE .
They are quoted as in a shell, and # begins a comment.
)";

constexpr const char* kClosing = R"(.SH ENVIRONMENT
.TP
.B AOTC_PROFILE
The file to which an instrumented program adds its profile.
.TP
.B NUGET_PACKAGES
The NuGet cache, where aotc finds the runtime pack, and restores it if it is missing (default: ~/.nuget/packages).
.TP
.B TMPDIR
The folder for temporary files.
.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
Bad input or a failed build.
.TP
.B 2
Wrong usage.
.TP
.B 3
A bug in aotc.
.SH SEE ALSO
.BR cmake (1),
.BR dotnet (1)
.PP
The full manual, which covers CMake and
.BR "dotnet publish" ,
is in share/doc/aotc under the installation's prefix.
)";

std::string roff(const std::string& text) {
    std::string escaped = "\\&"; // or a leading dot would make the line a request
    for (const char c : text) {
        switch (c) {
        case '\\': escaped += "\\e"; break;
        case '-': escaped += "\\-"; break;
        case '"': escaped += "\\(dq"; break;
        case '\'': escaped += "\\(aq"; break;
        case '`': escaped += "\\(ga"; break;
        default: escaped += c;
        }
    }
    return escaped;
}

std::string term(const OptionHelp& option) {
    if (option.is_positional()) return "\\fI" + roff(option.name) + "\\fR";
    return "\\fB" + roff(option.name) + "\\fR" + (option.value.empty() ? "" : " \\fI" + roff(option.value) + "\\fR");
}

void write_synopsis(const CommandHelp& command, llvm::raw_ostream& out) {
    for (const CommandHelp& inner : command.commands) write_synopsis(inner, out);
    if (!command.commands.empty()) return;
    out << "\\fB" << roff(command.name) << "\\fR";
    for (const OptionHelp& option : command.options)
        if (option.is_positional()) out << ' ' << term(option);
    bool has_others = false;
    for (const OptionHelp& option : command.options) {
        if (option.is_positional() || option.name == "--help") continue;
        if (option.is_required) out << ' ' << term(option);
        has_others |= !option.is_required;
    }
    out << (has_others ? " [\\fIoptions\\fR]" : "") << "\n.br\n";
}

void write_options(const CommandHelp& command, bool with_help, llvm::raw_ostream& out) {
    for (const bool positional : {true, false})
        for (const OptionHelp& option : command.options)
            if (option.is_positional() == positional && (with_help || option.name != "--help"))
                out << ".TP\n" << term(option) << '\n' << roff(option.description) << '\n';
}

void write_examples(const CommandHelp& command, llvm::raw_ostream& out) {
    for (const Example& example : command.examples)
        out << ".PP\n" << roff(example.purpose) << ":\n.IP\n.EX\n" << roff(example.line) << "\n.EE\n";
}

void write_commands(const CommandHelp& parent, llvm::raw_ostream& out) {
    for (const CommandHelp& command : parent.commands) {
        out << ".SS " << roff(command.name) << '\n' << roff(command.description) << ".\n";
        write_options(command, /*with_help=*/false, out);
        write_examples(command, out);
        write_commands(command, out);
    }
}

} // namespace

void write_man_page(const CommandHelp& program, const std::string& version, llvm::raw_ostream& out) {
    out << ".TH AOTC 1 \"\" \"" << roff(version) << "\" \"User Commands\"\n"
        << ".SH NAME\naotc \\- profile-guided ahead-of-time compiler for .NET\n.SH SYNOPSIS\n";
    write_synopsis(program, out);
    out << kDescription << ".SH OPTIONS\n";
    write_options(program, /*with_help=*/true, out);
    out << ".SH COMMANDS\n";
    write_commands(program, out);
    out << ".SH EXAMPLES\n";
    write_examples(program, out);
    out << kClosing;
}

} // namespace aotc

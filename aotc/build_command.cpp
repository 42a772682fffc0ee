#include "aotc/build_command.h"

#include "aotc/build.h"
#include "aotc/option_reader.h"
#include "frontend/errors.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringRef.h>

#include <memory>

namespace aotc {
namespace {

// The commands that compile an input, and so share most of their options.
enum class Purpose : uint8_t { Build, Record, Explain };

class BuildCommand : OptionReader {
public:
    BuildCommand(CLI::App& command, Purpose purpose) : OptionReader(command), command_(command), purpose_(purpose) {
        if (purpose == Purpose::Record) options_.kind = OutputKind::Collection;
        add_output_options();
        add_input_options();
        add_profile_options();
        optimizer_options(options_.code, options_.threads);
        if (purpose != Purpose::Explain) diagnostic_options(options_.code);
        if (purpose == Purpose::Build) add_report_options();
    }

    void run() {
        try {
            options_.target = target_facts(target_, cpu_);
        } catch (const InputError& error) {
            throw CLI::ValidationError(error.what());
        }
        if (!options_.header.empty() && !options_.is_library())
            throw CLI::ValidationError("--header needs --kind shared or --kind static");
        options_.code_words = code_words();
        purpose_ == Purpose::Explain ? explain(options_, explained_name_) : build(options_);
    }

private:
    void add_output_options() {
        group("Output");
        if (purpose_ != Purpose::Explain)
            option("-o", "OUT", "The file to write (required)", options_.output)->required();
        option("--target", "RID", "linux-x64 (default), linux-arm64 or win-x64", target_);
        option("--cpu", "NAME", "x86-64-v2 (default), x86-64-v3, armv8-a (default), armv8.2-a or native", cpu_);
        if (purpose_ == Purpose::Record) return;
        option("--kind", "KIND", "exe (default), shared or static for a library, or object for a program's object file",
               [this](Text value) {
                   options_.kind = parse_choice<OutputKind>(value, {{"exe", OutputKind::Executable},
                                                                    {"shared", OutputKind::SharedLibrary},
                                                                    {"static", OutputKind::StaticLibrary},
                                                                    {"object", OutputKind::Object}});
               });
        if (purpose_ == Purpose::Explain) return;
        option("--header", "FILE", "Write a library's C header here (default: foo.h beside libfoo.so)",
               options_.header);
        option("--native-library", "PATH", "Link this object, archive or shared library too (repeatable)",
               options_.native_libraries);
        CLI::Option* debug = flag("-g", "Keep debug sections", options_.keep_debug_sections);
        flag("--strip", "Leave out the symbol table", options_.strip)->excludes(debug)->option_text(" ");
    }

    void add_input_options() {
        group("Input");
        command_.add_option("INPUT", options_.input, "The entry assembly; those beside it are its references")
            ->required()
            ->option_text(" ");
        if (purpose_ == Purpose::Explain)
            option("NAME", " ", "A type or a method, such as Shop.Cart, Cart::Total or a glob", explained_name_)
                ->required();
        option("-r", "PATH", "Another assembly, or a folder of them (repeatable)", options_.references);
        option("--runtime-pack", "DIR", "Use this copy of the runtime pack", options_.runtime_pack);
        option("--sysroot", "DIR", "Take the target's system libraries from this tree", options_.sysroot);
        option("--feature", "NAME=BOOL", "Set a feature switch (repeatable)", [this](Text value) {
            const auto [name, state] = llvm::StringRef(value).split('=');
            expect(!name.empty() && (state.lower() == "true" || state.lower() == "false"), "NAME=true or NAME=false");
            options_.features[name.str()] = state.lower();
        });
    }

    void add_profile_options() {
        group("Profiles");
        option("--profile", "FILE", "Optimize with this profile (repeatable)", options_.profiles);
        if (purpose_ == Purpose::Explain) return;
        CLI::Option* train =
            option("--train", "ARGS", "Instrument, run with ARGS and rebuild with the profile (repeatable)",
                   [this](Text value) { options_.training_runs.push_back({value, split_words(value)}); });
        option("--runner", "COMMAND", "Start training runs through this command, such as an emulator",
               [this](Text value) { options_.runner = split_words(value); });
        if (purpose_ == Purpose::Record) return;
        flag("--instrument", "At exit the program adds its profile to $AOTC_PROFILE, or OUT.aprof", options_.instrument)
            ->excludes(train)
            ->option_text(" ");
    }

    void add_report_options() {
        group("Reports");
        flag("--timings", "Print the time that each stage took", options_.print_timings);
        option("--report", "FILE", "Write times, sizes and decisions to a .json or .html file (repeatable)",
               [this](Text value) {
                   expect(value.ends_with(".json") || value.ends_with(".html"), "a name that ends in .json or .html");
                   options_.reports.push_back(value);
               });
    }

    CLI::App& command_;
    const Purpose purpose_;
    BuildOptions options_;
    std::string explained_name_;
    std::string target_ = "linux-x64";
    std::string cpu_;
};

void add_command(CLI::App& app, const std::string& name, const std::string& help, Purpose purpose) {
    CLI::App* command = app.add_subcommand(name, help);
    command->callback([state = std::make_shared<BuildCommand>(*command, purpose)] { state->run(); });
}

} // namespace

void add_build_command(CLI::App& app) {
    add_command(app, "build", "Compile a program into a native executable or library", Purpose::Build);
}

void add_record_command(CLI::App& app) {
    add_command(app, "record", "Write what a build would compile to a collection, for replay", Purpose::Record);
}

void add_why_command(CLI::App& app) {
    add_command(app, "why", "Print the chain that keeps a method or a type in the program", Purpose::Explain);
}

} // namespace aotc

#include "aotc/build_command.h"

#include "aotc/build.h"
#include "aotc/option_reader.h"
#include "frontend/errors.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringRef.h>

#include <memory>

namespace aotc {
namespace {

class BuildCommand : OptionReader {
public:
    BuildCommand(CLI::App& command, OutputKind kind) : OptionReader(command), command_(command) {
        options_.kind = kind;
        add_output_options();
        add_input_options();
        add_profile_options();
        optimizer_options(options_.code, options_.threads);
        diagnostic_options(options_.code);
        if (!is_recording()) add_report_options();
    }

    void run() {
        try {
            options_.target = target_facts(target_, cpu_);
        } catch (const InputError& error) {
            throw CLI::ValidationError(error.what());
        }
        options_.code_words = code_words();
        build(options_);
    }

private:
    [[nodiscard]] bool is_recording() const { return options_.kind == OutputKind::Collection; }

    void add_output_options() {
        group("Output");
        option("-o", "OUT", "The file to write (required)", options_.output)->required();
        option("--target", "RID", "linux-x64 (default), linux-arm64 or win-x64", target_);
        option("--cpu", "NAME", "x86-64-v2 (default), x86-64-v3, armv8-a (default), armv8.2-a or native", cpu_);
        if (is_recording()) return;
        option("--kind", "exe|static|object", "An executable (default), a static library, or a program's object file",
               [this](Text value) {
                   options_.kind = parse_choice<OutputKind>(value, {{"exe", OutputKind::Executable},
                                                                    {"static", OutputKind::StaticLibrary},
                                                                    {"object", OutputKind::Object}});
               });
        flag("-g", "Keep debug sections", options_.keep_debug_sections);
    }

    void add_input_options() {
        group("Input");
        command_.add_option("INPUT", options_.input, "The entry assembly; those beside it are its references")
            ->required()
            ->option_text(" ");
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
        CLI::Option* train =
            option("--train", "ARGS", "Instrument, run with ARGS and rebuild with the profile (repeatable)",
                   [this](Text value) { options_.training_runs.push_back({value, split_words(value)}); });
        option("--runner", "COMMAND", "Start training runs through this command, such as an emulator",
               [this](Text value) { options_.runner = split_words(value); });
        option("--profile", "FILE", "Optimize with this profile (repeatable)", options_.profiles);
        if (is_recording()) return;
        flag("--instrument", "At exit the program adds its profile to $AOTC_PROFILE, or OUT.aprof", options_.instrument)
            ->excludes(train)
            ->option_text(" ");
    }

    void add_report_options() {
        group("Reports");
        flag("--timings", "Print the time that each stage took", options_.print_timings);
        option("--report", "FILE.json", "Write times, sizes and what became of each method", [this](Text value) {
            expect(value.ends_with(".json"), "a name that ends in .json");
            options_.report = value;
        });
    }

    CLI::App& command_;
    BuildOptions options_;
    std::string target_ = "linux-x64";
    std::string cpu_;
};

void add_command(CLI::App& app, const std::string& name, const std::string& help, OutputKind kind) {
    CLI::App* command = app.add_subcommand(name, help);
    command->callback([state = std::make_shared<BuildCommand>(*command, kind)] { state->run(); });
}

} // namespace

void add_build_command(CLI::App& app) {
    add_command(app, "build", "Compile a program into a native executable", OutputKind::Executable);
}

void add_record_command(CLI::App& app) {
    add_command(app, "record", "Write what a build would compile to a collection, for replay", OutputKind::Collection);
}

} // namespace aotc

#include "aotc/build_command.h"

#include "aotc/build.h"
#include "aotc/knobs.h"
#include "aotc/option_reader.h"
#include "aotc/output_file.h"
#include "aotc/project.h"
#include "frontend/errors.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <memory>
#include <set>

namespace aotc {
namespace {

// The commands that compile an input, and so share most of their options.
enum class Purpose : uint8_t { Build, Record, Explain };

std::pair<llvm::StringRef, llvm::StringRef> split_setting(llvm::StringRef text) {
    expect(text.contains('=') && !text.starts_with('='), "NAME=VALUE");
    return text.split('=');
}

class BuildCommand : OptionReader {
public:
    BuildCommand(CLI::App& command, Purpose purpose, const std::vector<std::string>& response_files)
        : OptionReader(command), command_(command), purpose_(purpose) {
        options_.other_inputs = response_files;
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
        if (is_project(options_.input)) return run_on_project();
        check_combination();
        options_.target.direct_pinvokes = direct_pinvokes_;
        options_.code_words = code_words();
        expand_training_runs();
        purpose_ == Purpose::Explain ? explain(options_, explained_name_) : build(options_);
    }

private:
    void check_combination() const {
        if (!options_.header.empty() && !options_.is_library())
            throw CLI::ValidationError("--header needs --kind shared or --kind static");
        if (!options_.soname.empty() && options_.kind != OutputKind::SharedLibrary)
            throw CLI::ValidationError("--soname needs --kind shared");
        const bool is_linked = options_.kind == OutputKind::Executable || options_.kind == OutputKind::SharedLibrary;
        if (!options_.symbol_file.empty() && !(is_linked && target_.starts_with("linux")))
            throw CLI::ValidationError("--symbol-file needs an executable or a shared library for Linux");
        if (!properties_.empty() && !options_.is_from_project)
            throw CLI::ValidationError("--property needs a project as INPUT");
        std::set<std::filesystem::path> outputs;
        for (Text path : {options_.output, options_.symbol_file, options_.depfile, options_.saved_profile})
            if (!path.empty() && !outputs.insert(std::filesystem::absolute(path).lexically_normal()).second)
                throw CLI::ValidationError(path + " is named for two outputs");
    }

    // Wildcards match in the folder where the program will run.
    void expand_training_runs() {
        const WorkingFolder folder(options_.training_folder);
        for (TrainingRun& run : options_.training_runs) run.arguments = split_words(run.text);
    }

    // Builds the project, and runs this command again on its assembly, with its options before the user's.
    void run_on_project() {
        if (purpose_ != Purpose::Explain) const OutputFile is_writable(options_.output);
        const BuiltProject project = build_project(options_.input, project_properties());

        CLI::App app;
        BuildCommand again(app, purpose_, options_.other_inputs);
        std::vector<std::string> words = project.options;
        // The other commands lack some of a build's options, such as those of the link.
        if (purpose_ != Purpose::Build)
            std::erase_if(words, [&](llvm::StringRef word) {
                return word.starts_with("--") && word.contains('=') &&
                       !app.get_option_no_throw(word.split('=').first.str());
            });
        llvm::append_range(words, given_words([](const CLI::Option&) { return true; }));
        app.parse(std::vector(words.rbegin(), words.rend()));
        again.options_.input = project.assembly;
        again.options_.is_from_project = true;
        llvm::append_range(again.options_.other_inputs, project.inputs);
        again.run();
    }

    [[nodiscard]] std::vector<std::string> project_properties() const {
        std::vector<std::string> properties = {"RuntimeIdentifier=" + target_, options_.code.level == OptLevel::None
                                                                                   ? "Configuration=Debug"
                                                                                   : "Configuration=Release"};
        if (options_.instrument || !options_.training_runs.empty()) properties.emplace_back("AotcTrain=false");
        llvm::append_range(properties, properties_);
        return properties;
    }

    void add_output_options() {
        group("Output");
        if (purpose_ != Purpose::Explain)
            option("-o", "OUT", "The file to write (required)", options_.output)->required();
        option("--target", "linux-x64|linux-arm64|win-x64", "The system to compile for (default linux-x64)", target_);
        option("--cpu", "NAME", "x86-64-v2 (default), x86-64-v3, armv8-a (default), armv8.2-a or native", cpu_);
        if (purpose_ == Purpose::Record) return;
        option("--kind", "exe|shared|static|object", "An executable (default), a library, or a program's object file",
               [this](Text value) {
                   options_.kind = parse_choice<OutputKind>(value, {{"exe", OutputKind::Executable},
                                                                    {"shared", OutputKind::SharedLibrary},
                                                                    {"static", OutputKind::StaticLibrary},
                                                                    {"object", OutputKind::Object}});
               });
        if (purpose_ == Purpose::Explain) return;
        option("--header", "FILE", "Write a library's C header here (default: foo.h beside libfoo.so)",
               options_.header);
        option("--soname", "NAME", "The name under which a shared library is loaded (default: OUT's)", options_.soname);
        option("--native-library", "PATH", "Link this object, archive or shared library too (repeatable)",
               options_.native_libraries);
        CLI::Option* debug = flag("-g", "Add debug information: lines, and at -O0 variables", options_.code.debug_info)
                                 ->option_text(" ");
        CLI::Option* strip =
            flag("--strip", "Leave out the symbol table", options_.strip)->excludes(debug)->option_text(" ");
        option("--symbol-file", "FILE", "Move the symbols and the debug information to this file", options_.symbol_file)
            ->excludes(strip);
        option("--depfile", "FILE", "List the files that the build read, as a rule for Make or Ninja",
               options_.depfile);
    }

    void add_input_options() {
        group("Input");
        command_
            .add_option("INPUT", options_.input,
                        "The entry assembly, with its references beside it; or a project or its folder")
            ->required()
            ->option_text(" ");
        if (purpose_ == Purpose::Explain)
            option("NAME", " ", "A type or a method, such as Shop.Cart, Cart::Total or a glob", explained_name_)
                ->required();
        option("-r", "PATH", "Another assembly, or a folder of them (repeatable)", options_.references);
        option("--descriptor", "FILE", "Keep for reflection what this trimmer XML names (repeatable)",
               options_.descriptors);
        option("--root-assembly", "NAME", "Keep all of this assembly for reflection (repeatable)",
               options_.root_assemblies);
        option("--runtime-pack", "DIR", "Use this copy of the runtime pack", options_.runtime_pack);
        option("--sysroot", "DIR", "Take the target's system libraries from this tree", options_.sysroot);
        option("--direct-pinvoke", "NAME", "Bind a library, or library!function, in the link (repeatable)",
               [this](Text value) {
                   expect(!value.empty() && value.front() != '!' && value.back() != '!', "LIBRARY or LIBRARY!FUNCTION");
                   direct_pinvokes_.push_back(value);
               });
        option("--feature", "NAME=BOOL", "Set a feature switch (repeatable)", [this](Text value) {
            const auto [name, state] = llvm::StringRef(value).split('=');
            expect(!name.empty() && (state.lower() == "true" || state.lower() == "false"), "NAME=true or NAME=false");
            options_.features[name.str()] = state.lower();
        });
        option("--knob", "NAME=VALUE", "Set a runtime knob, as runtimeconfig.json would (repeatable)",
               [this](Text value) {
                   const auto [name, setting] = split_setting(value);
                   options_.features[name.str()] = knob_text(setting);
               });
        option("--property", "NAME=VALUE", "Build a project with this MSBuild property (repeatable)",
               [this](Text value) {
                   split_setting(value);
                   properties_.push_back(value);
               });
    }

    void add_profile_options() {
        group("Profiles");
        option("--profile", "FILE", "Optimize with this profile (repeatable)", options_.profiles);
        if (purpose_ == Purpose::Explain) return;
        CLI::Option* train =
            option("--train", "ARGS", "Instrument, run with ARGS and rebuild with the profile (repeatable)",
                   [this](Text value) { options_.training_runs.push_back({value, split_words(value)}); });
        option("--save-profile", "FILE", "Keep the profile that --train makes, for --profile", options_.saved_profile)
            ->needs(train);
        option("--train-in", "DIR", "Start training runs in this folder (default: the current one)",
               options_.training_folder);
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
    std::vector<std::string> properties_;
    std::string explained_name_;
    std::string target_ = "linux-x64";
    std::string cpu_;
    std::vector<std::string> direct_pinvokes_;
};

void add_command(CLI::App& app, const std::string& name, const std::string& help, Purpose purpose,
                 const std::vector<std::string>& response_files = {}) {
    CLI::App* command = app.add_subcommand(name, help);
    command->callback([state = std::make_shared<BuildCommand>(*command, purpose, response_files)] { state->run(); });
}

} // namespace

void add_build_command(CLI::App& app, const std::vector<std::string>& response_files) {
    add_command(app, "build", "Compile a program into a native executable or library", Purpose::Build, response_files);
}

void add_record_command(CLI::App& app) {
    add_command(app, "record", "Write what a build would compile to a collection, for replay", Purpose::Record);
}

void add_why_command(CLI::App& app) {
    add_command(app, "why", "Print the chain that keeps a method or a type in the program", Purpose::Explain);
}

} // namespace aotc

#include "aotc/build_command.h"

#include "aotc/build.h"
#include "frontend/errors.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <cmath>
#include <memory>

namespace aotc {
namespace {

constexpr unsigned kMaxThreads = 1024;
constexpr unsigned kMaxRounds = 100;

void expect(bool holds, const std::string& expected) {
    if (!holds) throw std::invalid_argument("expected " + expected);
}

unsigned parse_count(const std::string& text, unsigned limit, const std::string& or_else = "") {
    unsigned count = 0;
    expect(llvm::to_integer(text, count, 10) && count >= 1 && count <= limit,
           or_else + "a number from 1 to " + std::to_string(limit));
    return count;
}

template <class T> T parse_choice(const std::string& text, std::initializer_list<std::pair<const char*, T>> choices) {
    std::string names;
    for (const auto& [name, value] : choices) {
        if (text == name) return value;
        names += (names.empty() ? "" : ", ") + std::string(name);
    }
    throw std::invalid_argument("expected one of " + names);
}

class BuildCommand {
public:
    explicit BuildCommand(CLI::App& command) : command_(command) {
        add_output_options();
        add_input_options();
        add_profile_options();
        add_optimizer_options();
        add_diagnostic_options();
    }

    void run() {
        try {
            options_.target = target_facts(target_, cpu_);
        } catch (const InputError& error) {
            throw CLI::ValidationError(error.what());
        }
        build(options_);
    }

private:
    using Text = const std::string&;

    // `read` gets the value of each use of the option in turn, and throws std::invalid_argument for a bad one.
    CLI::Option* option(Text name, Text value_name, Text help, std::function<void(Text)> read) {
        const auto read_all = [name, read = std::move(read)](const CLI::results_t& values) {
            for (Text value : values) {
                try {
                    read(value);
                } catch (const std::invalid_argument& error) {
                    throw CLI::ValidationError(name + " \"" + value + "\"", error.what());
                }
            }
            return true;
        };
        return command_.add_option(name, read_all, help)->take_all()->option_text(value_name)->group(group_);
    }

    CLI::Option* option(Text name, Text value_name, Text help, std::string& last) {
        return option(name, value_name, help, [&last](Text value) {
            expect(!value.empty(), "a value");
            last = value;
        });
    }

    CLI::Option* option(Text name, Text value_name, Text help, std::vector<std::string>& all) {
        return option(name, value_name, help, [&all](Text value) {
            expect(!value.empty(), "a value");
            all.push_back(value);
        });
    }

    CLI::Option* flag(Text name, Text help, bool& value) { return command_.add_flag(name, value, help)->group(group_); }

    void add_output_options() {
        group_ = "Output";
        option("-o", "OUT", "The file to write (required)", options_.output)->required();
        option("--kind", "exe|object", "An executable (default), or the object file alone", [this](Text value) {
            options_.kind =
                parse_choice<OutputKind>(value, {{"exe", OutputKind::Executable}, {"object", OutputKind::Object}});
        });
        option("--target", "linux-x64", "The system that the program runs on", target_);
        option("--cpu", "NAME", "x86-64-v2 (default), x86-64-v3 or native", cpu_);
        flag("-g", "Keep debug sections", options_.keep_debug_sections);
    }

    void add_input_options() {
        group_ = "Input";
        command_.add_option("INPUT", options_.input, "The entry assembly; those beside it are its references")
            ->required()
            ->option_text(" ");
        option("-r", "PATH", "Another assembly, or a folder of them (repeatable)", options_.references);
        option("--runtime-pack", "DIR", "Use this copy of the runtime pack", options_.runtime_pack);
        option("--feature", "NAME=BOOL", "Set a feature switch (repeatable)", [this](Text value) {
            const auto [name, state] = llvm::StringRef(value).split('=');
            expect(!name.empty() && (state.lower() == "true" || state.lower() == "false"), "NAME=true or NAME=false");
            options_.features[name.str()] = state.lower();
        });
    }

    void add_profile_options() {
        group_ = "Profiles";
        CLI::Option* train =
            option("--train", "ARGS", "Instrument, run with ARGS and rebuild with the profile (repeatable)",
                   [this](Text value) { options_.training_runs.push_back(parse_training_run(value)); });
        flag("--instrument", "At exit the program adds its profile to $AOTC_PROFILE, or OUT.aprof", options_.instrument)
            ->excludes(train)
            ->option_text(" ");
        option("--profile", "FILE", "Optimize with this profile (repeatable)", options_.profiles);
    }

    void add_optimizer_options() {
        group_ = "Optimization";
        CodeOptions& code = options_.code;
        option("-O", "0|2|s", "Optimize not at all, for speed (default) or for size", [&code](Text value) {
            code.level =
                parse_choice<OptLevel>(value, {{"0", OptLevel::None}, {"2", OptLevel::Speed}, {"s", OptLevel::Size}});
        });
        option(
            "--inline-threshold", "X", "How much benefit a byte of growth must bring (default 1)", [&code](Text value) {
                double& threshold = code.inline_threshold;
                expect(!value.empty() && llvm::to_float(value, threshold) && std::isfinite(threshold) && threshold >= 0,
                       "a number that is not negative");
            });
        option("--repeat", "auto|N", "Rounds of the repeatable phases (default auto)", [&code](Text value) {
            code.rounds = value == "auto" ? std::nullopt : std::optional(parse_count(value, kMaxRounds, "auto or "));
        });
        option("-j", "N", "Threads (default: one for each core)",
               [this](Text value) { options_.threads = parse_count(value, kMaxThreads); });
    }

    void add_diagnostic_options() {
        group_ = "Looking inside";
        CodeOptions& code = options_.code;
        flag("--verify", "Check the IR after every phase, the allocation and the GC maps", code.verify);
        option("--dump", "PATTERN", "Print the IR after each phase, then assembly, of matching methods",
               [&code](Text value) {
                   expect(!value.empty() && llvm::expectedToOptional(llvm::GlobPattern::create(value)),
                          "a glob such as '*::Main*'");
                   code.dump_pattern = value;
               });
        option("--disable-phase", "NAME", "Skip an optimizer phase (repeatable)", code.disabled_phases);
        option("--optimize-only", "BITS", "Optimize only methods whose hash ends in these binary digits",
               [&code](Text value) {
                   expect(value.size() <= 64 && value.find_first_not_of("01") == std::string::npos,
                          "up to 64 binary digits");
                   code.optimize_only = value;
               });
        flag("--timings", "Print the time that each stage took", options_.print_timings);
    }

    CLI::App& command_;
    std::string group_;
    BuildOptions options_;
    std::string target_ = "linux-x64";
    std::string cpu_;
};

} // namespace

void add_build_command(CLI::App& app) {
    CLI::App* command = app.add_subcommand("build", "Compile a program into a native executable");
    command->callback([state = std::make_shared<BuildCommand>(*command)] { state->run(); });
}

} // namespace aotc

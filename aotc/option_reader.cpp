#include "aotc/option_reader.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/GlobPattern.h>

#include <cmath>

namespace aotc {
namespace {

constexpr unsigned kMaxThreads = 1024;
constexpr unsigned kMaxRounds = 100;
constexpr unsigned kMaxRepeats = 1000;
constexpr const char* kOptimizerGroup = "Optimization";
constexpr const char* kDiagnosticGroup = "Looking inside";

void read_stress(const std::string& text, Stress& stress) {
    const auto [name, digits] = llvm::StringRef(text).split(':');
    Stress::Seed* mode = parse_choice<Stress::Seed*>(name.str(), {{"repeat", &stress.repeat},
                                                                  {"inline", &stress.inlining},
                                                                  {"registers", &stress.registers},
                                                                  {"layout", &stress.layout},
                                                                  {"bailout", &stress.bailout},
                                                                  {"gc", &stress.gc}});
    uint64_t seed = 0;
    expect(name == text || llvm::to_integer(digits, seed, 10), "a number after the colon");
    *mode = seed;
}

void read_repeats(const std::string& text, CodeOptions& code) {
    const auto [count, pattern] = llvm::StringRef(text).split(':');
    code.repeated_compilations = parse_count(count.str(), 0, kMaxRepeats);
    code.repeated_pattern = count == text ? "" : parse_glob(pattern.str());
}

void read_limit(const std::string& text, Limits& limits) {
    const auto [name, digits] = llvm::StringRef(text).split('=');
    uint64_t* limit = parse_choice<uint64_t*>(
        name.str(), {{"instructions", &limits.instructions}, {"work", &limits.work}, {"spills", &limits.spill_slots}});
    expect(llvm::to_integer(digits, *limit, 10), "a number after the equals sign");
}

} // namespace

void expect(bool holds, const std::string& expected) {
    if (!holds) throw std::invalid_argument("expected " + expected);
}

unsigned parse_count(const std::string& text, unsigned least, unsigned most, const std::string& or_else) {
    unsigned count = 0;
    expect(llvm::to_integer(text, count, 10) && count >= least && count <= most,
           llvm::formatv("{0}a number from {1} to {2}", or_else, least, most));
    return count;
}

const std::string& parse_glob(const std::string& text) {
    expect(!text.empty() && llvm::expectedToOptional(llvm::GlobPattern::create(text)), "a glob such as '*::Main*'");
    return text;
}

CLI::Option* OptionReader::option(Text name, Text value_name, Text help, std::function<void(Text)> read) {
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

CLI::Option* OptionReader::option(Text name, Text value_name, Text help, std::string& last) {
    return option(name, value_name, help, [&last](Text value) {
        expect(!value.empty(), "a value");
        last = value;
    });
}

CLI::Option* OptionReader::option(Text name, Text value_name, Text help, std::vector<std::string>& all) {
    return option(name, value_name, help, [&all](Text value) {
        expect(!value.empty(), "a value");
        all.push_back(value);
    });
}

CLI::Option* OptionReader::flag(Text name, Text help, bool& value) {
    return command_.add_flag(name, value, help)->group(group_);
}

void OptionReader::optimizer_options(CodeOptions& code, unsigned& threads) {
    group(kOptimizerGroup);
    option("-O", "0|2|s", "Optimize not at all, for speed (default) or for size", [&code](Text value) {
        code.level =
            parse_choice<OptLevel>(value, {{"0", OptLevel::None}, {"2", OptLevel::Speed}, {"s", OptLevel::Size}});
    });
    option("--inline-threshold", "X", "How much benefit a byte of growth must bring (default 1)", [&code](Text value) {
        double& threshold = code.inline_threshold;
        expect(!value.empty() && llvm::to_float(value, threshold) && std::isfinite(threshold) && threshold >= 0,
               "a number that is not negative");
    });
    option("--inline-il-limit", "BYTES", "Inline no callee with more IL, unless it asks to be (default 1000)",
           [&code](Text value) { code.inline_il_limit = parse_count(value, 0, UINT32_MAX); });
    option("--repeat", "auto|N", "Rounds of the repeatable phases (default auto)", [&code](Text value) {
        code.rounds = value == "auto" ? std::nullopt : std::optional(parse_count(value, 1, kMaxRounds, "auto or "));
    });
    option("--repeat-phase", "NAME", "Repeat only this phase (repeatable)", code.repeated_phases);
    option("--limit", "NAME=N", "Bail out of a method past N instructions, work or spills (repeatable)",
           [&code](Text value) { read_limit(value, code.limits); });
    option("-j", "N", "Threads (default: one for each core)",
           [&threads](Text value) { threads = parse_count(value, 1, kMaxThreads); });
}

void OptionReader::diagnostic_options(CodeOptions& code) {
    group(kDiagnosticGroup);
    flag("--verify", "Check the IR after every phase, the allocation and the GC maps", code.verify);
    option("--dump", "PATTERN", "Print the IR after each phase, then assembly, of matching methods",
           [&code](Text value) { code.dump_pattern = parse_glob(value); });
    option("--dump-html", "FOLDER", "Write the dump there instead, as a page for each method", code.dump_folder)
        ->needs("--dump");
    option("--stress", "MODE[:SEED]", "repeat, inline, registers, layout, bailout or gc (repeatable)",
           [&code](Text value) { read_stress(value, code.stress); });
    option("--repeat-compilation", "N[:PATTERN]", "Compile each method, or those that match, N more times in vain",
           [&code](Text value) { read_repeats(value, code); });
    option("--disable-phase", "NAME", "Skip an optimizer phase (repeatable)", code.disabled_phases);
    option(
        "--optimize-only", "BITS", "Optimize only methods whose hash ends in these binary digits", [&code](Text value) {
            expect(value.size() <= 64 && value.find_first_not_of("01") == std::string::npos, "up to 64 binary digits");
            code.optimize_only = value;
        });
    option("--phase-limit", "N", "Stop optimizing each method once N phases have changed it",
           [&code](Text value) { code.phase_limit = parse_count(value, 0, UINT32_MAX); });
}

std::vector<std::string> OptionReader::given_words(const std::function<bool(const CLI::Option&)>& is_chosen) const {
    std::vector<std::string> words;
    for (const CLI::Option* option : command_.get_options()) {
        if (!is_chosen(*option)) continue;
        for (Text value : option->results()) {
            if (option->nonpositional()) words.push_back(option->get_name());
            if (option->get_expected_min() > 0) words.push_back(value);
        }
    }
    return words;
}

std::vector<std::string> OptionReader::code_words() const {
    return given_words([](const CLI::Option& option) {
        const bool is_in_groups = option.get_group() == kOptimizerGroup || option.get_group() == kDiagnosticGroup;
        return is_in_groups && option.get_name() != "-j" && !option.get_name().starts_with("--dump");
    });
}

CodeOptions parse_code_words(const std::vector<std::string>& words) {
    CodeOptions code;
    unsigned threads = 0;
    CLI::App app;
    OptionReader reader(app);
    reader.optimizer_options(code, threads);
    reader.diagnostic_options(code);
    app.parse(std::vector(words.rbegin(), words.rend()));
    return code;
}

} // namespace aotc

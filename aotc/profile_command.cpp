#include "aotc/profile_command.h"

#include "aotc/output_file.h"
#include "frontend/errors.h"
#include "frontend/profile/aprof.h"
#include "frontend/profile/report.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

#include <cmath>
#include <memory>

namespace aotc {
namespace {

struct ProfileOptions {
    std::vector<std::string> inputs;
    std::vector<std::pair<double, std::string>> weighted_inputs;
    std::string output;
    size_t top = 20;
};

profile::Profile sum_of_inputs(const ProfileOptions& options) {
    profile::Profile sum;
    for (const std::string& path : options.inputs) sum.add(profile::read_profile(path));
    for (const auto& [weight, path] : options.weighted_inputs) sum.add(profile::read_profile(path), weight);
    return sum;
}

void merge(const ProfileOptions& options) {
    if (options.inputs.empty() && options.weighted_inputs.empty()) throw CLI::RequiredError("A profile");
    for (const auto& [weight, path] : options.weighted_inputs)
        if (!std::isfinite(weight) || weight <= 0)
            throw CLI::ValidationError("--weighted", "expected a positive weight");

    const std::string contents = profile::encode_aprof(sum_of_inputs(options));
    OutputFile(options.output).write(contents);
}

} // namespace

void add_profile_command(CLI::App& app) {
    const auto options = std::make_shared<ProfileOptions>();
    CLI::App* command = app.add_subcommand("profile", "Read and combine profiles")->require_subcommand(1);

    CLI::App* show = command->add_subcommand("show", "List the hot methods, call sites and types of the profiles' sum");
    show->add_option("FILE", options->inputs, "An .aprof, .mibc or JIT text profile")->required();
    show->add_option("--top", options->top, "Rows in each list (default 20)")
        ->option_text("N")
        ->check(CLI::PositiveNumber);
    show->callback([options] { profile::print_report(sum_of_inputs(*options), options->top, llvm::outs()); });

    CLI::App* sum = command->add_subcommand("merge", "Add profiles up into one .aprof file");
    sum->add_option("FILE", options->inputs, "An .aprof, .mibc or JIT text profile");
    sum->add_option("--weighted", options->weighted_inputs, "A profile whose counts are multiplied by W (repeatable)")
        ->option_text("W FILE")
        ->allow_extra_args(false);
    sum->add_option("-o", options->output, "The file to write, which may be one of the inputs")
        ->option_text("OUT")
        ->required();
    sum->callback([options] { merge(*options); });
}

} // namespace aotc

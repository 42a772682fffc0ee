#include "aotc/replay_command.h"

#include "aotc/collection.h"
#include "aotc/option_reader.h"
#include "aotc/output_file.h"
#include "aotc/progress.h"
#include "aotc/report.h"
#include "aotc/support_assembly.h"
#include "frontend/errors.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/FormatVariadic.h>

#include <memory>

namespace aotc {
namespace {

void print_totals(const CompileResult& result) {
    const Totals totals = add_up(result.methods);
    llvm::outs() << llvm::formatv(
        "methods     {0}\ncode_bytes  {1}\nscore       {2:F0}\nwork        {3}\nbailouts    {4}\n",
        result.methods.size(), totals.code_bytes, totals.score, totals.work, totals.bailouts);
}

class ReplayCommand : OptionReader {
public:
    explicit ReplayCommand(CLI::App& command) : OptionReader(command) {
        command.add_option("COLLECTION", input_, "A file from `aotc record`")->required()->option_text(" ");
        group("Files");
        option("-o", "RESULT", "Write a report of every method, for `aotc diff`", output_);
        flag("--no-assembly", "Leave the methods' assembly out of it", omits_assembly_);
        option("-r", "FOLDER", "Look here first for the recorded assemblies (repeatable)", folders_);
        optimizer_options(given_, threads_);
        diagnostic_options(given_);
        group("Reports");
        flag("--timings", "Print the time that each stage took", prints_timings_);
    }

    void run() const {
        if (std::error_code ignored; std::filesystem::equivalent(input_, output_, ignored))
            throw InputError(output_ + ": the result would replace the collection\n  give -o another name");
        std::optional<OutputFile> output;
        if (!output_.empty()) output.emplace(output_);
        const ScratchFolder scratch;
        Progress progress(given_.dump_pattern.empty());

        CompileRequest request = prepare(scratch.path());
        request.on_progress = [&](auto... state) { progress.report(state...); };
        request.on_warning = [&](std::string_view message) { progress.note("warning: " + std::string(message)); };
        const CompileResult result = compile(request);
        if (output) {
            write_report(result, scratch.path() / "result.json");
            output->publish(scratch.path() / "result.json");
        }
        progress.finish(input_);
        if (prints_timings_) progress.print_timings();
        print_totals(result);
    }

private:
    [[nodiscard]] CompileRequest prepare(const std::filesystem::path& scratch) const {
        auto [request, words] = read_collection(input_, folders_, scratch);
        llvm::append_range(words, code_words());
        try {
            request.code = parse_code_words(words);
        } catch (const CLI::ParseError& error) {
            throw InputError(input_ + ": this aotc does not take the recorded options: " + error.what());
        }
        request.code.dump_pattern = given_.dump_pattern;
        request.code.dump_folder = given_.dump_folder;
        request.references.insert(request.references.begin(), unpack_support_assembly(scratch));
        request.threads = threads_;
        request.detail = output_.empty() || omits_assembly_ ? Detail::Methods : Detail::Assembly;
        return std::move(request);
    }

    std::string input_;
    std::string output_;
    std::vector<std::string> folders_;
    CodeOptions given_;
    unsigned threads_ = 0;
    bool omits_assembly_ = false;
    bool prints_timings_ = false;
};

} // namespace

void add_replay_command(CLI::App& app) {
    CLI::App* command = app.add_subcommand("replay", "Compile a recorded collection again, without linking");
    command->callback([state = std::make_shared<ReplayCommand>(*command)] { state->run(); });
}

} // namespace aotc

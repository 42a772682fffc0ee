#include "aotc/diff_command.h"

#include "aotc/option_reader.h"
#include "aotc/report.h"
#include "aotc/side_by_side.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>
#include <memory>
#include <unordered_map>

namespace aotc {
namespace {

constexpr unsigned kMostListed = 1'000'000;

struct Measure {
    const char* name;
    int decimals;
    double (*of)(const MethodRecord&);
};

constexpr Measure kSize{"code bytes", 0, [](const MethodRecord& method) { return double(method.code_bytes); }};
constexpr Measure kScore{"score", 1, [](const MethodRecord& method) { return method.score; }};
constexpr Measure kWork{"work", 0, [](const MethodRecord& method) { return double(method.work); }};
constexpr Measure kMethods{"methods", 0, [](const MethodRecord&) { return 1.0; }};
constexpr Measure kBailouts{"bailouts", 0, [](const MethodRecord& method) { return double(method.bailouts.size()); }};

std::string number(double value, const Measure& measure) {
    return llvm::formatv(measure.decimals ? "{0:F1}" : "{0:F0}", value);
}

std::string relative_change(double before, double after) {
    if (before == 0) return after == 0 ? "+0.00%" : "new";
    return llvm::formatv("{0}{1:P2}", after < before ? "" : "+", after / before - 1);
}

class Comparison {
public:
    Comparison(std::vector<MethodRecord> before, std::vector<MethodRecord> after)
        : before_(std::move(before)), after_(std::move(after)) {
        std::unordered_map<uint64_t, const MethodRecord*> by_hash;
        for (const MethodRecord& method : before_) by_hash[method.hash] = &method;
        for (const MethodRecord& method : after_)
            if (const auto match = by_hash.extract(method.hash)) pairs_.push_back({match.mapped(), &method});
    }

    void print_totals(llvm::raw_ostream& out) const {
        constexpr const char* kRow = "{0,-12}{1,16}{2,16}{3,10}\n";
        out << llvm::formatv(kRow, "", "before", "after", "change");
        for (const Measure& measure : {kMethods, kSize, kScore, kWork, kBailouts}) {
            const double before = sum(before_, measure), after = sum(after_, measure);
            out << llvm::formatv(kRow, measure.name, number(before, measure), number(after, measure),
                                 relative_change(before, after));
        }
        const auto differs = [](const Pair& pair) { return pair.before->code_hash != pair.after->code_hash; };
        out << llvm::formatv("\n{0} of the {1} methods in both have different code; {2} are gone and {3} are new.\n",
                             llvm::count_if(pairs_, differs), pairs_.size(), before_.size() - pairs_.size(),
                             after_.size() - pairs_.size());
        out << "The geometric mean of their scores changes by " << relative_change(1, mean_score_ratio()) << ".\n";
    }

    // `direction` is -1 for gains, and 1 for regressions.
    void print_largest(llvm::raw_ostream& out, const Measure& measure, int direction, size_t listed,
                       size_t shown) const {
        const auto change = [&](const Pair& pair) {
            return direction * (measure.of(*pair.after) - measure.of(*pair.before));
        };
        std::vector<Pair> changed;
        std::ranges::copy_if(pairs_, std::back_inserter(changed), [&](const Pair& pair) { return change(pair) > 0; });
        if (changed.empty() || listed == 0) return;
        std::ranges::sort(changed, {}, [&](const Pair& pair) { return std::pair(-change(pair), pair.after->hash); });

        out << llvm::formatv("\nLargest {0} in {1}, of {2}\n", direction < 0 ? "gains" : "regressions", measure.name,
                             changed.size());
        changed.resize(std::min(changed.size(), listed));
        for (const Pair& pair : changed) {
            const double before = measure.of(*pair.before), after = measure.of(*pair.after);
            out << llvm::formatv("{0,12}{1,12}{2,10}  {3}\n", number(before, measure), number(after, measure),
                                 relative_change(before, after), pair.after->name);
        }
        for (const Pair& pair : llvm::ArrayRef(changed).take_front(shown)) {
            if (pair.before->assembly.empty() || pair.after->assembly.empty()) continue;
            out << '\n' << pair.after->name << '\n';
            print_side_by_side(pair.before->assembly, pair.after->assembly, out);
        }
    }

private:
    struct Pair {
        const MethodRecord* before;
        const MethodRecord* after;
    };

    static double sum(llvm::ArrayRef<MethodRecord> methods, const Measure& measure) {
        double total = 0;
        for (const MethodRecord& method : methods) total += measure.of(method);
        return total;
    }

    // Unlike the sum, this is not ruled by the few methods with the deepest loops.
    [[nodiscard]] double mean_score_ratio() const {
        double logarithms = 0;
        for (const Pair& pair : pairs_)
            if (pair.before->score > 0 && pair.after->score > 0)
                logarithms += std::log(pair.after->score / pair.before->score);
        return pairs_.empty() ? 1 : std::exp(logarithms / double(pairs_.size()));
    }

    std::vector<MethodRecord> before_, after_;
    std::vector<Pair> pairs_;
};

class DiffCommand : OptionReader {
public:
    explicit DiffCommand(CLI::App& command) : OptionReader(command) {
        command.add_option("BEFORE", before_, "A result of `aotc replay`, or a --report")->required()->option_text(" ");
        command.add_option("AFTER", after_, "Another")->required()->option_text(" ");
        group("Methods");
        option("--by", "size|score|work", "What ranks the gains and regressions (default size)", [this](Text value) {
            measure_ = parse_choice<Measure>(value, {{"size", kSize}, {"score", kScore}, {"work", kWork}});
        });
        option("--top", "N", "How many of each to list (default 10)",
               [this](Text value) { listed_ = parse_count(value, 0, kMostListed); });
        option("--show", "N", "How many of those to show as assembly, side by side (default 1)",
               [this](Text value) { shown_ = parse_count(value, 0, kMostListed); });
    }

    void run() const {
        const Comparison comparison{read_report(before_), read_report(after_)};
        comparison.print_totals(llvm::outs());
        for (const int direction : {-1, 1})
            comparison.print_largest(llvm::outs(), measure_, direction, listed_, shown_);
    }

private:
    std::string before_, after_;
    Measure measure_ = kSize;
    size_t listed_ = 10;
    size_t shown_ = 1;
};

} // namespace

void add_diff_command(CLI::App& app) {
    CLI::App* command = app.add_subcommand("diff", "Compare two results: size, score, work and assembly");
    command->callback([state = std::make_shared<DiffCommand>(*command)] { state->run(); });
}

} // namespace aotc

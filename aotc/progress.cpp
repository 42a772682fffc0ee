#include "aotc/progress.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

namespace aotc {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
constexpr std::string_view kEraseLine = "\r\x1b[K";

} // namespace

Progress::Progress(bool may_draw) : on_terminal_(may_draw && llvm::sys::Process::StandardErrIsDisplayed()) {}

// An error's message follows the line of the stage that failed.
Progress::~Progress() { end_stage(); }

void Progress::report(std::string_view stage, size_t done, size_t total) {
    const bool is_new = !in_stage_ || stages_.back().name != stage;
    if (is_new) {
        end_stage();
        stages_.push_back({.name = std::string(stage), .start = Clock::now()});
        in_stage_ = true;
    }
    stages_.back().done = done;
    stages_.back().total = total;
    if (on_terminal_ && (is_new || Clock::now() - last_drawn_ >= kRedrawInterval)) draw("");
}

void Progress::note(std::string_view message) {
    erase_line();
    llvm::errs() << message << '\n';
    if (on_terminal_ && in_stage_) draw("");
}

void Progress::finish(std::string_view summary) {
    end_stage();
    if (on_terminal_)
        llvm::errs() << llvm::formatv("{0} in {1:f2} s\n", summary, Seconds(Clock::now() - start_).count());
}

void Progress::print_timings() const {
    const auto print = [](std::string_view name, Seconds elapsed) {
        llvm::errs() << llvm::formatv("{0,8:f3} s  {1}\n", elapsed.count(), name);
    };
    for (const Stage& stage : stages_) print(stage.name, stage.elapsed);
    print("total", Clock::now() - start_);
}

void Progress::draw(std::string_view ending) {
    const Stage& stage = stages_.back();
    std::string count = stage.done == 0 ? "" : std::to_string(stage.done);
    if (stage.total != 0) count = llvm::formatv("{0}/{1}", stage.done, stage.total);
    last_drawn_ = Clock::now();
    const Seconds elapsed = last_drawn_ - stage.start;
    // One write, so that the line does not flicker.
    llvm::errs() << llvm::formatv("{0}  {1,-28}{2,14}{3,8:f2} s{4}", kEraseLine, stage.name, count, elapsed.count(),
                                  ending)
                        .str();
}

void Progress::erase_line() const {
    if (on_terminal_ && in_stage_) llvm::errs() << kEraseLine;
}

void Progress::end_stage() {
    if (!in_stage_) return;
    stages_.back().elapsed = Clock::now() - stages_.back().start;
    if (on_terminal_) draw("\n");
    in_stage_ = false;
}

} // namespace aotc

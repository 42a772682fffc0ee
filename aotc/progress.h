// What a build tells the user, all on standard error. A terminal gets one line for each stage, redrawn while the stage
// runs; anything else gets only notes and warnings.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace aotc {

class Progress {
public:
    using Clock = std::chrono::steady_clock;
    using Seconds = std::chrono::duration<double>;

    struct Stage {
        std::string name;
        Clock::time_point start;
        Seconds elapsed{};
        size_t done = 0, total = 0;
    };

    // `may_draw` is false when other output would run into a half-drawn line.
    explicit Progress(bool may_draw);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    // Starts a stage, which ends the one before, or updates it. `total` is 0 while it is not known.
    void report(std::string_view stage, size_t done = 0, size_t total = 0);
    void note(std::string_view message);
    void finish(std::string_view summary);
    void print_timings() const;
    [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }

private:
    void draw(std::string_view ending);
    void erase_line() const;
    void end_stage();

    const bool on_terminal_;
    const Clock::time_point start_ = Clock::now();
    Clock::time_point last_drawn_;
    std::vector<Stage> stages_;
    bool in_stage_ = false;
};

} // namespace aotc

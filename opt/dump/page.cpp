// Lines are compared by their text, which names their value, so a line that only moved is not marked. Values are
// numbered anew wherever the function is cloned, and such a step is compared without the numbers.
#include "opt/dump/page.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace aotc {
namespace {

constexpr std::string_view kStyle = R"(
body { margin: 0; font: 14px sans-serif; color: #1b1f24; background: #fff }
header { position: sticky; left: 0; padding: 8px 16px }
h1 { font-size: 16px; overflow-wrap: anywhere }
nav a { margin-right: 12px; white-space: nowrap }
main { display: flex; align-items: flex-start }
section { flex: none; width: 78ch; padding: 0 12px; border-left: 1px solid #ccd }
h2 { position: sticky; top: 0; margin: 0; padding: 6px 0; font-size: 14px; background: #fff }
p { margin: 0 0 6px; min-height: 1.3em; color: #556 }
details div { max-height: 45vh; overflow: auto }
pre { font: 12px monospace; overflow-x: auto }
ins { background: #cfefd3; text-decoration: none }
del { background: #fbdcdc; color: #844 }
svg text { font: 11px sans-serif; text-anchor: middle }
svg rect { fill: #f08a24; stroke: #334 }
svg path { fill: none; stroke: #667 }
svg path.back { stroke: #26c }
)";

struct Line {
    llvm::StringRef text;
    std::string key; // what it is compared by
};

// Drops the digits from the names of values, blocks and slots, which are one letter and a number.
std::string without_ids(llvm::StringRef line) {
    std::string kept;
    while (!line.empty()) {
        const llvm::StringRef word = line.take_while(llvm::isAlnum);
        const bool is_id = word.size() > 1 && llvm::StringRef("vbs").contains(word[0]) &&
                           llvm::all_of(word.drop_front(), llvm::isDigit);
        kept += word.empty() || is_id ? line.take_front() : word;
        line = line.drop_front(std::max<size_t>(word.size(), 1));
    }
    return kept;
}

std::vector<Line> split_lines(llvm::StringRef text, bool keeps_ids) {
    std::vector<Line> lines;
    for (const llvm::StringRef line : llvm::split(text.rtrim('\n'), '\n'))
        lines.push_back({line, keeps_ids ? line.str() : without_ids(line)});
    return lines;
}

// Pairs each line with the first unpaired one of the same key.
struct Comparison {
    static constexpr size_t kNew = SIZE_MAX;

    Comparison(llvm::StringRef old_text, llvm::StringRef new_text, bool keeps_ids)
        : before(split_lines(old_text, keeps_ids)), after(split_lines(new_text, keeps_ids)), stays(before.size()) {
        llvm::StringMap<llvm::SmallVector<size_t, 1>> unpaired;
        for (size_t index = before.size(); index-- > 0;) unpaired[before[index].key].push_back(index);
        for (const Line& line : after) {
            auto& places = unpaired[line.key];
            origins.push_back(places.empty() ? kNew : places.pop_back_val());
            if (origins.back() != kNew) stays[origins.back()] = true;
        }
    }

    [[nodiscard]] size_t paired() const { return llvm::count(stays, true); }

    std::vector<Line> before;
    std::vector<Line> after;
    std::vector<bool> stays;     // for each line before
    std::vector<size_t> origins; // for each line after
};

void write_element(llvm::raw_ostream& out, llvm::StringRef tag, llvm::StringRef text) {
    out << '<' << tag << '>';
    llvm::printHTMLEscaped(text, out);
    out << "</" << tag << ">\n";
}

void write_changes(llvm::raw_ostream& out, llvm::StringRef old_text, llvm::StringRef new_text) {
    Comparison lines(old_text, new_text, true);
    if (Comparison loose(old_text, new_text, false); loose.paired() > 2 * lines.paired()) lines = std::move(loose);

    // A removed line goes after the last one before it that stays.
    const auto write_removed = [&](size_t index) {
        for (; index < lines.before.size() && !lines.stays[index]; ++index)
            write_element(out, "del", lines.before[index].text);
    };
    write_removed(0);
    for (const auto [line, origin] : llvm::zip_equal(lines.after, lines.origins)) {
        if (origin == Comparison::kNew) {
            write_element(out, "ins", line.text);
            continue;
        }
        llvm::printHTMLEscaped(line.text, out);
        out << '\n';
        write_removed(origin + 1);
    }
}

void write_step(llvm::raw_ostream& out, const DumpedStep& step, const DumpedStep* previous) {
    write_element(out, "h2", step.heading.title());
    write_element(out, "p", step.heading.changes);
    if (!step.blocks.empty()) {
        out << "<details open><summary>Flow graph</summary><div>";
        draw_flow_graph(out, step.blocks);
        out << "</div></details>\n";
    }
    out << "<pre>";
    if (previous && !step.blocks.empty())
        write_changes(out, previous->text, step.text);
    else
        llvm::printHTMLEscaped(step.text, out);
    out << "</pre>\n";
}

} // namespace

void write_page(llvm::raw_ostream& out, llvm::StringRef method, llvm::ArrayRef<DumpedStep> steps) {
    out << "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n";
    write_element(out, "title", method);
    out << "<style>" << kStyle << "</style>\n<header>\n";
    write_element(out, "h1", method);
    out << "<nav>\n";
    for (const auto [index, step] : llvm::enumerate(steps)) {
        out << "<a href=\"#step" << index << "\">";
        llvm::printHTMLEscaped(step.heading.title(), out);
        out << "</a>\n";
    }
    out << "</nav>\n</header>\n<main>\n";

    // Attempts may alternate. Each step follows the last of its own attempt, or else the first attempt's clean-up.
    llvm::StringMap<const DumpedStep*> latest;
    const DumpedStep* cleaned_up = nullptr;
    for (const auto [index, step] : llvm::enumerate(steps)) {
        const DumpedStep*& previous = latest.try_emplace(step.heading.attempt, cleaned_up).first->second;
        out << "<section id=\"step" << index << "\">\n";
        write_step(out, step, previous);
        out << "</section>\n";
        if (step.blocks.empty()) continue;
        if (step.heading.round == 0 && step.heading.attempt.empty() && previous == cleaned_up) cleaned_up = &step;
        previous = &step;
    }
    out << "</main>\n</html>\n";
}

} // namespace aotc

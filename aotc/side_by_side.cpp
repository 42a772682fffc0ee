// The lines are aligned by their longest common subsequence, ignoring code offsets, which any change shifts.
#include "aotc/side_by_side.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/Regex.h>

#include <vector>

namespace aotc {
namespace {

constexpr unsigned kColumnWidth = 64;
constexpr size_t kContextLines = 3;
constexpr size_t kLookAhead = 3000; // lines: the table is quadratic, so longer methods are aligned piece by piece

struct Line {
    std::string text;
    std::string key;
};

struct Row {
    const Line* before; // null if only the other side has a line here
    const Line* after;

    [[nodiscard]] char mark() const { return !after ? '<' : !before ? '>' : before->key == after->key ? ' ' : '|'; }
};

std::vector<Line> read_lines(llvm::StringRef listing) {
    const llvm::Regex own_offset("^ *[0-9a-f]+:");
    const llvm::Regex target_offset("^( (j[a-z]+|call) )0x[0-9a-f]+");
    std::vector<Line> lines;
    for (const llvm::StringRef line : llvm::split(listing.rtrim(), '\n')) {
        std::string text = line.str();
        std::ranges::replace(text, '\t', ' ');
        std::string key = target_offset.sub("\\1", own_offset.sub("", text));
        lines.push_back({std::move(text), std::move(key)});
    }
    return lines;
}

// Adds rows until either side is used up, and drops those lines from both.
void align_piece(llvm::ArrayRef<Line>& before, llvm::ArrayRef<Line>& after, std::vector<Row>& rows) {
    const size_t height = std::min(before.size(), kLookAhead), width = std::min(after.size(), kLookAhead);
    std::vector<uint16_t> table((height + 1) * (width + 1));
    const auto common = [&](size_t left, size_t right) -> uint16_t& { return table[left * (width + 1) + right]; };
    for (size_t left = height; left-- > 0;)
        for (size_t right = width; right-- > 0;)
            common(left, right) = before[left].key == after[right].key
                                      ? common(left + 1, right + 1) + 1
                                      : std::max(common(left + 1, right), common(left, right + 1));

    size_t left = 0, right = 0;
    while (left < height && right < width) {
        if (before[left].key == after[right].key || common(left + 1, right + 1) == common(left, right))
            rows.push_back({&before[left++], &after[right++]});
        else if (common(left + 1, right) == common(left, right))
            rows.push_back({&before[left++], nullptr});
        else
            rows.push_back({nullptr, &after[right++]});
    }
    before = before.drop_front(left);
    after = after.drop_front(right);
}

std::vector<Row> align(llvm::ArrayRef<Line> before, llvm::ArrayRef<Line> after) {
    std::vector<Row> rows;
    while (!before.empty() && !after.empty()) align_piece(before, after, rows);
    for (const Line& line : before) rows.push_back({&line, nullptr});
    for (const Line& line : after) rows.push_back({nullptr, &line});
    return rows;
}

} // namespace

void print_side_by_side(llvm::StringRef before, llvm::StringRef after, llvm::raw_ostream& out) {
    const std::vector<Line> left = read_lines(before), right = read_lines(after);
    const std::vector<Row> rows = align(left, right);
    const auto cell = [](const Line* line) {
        return llvm::StringRef(line ? line->text.c_str() : "").take_front(kColumnWidth);
    };

    bool is_skipping = false;
    for (const auto [index, row] : llvm::enumerate(rows)) {
        const auto nearby = llvm::ArrayRef(rows).take_front(index + kContextLines + 1).take_back(2 * kContextLines + 1);
        const bool is_shown = llvm::any_of(nearby, [](const Row& other) { return other.mark() != ' '; });
        if (is_shown)
            out << llvm::left_justify(cell(row.before), kColumnWidth) << ' ' << row.mark() << cell(row.after) << '\n';
        else if (!is_skipping)
            out << "    ...\n";
        is_skipping = !is_shown;
    }
}

} // namespace aotc

// Draws blocks in rows, each below all that lead to it other than along a back edge. A block shows its weight, and is
// darker the heavier it is; an edge shows its probability, and is thicker the more flow it carries.
#include "opt/dump/page.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Format.h>

#include <algorithm>
#include <cmath>

namespace aotc {
namespace {

// In pixels.
constexpr int kWidth = 92;
constexpr int kHeight = 22;
constexpr int kColumnStep = 116;
constexpr int kRowStep = 56;
constexpr int kMargin = 48;

// Of the middle of a block's upper side.
struct Position {
    int x = 0;
    int y = 0;
};

std::vector<Position> lay_out(llvm::ArrayRef<DumpedBlock> blocks) {
    std::vector<int> rows(blocks.size());
    std::vector<int> columns_used(blocks.size());
    std::vector<Position> positions;
    for (const auto [index, block] : llvm::enumerate(blocks)) {
        const int row = rows[index];
        for (const DumpedBlock::Edge edge : block.edges)
            if (edge.to > index) rows[edge.to] = std::max(rows[edge.to], row + 1);
        positions.push_back({kMargin + kWidth / 2 + columns_used[row]++ * kColumnStep, kHeight + row * kRowStep});
    }
    return positions;
}

// Edges that skip rows swing out to the right of the blocks between, and back edges to the left.
void draw_edge(llvm::raw_ostream& out, Position from, Position to, float probability, double shade) {
    from.y += kHeight;
    const bool is_back = to.y < from.y;
    const int swing = is_back ? -kColumnStep : to.y - from.y > kRowStep ? kColumnStep : 0;
    const int lead = (kRowStep - kHeight) / 2;
    out << llvm::format(R"(<path%s stroke-width="%.1f" d="M%d %dC%d %d %d %d %d %dm-4 -6l4 6l4 -6"/>)",
                        is_back ? R"( class="back")" : "", 0.6 + 2 * shade, from.x, from.y, from.x + swing,
                        from.y + lead, to.x + swing, to.y - lead, to.x, to.y);
    if (probability == 1) return;
    const int side = swing != 0 ? swing / 3 : to.x == from.x ? -lead : (to.x - from.x) / 2;
    out << llvm::format(R"(<text x="%d" y="%d">%.2g</text>)", from.x + side, from.y + lead, double(probability));
}

} // namespace

void draw_flow_graph(llvm::raw_ostream& out, llvm::ArrayRef<DumpedBlock> blocks) {
    const std::vector<Position> positions = lay_out(blocks);
    const double heaviest = std::max(std::ranges::max(blocks, {}, &DumpedBlock::weight).weight, 1.0);
    const auto shade = [&](double weight) { return std::sqrt(weight / heaviest); };

    out << llvm::format(R"(<svg width="%d" height="%d">)",
                        std::ranges::max(positions, {}, &Position::x).x + kColumnStep,
                        std::ranges::max(positions, {}, &Position::y).y + kRowStep);
    for (const auto [block, position] : llvm::zip_equal(blocks, positions))
        for (const DumpedBlock::Edge edge : block.edges)
            draw_edge(out, position, positions[edge.to], edge.probability, shade(block.weight * edge.probability));
    for (const auto [block, position] : llvm::zip_equal(blocks, positions)) {
        out << llvm::format(R"(<rect x="%d" y="%d" width="%d" height="%d" rx="4" fill-opacity="%.2f"/>)",
                            position.x - kWidth / 2, position.y, kWidth, kHeight, 0.8 * shade(block.weight));
        out << llvm::format(R"(<text x="%d" y="%d">b%u: %.3g</text>)", position.x, position.y + kHeight * 2 / 3,
                            block.id, block.weight);
    }
    out << "</svg>";
}

} // namespace aotc

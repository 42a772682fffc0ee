// Inlined code that has no source counts as a part of the call that it replaced.
#include "backend/debug/positions.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc::debug {
namespace {

using Mark = CodeMap::Mark;

struct Place {
    uint32_t frame = 0;
    const il::Statement* statement = nullptr;

    bool operator==(const Place&) const = default;
};

Place place_of(const DescribedMethod& method, uint32_t frame, uint32_t il_offset) {
    if (const il::MethodSource* source = method.sources[frame]) return {frame, &source->at(il_offset)};
    const InlineFrame& inlined = method.code->map->frames[frame];
    return frame == 0 ? Place() : place_of(method, inlined.caller, inlined.il_offset);
}

Place place_of(const DescribedMethod& method, const Mark& mark) {
    return mark.kind == Mark::Kind::Shared ? Place() : place_of(method, mark.frame, mark.il_offset);
}

Place call_of(const DescribedMethod& method, uint32_t frame) {
    const InlineFrame& inlined = method.code->map->frames[frame];
    return place_of(method, inlined.caller, inlined.il_offset);
}

// The scope, made if need be, now covers the range too.
Scope& enter(Scope& outer, Scope::Kind kind, uint32_t id, CodeRange range) {
    const auto inner = llvm::reverse(outer.inner);
    const auto found = llvm::find_if(inner, [&](const Scope& scope) { return scope.kind == kind && scope.id == id; });
    Scope& scope = found != inner.end() ? *found : outer.inner.emplace_back(Scope{kind, id});
    if (!scope.ranges.empty() && scope.ranges.back().end == range.begin)
        scope.ranges.back().end = range.end;
    else
        scope.ranges.push_back(range);
    return scope;
}

Scope& enter_frame(const DescribedMethod& method, Scope& root, uint32_t frame, CodeRange range) {
    if (frame == 0) return root;
    return enter(enter_frame(method, root, call_of(method, frame).frame, range), Scope::Kind::Inlined, frame, range);
}

// The first variable of each scope, outer scopes first.
std::vector<uint32_t> find_blocks(llvm::ArrayRef<Variable> variables) {
    std::vector<uint32_t> blocks;
    for (const auto [index, variable] : llvm::enumerate(variables))
        if (variable.scope) blocks.push_back(index);
    std::ranges::sort(blocks, {}, [&](uint32_t index) {
        return std::tuple(variables[index].scope->begin, ~variables[index].scope->end, index);
    });
    blocks.erase(llvm::unique(blocks, [&](uint32_t a, uint32_t b) { return variables[a].scope == variables[b].scope; }),
                 blocks.end());
    return blocks;
}

// Optimized code may leave a statement and come back to it. It starts a copy only if it comes to the same instruction
// of the IL again, or does so in another funclet.
class CopyFinder {
public:
    explicit CopyFinder(const DescribedMethod& method) : method_(method) {}

    // 0 unless the mark starts a further copy of its statement. It must be given every mark, in order.
    uint32_t number(const Mark& mark, Place place) {
        while (mark.start >= method_.code->parts[part_].end) ++part_;
        const bool is_news = std::exchange(last_, place) != place;
        const bool starts = method_.code->map->is_debuggable ? mark.kind == Mark::Kind::Statement : is_news;
        if (!starts || !place.statement || place.statement->is_hidden || method_.sources[place.frame]->is_class_library)
            return 0;
        const auto [entry, is_new] = seen_.try_emplace({place.frame, place.statement}, Seen{mark.il_offset, part_});
        Seen& seen = entry->second;
        const bool is_elsewhere = std::exchange(seen.part, part_) != part_;
        return !is_new && (is_elsewhere || seen.il_offset == mark.il_offset) ? ++seen.copies : 0;
    }

private:
    struct Seen {
        uint32_t il_offset;
        uint32_t part;
        uint32_t copies = 0;
    };

    const DescribedMethod& method_;
    llvm::DenseMap<std::pair<uint32_t, const il::Statement*>, Seen> seen_;
    Place last_;
    uint32_t part_ = 0;
};

} // namespace

const il::Statement* DescribedMethod::call_site(uint32_t frame) const { return call_of(*this, frame).statement; }

// Optimized code stops wherever it comes to another statement. Debuggable code stops only at the start of one, and has
// a row at each jump's target: a step that lands inside a row would take that line for begun, and pass its start.
void add_rows(const DescribedMethod& method, LineTable& lines) {
    const CodeMap& map = *method.code->map;
    Place last;
    bool in_prologue = true;
    // A debugger steps over a method whose first byte has no line.
    for (const Mark& mark : llvm::drop_begin(map.marks, method.is_stepped_over)) {
        const uint32_t address = method.range.begin + mark.start;
        const Place place = place_of(method, mark);
        const bool is_news = std::exchange(last, place) != place;
        if (!place.statement) {
            lines.stop(address);
        } else if (is_news || (map.is_debuggable && mark.kind != Mark::Kind::Plain)) {
            const il::Statement& statement = *place.statement;
            const bool is_stop = !statement.is_hidden && (!map.is_debuggable || mark.kind == Mark::Kind::Statement);
            const bool is_start =
                mark.kind == Mark::Kind::Body || (mark.kind == Mark::Kind::Statement && mark.il_offset == 0);
            lines.add({address, statement.file, statement.line, statement.column, is_stop,
                       is_start && std::exchange(in_prologue, false)});
        }
    }
    lines.stop(method.range.end);
}

Scope scopes_of(const DescribedMethod& method) {
    const CodeMap& map = *method.code->map;
    const std::vector<uint32_t> blocks = find_blocks(method.variables);
    CopyFinder copies(method);
    Scope root{Scope::Kind::Method, 0, {method.range}};
    for (const auto [index, mark] : llvm::enumerate(map.marks)) {
        const Place place = place_of(method, mark);
        const uint32_t copy = copies.number(mark, place);
        if (mark.kind == Mark::Kind::Prologue || mark.kind == Mark::Kind::Body) continue;
        const bool is_last = index + 1 == map.marks.size();
        const CodeRange range{method.range.begin + mark.start,
                              is_last ? method.range.end : method.range.begin + map.marks[index + 1].start};
        Scope* scope = &enter_frame(method, root, place.frame, range);
        for (const uint32_t block : blocks)
            if (method.variables[block].scope->contains(mark.il_offset))
                scope = &enter(*scope, Scope::Kind::Block, block, range);
        if (copy != 0) enter(*scope, Scope::Kind::Copy, copy, range);
    }
    return root;
}

} // namespace aotc::debug

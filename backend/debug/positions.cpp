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
    llvm::SmallDenseMap<uint32_t, uint32_t> copies; // by the statement's offset
    Scope root{Scope::Kind::Method, 0, {method.range}};
    uint32_t part = 0;
    for (const auto [index, mark] : llvm::enumerate(map.marks)) {
        if (mark.kind == Mark::Kind::Prologue || mark.kind == Mark::Kind::Body) continue;
        const bool is_last = index + 1 == map.marks.size();
        const CodeRange range{method.range.begin + mark.start,
                              is_last ? method.range.end : method.range.begin + map.marks[index + 1].start};
        while (mark.start >= method.code->parts[part].end) ++part;

        Scope* scope = &root;
        for (const uint32_t block : blocks)
            if (method.variables[block].scope->contains(mark.il_offset))
                scope = &enter(*scope, Scope::Kind::Block, block, range);
        // Optimized code marks no statements, so only the copies in funclets can be told apart.
        const uint32_t copy = mark.kind == Mark::Kind::Statement ? copies[mark.il_offset]++
                              : map.is_debuggable                ? 0
                                                                 : part;
        if (copy != 0) scope = &enter(*scope, Scope::Kind::Copy, copy, range);
        enter_frame(method, *scope, place_of(method, mark).frame, range);
    }
    return root;
}

} // namespace aotc::debug

#include "opt/import/flow.h"

#include <algorithm>

namespace aotc::import {

using ClauseKind = il::ExceptionClause::Kind;

Outline::Outline(const il::Body& body)
    : starts_block(body.code().size() + 1), is_join(starts_block.size()), in_loop(starts_block.size()),
      is_left_to(starts_block.size()) {
    llvm::BitVector starts_instruction(starts_block.size());
    llvm::BitVector is_reached(starts_block.size());
    const auto add_edge = [&](uint32_t from, uint32_t to) {
        if (is_reached[to]) is_join.set(to);
        is_reached.set(to);
        if (to <= from) in_loop.set(to, from + 1);
    };
    const auto add_branch = [&](uint32_t from, uint32_t to) {
        starts_block.set(to);
        add_edge(from, to);
    };

    is_reached.set(0);
    for (il::Reader reader(body); !reader.at_end();) {
        const il::Instruction instruction = reader.next();
        const il::OpcodeInfo& info = instruction.info();
        starts_instruction.set(instruction.offset);
        if (info.falls_through()) add_edge(instruction.offset, instruction.next);
        if (info.flow > il::Flow::Prefix) starts_block.set(instruction.next);
        if (info.flow == il::Flow::Switch) {
            for (uint32_t i = 0; i < instruction.case_count(); ++i)
                add_branch(instruction.offset, instruction.case_target(i));
        } else if (info.flow >= il::Flow::Conditional && info.flow <= il::Flow::Leave) {
            add_branch(instruction.offset, instruction.target());
            if (info.flow == il::Flow::Leave) is_left_to.set(instruction.target());
        } else if (instruction.opcode == il::Opcode::Rethrow) {
            rethrows.push_back(instruction.offset);
        } else if (instruction.opcode == il::Opcode::Starg || instruction.opcode == il::Opcode::Ldarga) {
            changed_arguments.insert(instruction.index());
        }
    }

    for (const il::ExceptionClause& clause : body.clauses) {
        for (const uint32_t edge : {clause.try_begin, clause.try_end, clause.handler_end}) starts_block.set(edge);
        add_branch(0, clause.handler_begin);
        if (clause.kind == ClauseKind::Filter) add_branch(0, clause.filter_begin);
    }
    starts_instruction.set(body.code().size());
    if (starts_block.test(starts_instruction))
        invalid_il("a branch or a clause points into the middle of an instruction");
}

Flow::Flow(Emitter& e, const il::Body& body, const Outline& outline, Stack& stack, Widenings& widenings)
    : e_(e), body_(body), outline_(outline), stack_(stack), widenings_(widenings),
      scope_(&add_scope(RegionKind::Body, nullptr, Region::None, 0, uint32_t(body.code().size()))) {
    group_clauses();
}

void Flow::group_clauses() {
    const auto can_share = [](const il::ExceptionClause& clause) {
        return clause.kind == ClauseKind::Catch || clause.kind == ClauseKind::Filter;
    };
    std::map<std::pair<uint32_t, uint32_t>, size_t> by_range;
    for (const il::ExceptionClause& clause : body_.clauses) {
        const auto [entry, is_new] = by_range.try_emplace({clause.try_begin, clause.try_end});
        if (is_new || !can_share(clause) || !can_share(*tries_[entry->second].clauses[0])) {
            entry->second = tries_.size();
            tries_.push_back({clause.try_begin, clause.try_end, {}});
        }
        tries_[entry->second].clauses.push_back(&clause);
    }
    // Of two with one range, the later in the table is the outer.
    std::ranges::sort(tries_, [](const Try& a, const Try& b) {
        return std::tie(a.begin, b.end, b.clauses[0]) < std::tie(b.begin, a.end, a.clauses[0]);
    });
}

Flow::Scope& Flow::add_scope(RegionKind kind, Scope* parent, Region region, uint32_t begin, uint32_t end) {
    // Each `finally` nested in another doubles the copies.
    constexpr size_t kMostScopes = 100'000;
    if (scopes_.size() == kMostScopes) throw InputError("its exception handlers are too many or nest too deeply");
    return scopes_.emplace_back(Scope{kind, parent, region, begin, end});
}

Block Flow::start() { return arrive(*scope_, 0); }

Block Flow::arrive(Scope& scope, uint32_t offset) {
    if (!scope.contains(offset)) invalid_il("control leaves the method, a try or a handler without ret or leave");
    Arrival& arrival = scope.arrivals[offset];
    const bool is_first = arrival.block == Block::None;
    if (is_first) {
        arrival.block = e_.function.add_block(scope.region);
        pending_.emplace_back(&scope, offset);
    } else if (arrival.stack.size() != stack_.size()) {
        invalid_il("two paths meet with stacks of different depths");
    }
    if (is_first) arrival.stack.assign(stack_.begin(), stack_.end());
    if (outline_.is_join[offset]) carry_stack(arrival, offset, is_first);
    return arrival.block;
}

// At a join the entries go through slots, whose types the first edge picks.
void Flow::carry_stack(Arrival& arrival, uint32_t offset, bool is_first) {
    for (const auto [depth, entry] : llvm::enumerate(stack_)) {
        Operand& carried = arrival.stack[depth];
        if (is_first && entry.form == Operand::Form::Scalar) {
            const auto widened = widenings_.find({offset, depth});
            const Type type = widened != widenings_.end() ? widened->second : e_.type_of(entry.values[0]);
            carried.type = storage_type(e_.types, access_of(type));
        }
        if (is_first) arrival.homes.push_back(e_.temporary(carried.type));

        if (const std::optional<Access> access = scalar_access(carried.type)) {
            const Type held = type_of(*access);
            const Type brought = e_.type_of(e_.scalar(entry));
            // Among integers, among floats and among pointers, the later type holds the earlier.
            if (brought > held && is_float(brought) == is_float(held)) {
                widenings_[{offset, depth}] = brought;
                widened_ = true;
            }
        }
        e_.store_value(carried.type, arrival.homes[depth], entry);
    }
}

std::optional<uint32_t> Flow::next_block() {
    while (!pending_.empty()) {
        const auto [scope, offset] = pending_.pop_back_val();
        const Arrival& arrival = scope->arrivals[offset];
        scope_ = scope;
        e_.block = arrival.block;
        e_.il_offset = offset;
        stack_.assign(arrival.stack.begin(), arrival.stack.end());
        for (const auto [depth, home] : llvm::enumerate(arrival.homes))
            stack_[depth] = e_.load_value(stack_[depth].type, home);

        if (const Try* protection = try_entered_at(*scope, offset)) {
            enter_try(*protection, offset);
            continue;
        }
        e_.function[e_.block].il_offset = offset;
        return offset;
    }
    return std::nullopt;
}

// A catch may leave to any place in its own try (ECMA-335 I.12.4.2.8), as Visual Basic's `Resume` does. Each such place
// starts a copy of the try.
const Flow::Try* Flow::try_entered_at(const Scope& scope, uint32_t offset) const {
    const auto first = std::ranges::lower_bound(tries_, scope.begin, {}, &Try::begin);
    for (const Try& inner : std::ranges::subrange(first, tries_.end())) {
        if (inner.begin > offset) break;
        if (inner.end > scope.end || inner.end <= offset || (scope.protection && &inner <= scope.protection)) continue;
        if (inner.begin != offset && !outline_.is_left_to[offset])
            invalid_il("control enters a try elsewhere than at its start");
        return &inner;
    }
    return nullptr;
}

void Flow::enter_try(const Try& protection, uint32_t offset) {
    if (!stack_.empty()) invalid_il("the stack is not empty at the start of a try");
    const Region region = e_.function.add_region(RegionKind::Try, scope_->region);
    Scope& inside = add_scope(RegionKind::Try, scope_, region, protection.begin, protection.end);
    inside.protection = &protection;

    const Block from = e_.block;
    e_.append({.op = Op::EnterTry, .number = index_of(region)});
    // The first instruction may head a loop, and the edges of an EnterTry cannot be split.
    e_.block = e_.function.add_block(region);
    e_.function.add_edge(from, e_.block);
    e_.jump(arrive(inside, offset));

    for (const il::ExceptionClause* clause : protection.clauses) {
        if (clause->kind == ClauseKind::Filter) {
            add_handler(from, RegionKind::Filter, *clause);
            add_handler(from, RegionKind::FilteredCatch, *clause);
        } else {
            add_handler(from, clause->kind == ClauseKind::Catch ? RegionKind::Catch : RegionKind::Fault, *clause);
        }
    }
}

void Flow::add_handler(Block from, RegionKind kind, const il::ExceptionClause& clause) {
    const uint32_t begin = kind == RegionKind::Filter ? clause.filter_begin : clause.handler_begin;
    const uint32_t end = kind == RegionKind::Filter ? clause.handler_begin : clause.handler_end;
    Region region = e_.function.add_region(kind, scope_->region);
    e_.block = e_.function.add_block(region);
    e_.function.add_edge(from, e_.block, 0);

    e_.il_offset = begin;
    stack_.clear();
    if (kind == RegionKind::Fault)
        e_.append({.op = Op::HandlerEntry});
    else
        stack_.push_back(
            e_.append({.op = Op::HandlerEntry, .type = Type::Ref, .flags = kNotNull, .subject = clause.catch_type}));

    // Only `rethrow` needs the dispatch to be still under way. Any other catch ends it at once, and is ordinary code.
    const bool is_catch = kind == RegionKind::Catch || kind == RegionKind::FilteredCatch;
    if (is_catch && llvm::none_of(outline_.rethrows, [&](uint32_t at) { return begin <= at && at < end; })) {
        kind = RegionKind::Body;
        region = scope_->region;
        const Block outside = e_.function.add_block(region);
        e_.append({.op = Op::LeaveCatch});
        e_.function.add_edge(e_.block, outside);
        e_.block = outside;
    }
    e_.jump(arrive(add_scope(kind, scope_, region, begin, end), begin));
}

void Flow::jump(uint32_t target) { e_.jump(arrive(*scope_, target)); }

void Flow::branch(Value test, uint32_t if_true, uint32_t if_false) {
    if (const std::optional<int64_t> decided = e_.function.constant_bits(test); decided || if_true == if_false)
        return jump(decided == 0 ? if_false : if_true);
    const Block taken = arrive(*scope_, if_true);
    e_.branch(test, taken, arrive(*scope_, if_false));
}

void Flow::switch_on(Value value, const il::Instruction& instruction) {
    const uint32_t count = instruction.case_count();
    if (const std::optional<int64_t> decided = e_.function.constant_bits(value))
        return jump(uint32_t(*decided) < count ? instruction.case_target(uint32_t(*decided)) : instruction.next);

    llvm::SmallVector<Block, 8> successors;
    llvm::SmallDenseMap<uint32_t, uint32_t, 16> index_of_target;
    const auto successor = [&](uint32_t target) {
        const auto [entry, is_new] = index_of_target.try_emplace(target, uint32_t(successors.size()));
        if (is_new) successors.push_back(arrive(*scope_, target));
        return entry->second;
    };
    SwitchTable table;
    for (uint32_t i = 0; i < count; ++i) table.cases.push_back(successor(instruction.case_target(i)));
    table.otherwise = successor(instruction.next);
    if (successors.size() == 1) return e_.jump(successors[0]);

    e_.append({.op = Op::Switch, .number = int64_t(e_.function.switch_tables.size())}, value);
    e_.function.switch_tables.push_back(std::move(table));
    for (const Block to : successors) e_.function.add_edge(e_.block, to, 1 / float(successors.size()));
}

void Flow::leave(uint32_t target) {
    stack_.clear();
    e_.jump(exit_to(*scope_, target));
}

// The block that leads from inside `scope` to `target`, running each `finally` on the way.
Block Flow::exit_to(Scope& scope, uint32_t target) {
    if (scope.contains(target) || !scope.parent) return arrive(scope, target);
    if (const auto known = scope.exits.find(target); known != scope.exits.end()) return known->second;
    if (scope.kind == RegionKind::Filter || scope.kind == RegionKind::Fault || scope.after_finally != Block::None)
        invalid_il("leave goes out of a filter, a finally or a fault handler");

    Scope& outside = *scope.parent;
    Block exit = exit_to(outside, target);
    if (scope.kind == RegionKind::Catch || scope.kind == RegionKind::FilteredCatch) {
        Builder continuation(e_.function, e_.function.add_block(outside.region));
        continuation.jump(exit);
        Builder last(e_.function, exit = e_.function.add_block(scope.region));
        last.append({.op = Op::LeaveCatch});
        e_.function.add_edge(exit, continuation.block);
    } else if (scope.protection && scope.protection->clauses[0]->kind == ClauseKind::Finally) {
        const il::ExceptionClause& clause = *scope.protection->clauses[0];
        Scope& copy = add_scope(RegionKind::Body, &outside, outside.region, clause.handler_begin, clause.handler_end);
        copy.after_finally = exit;
        exit = arrive(copy, clause.handler_begin);
    }
    return scope.exits[target] = exit;
}

void Flow::end_finally() {
    if (scope_->after_finally != Block::None) return e_.jump(scope_->after_finally);
    if (scope_->kind != RegionKind::Fault) invalid_il("endfinally stands outside a finally or a fault handler");
    e_.append({.op = Op::EndFault});
}

void Flow::end_filter(Value accepts) {
    if (scope_->kind != RegionKind::Filter) invalid_il("endfilter stands outside a filter");
    e_.append({.op = Op::EndFilter}, accepts);
}

void Flow::rethrow() {
    const Scope* scope = scope_;
    while (scope && scope->kind != RegionKind::Catch && scope->kind != RegionKind::FilteredCatch) scope = scope->parent;
    if (!scope) invalid_il("rethrow stands outside a catch");
    e_.append({.op = Op::Rethrow});
}

} // namespace aotc::import

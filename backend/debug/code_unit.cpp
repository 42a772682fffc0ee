// A method's entry stands inside a declaration of its type, by the full name. So a debugger knows it as aotc's messages
// and symbols do, "Shop.Cart::Total", and also as just "Total".
#include "backend/debug/code_unit.h"

#include "frontend/runtime/call_shape.h"
#include "frontend/types/names.h"

#include <llvm/ADT/MapVector.h>

namespace aotc::debug {
namespace {

class CodeUnit {
public:
    CodeUnit(const UnitContext& context, UnitParts<Label> places, std::string_view name)
        : context_(context), name_(name), out_(places, context.code), lines_(context.code, name) {}

    UnitParts<Chunk> write(llvm::ArrayRef<const DescribedMethod*> methods) {
        std::vector<CodeRange> ranges;
        for (const DescribedMethod* method : methods) ranges.push_back(method->range);
        out_.begin_unit(name_).owns(ranges).open();
        for (const DescribedMethod* method : methods) write_method(*method);
        for (const auto& [method, inlined] : inlined_) {
            begin_method(method, inlined.source, inlined.id).number(DW_AT_inline, DW_INL_inlined).end();
            out_.close();
        }
        out_.close();
        UnitParts<Chunk> parts = out_.finish();
        parts.lines = lines_.finish();
        return parts;
    }

private:
    struct Inlined {
        EntryId id;
        const il::MethodSource* source;
    };

    // Opens the type, which the caller closes.
    UnitWriter& begin_method(const MethodDesc* method, const il::MethodSource* source, EntryId id) {
        const std::string owner = method->owner()->full_name();
        std::string name(method->name());
        if (!method->arguments().empty()) name += '<' + join_names(method->arguments()) + '>';
        out_.begin(DW_TAG_structure_type).name(owner).flag(DW_AT_declaration).open();
        out_.begin(DW_TAG_subprogram, id).name(name).text(DW_AT_linkage_name, owner + "::" + name).flag(DW_AT_external);
        if (!source) return out_;
        const il::Statement& first = source->statements.front();
        return out_.number(DW_AT_decl_file, lines_.file_number(first.file)).number(DW_AT_decl_line, first.line);
    }

    void write_method(const DescribedMethod& method) {
        add_rows(method, lines_);
        const Scope root = scopes_of(method);
        begin_method(method.code->method, method.sources[0], out_.new_id()).covers(root.ranges);
        if (method.code->map->is_debuggable) describe_frame(method.code->method->signature().result);
        write_contents(method, root);
        out_.close();
    }

    void describe_frame(const TypeDesc* result) {
        Chunk base;
        base.append(std::array<uint8_t, 2>{uint8_t(DW_OP_breg0 + context_.frame_pointer), 0});
        out_.expression(DW_AT_frame_base, base);
        if (result->is_void()) return;
        context_.types.refer(out_, result);
        // Only a scalar comes back where C would put it.
        if (!scalar_access(result)) out_.number(DW_AT_calling_convention, DW_CC_nocall);
    }

    // Ends the scope's entry, which has its attributes.
    void write_contents(const DescribedMethod& method, const Scope& scope) {
        const auto is_declared = [&](const Variable& variable) {
            if (scope.kind == Scope::Kind::Block) return variable.scope == method.variables[scope.id].scope;
            return scope.kind == Scope::Kind::Method && !variable.scope;
        };
        if (scope.kind != Scope::Kind::Copy && scope.inner.empty() && llvm::none_of(method.variables, is_declared))
            return out_.end();
        out_.open();
        for (const Variable& variable : llvm::make_filter_range(method.variables, is_declared)) {
            out_.begin(variable.is_parameter ? DW_TAG_formal_parameter : DW_TAG_variable).name(variable.name);
            context_.types.locate(out_, variable.type, variable.address);
            out_.end();
        }
        // gdb drops a scope that declares nothing.
        if (scope.kind == Scope::Kind::Copy)
            out_.begin(DW_TAG_label).name("<copy>").address(DW_AT_low_pc, scope.ranges[0].begin).end();
        for (const Scope& inner : scope.inner) {
            (inner.kind == Scope::Kind::Inlined ? begin_inlined(method, inner.id) : out_.begin(DW_TAG_lexical_block))
                .covers(inner.ranges);
            write_contents(method, inner);
        }
        out_.close();
    }

    UnitWriter& begin_inlined(const DescribedMethod& method, uint32_t frame) {
        const auto [entry, is_new] = inlined_.insert({method.code->map->frames[frame].method, {}});
        if (is_new) entry->second = {out_.new_id(), method.sources[frame]};
        out_.begin(DW_TAG_inlined_subroutine).reference(DW_AT_abstract_origin, entry->second.id);
        const il::Statement* call = method.call_site(frame);
        if (!call) return out_;
        return out_.number(DW_AT_call_file, lines_.file_number(call->file)).number(DW_AT_call_line, call->line);
    }

    const UnitContext& context_;
    std::string_view name_;
    UnitWriter out_;
    LineTable lines_;
    llvm::MapVector<const MethodDesc*, Inlined> inlined_;
};

} // namespace

UnitParts<Chunk> write_code_unit(const UnitContext& context, UnitParts<Label> places, std::string_view name,
                                 llvm::ArrayRef<const DescribedMethod*> methods) {
    return CodeUnit(context, places, name).write(methods);
}

} // namespace aotc::debug

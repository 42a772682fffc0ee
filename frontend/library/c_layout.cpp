#include "frontend/library/c_layout.h"

#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc {
namespace {

using Member = CLayout::Member;

// A struct of four doubles is the largest that any target passes in registers.
constexpr uint32_t kMostBytesInRegisters = 32;

// A fixed buffer is a struct of the whole size, with one field for the first element.
Member member_for(const FieldDesc* field) {
    const TypeDesc* type = field->type();
    if (type->is_compound() && field->has_attribute(kCompilerServices, "FixedBufferAttribute"))
        for (const FieldDesc* first : type->instance_fields())
            return {field, first->type(), type->size() / first->type()->size()};
    return {field, type, field->owner()->inline_array_length()};
}

uint32_t end_of(const Member& member) {
    return member.field->offset() + member.type->size() * std::max(member.length, 1u);
}

uint32_t c_alignment(const TypeDesc* type) {
    return type->is_compound() ? c_layout(type).alignment : type->alignment();
}

class Arranger {
public:
    explicit Arranger(const TypeDesc* type) : type_(type) {
        for (const FieldDesc* field : type->instance_fields()) {
            const Member member = member_for(field);
            fields_.push_back({member, field->offset(), end_of(member), c_alignment(member.type)});
        }
        llvm::sort(fields_, [](const Field& a, const Field& b) {
            return std::pair(a.start, a.member.field->index()) < std::pair(b.start, b.member.field->index());
        });
    }

    CLayout arrange() {
        uint32_t natural = 1;
        for (const Field& field : fields_) natural = std::max(natural, field.alignment);
        for (uint32_t packing = std::min(natural, type_->alignment());; packing /= 2) {
            layout_ = {.alignment = packing, .is_packed = packing < natural};
            if (try_arrange() || packing == 1) return std::move(layout_);
        }
    }

private:
    struct Field {
        Member member;
        uint32_t start, end, alignment;
    };

    [[nodiscard]] uint32_t packed(const Field& field) const { return std::min(field.alignment, layout_.alignment); }

    // Fails if this packing cannot give the offsets and the size.
    bool try_arrange() {
        uint32_t end = 0;
        for (llvm::ArrayRef<Field> rest = fields_; !rest.empty();) {
            const uint32_t start = rest.front().start;
            uint32_t alignment = 1, reach = start + 1;
            size_t count = 0;
            for (; count < rest.size() && rest[count].start < reach; ++count) {
                if (rest[count].start % packed(rest[count]) != 0) return false;
                alignment = std::max(alignment, packed(rest[count]));
                reach = std::max(reach, rest[count].end);
            }
            if (!skip_to(start, end, alignment)) return false;
            layout_.parts.push_back(overlay(rest.take_front(count)));
            end = llvm::alignTo(reach, alignment);
            rest = rest.drop_front(count);
        }
        return skip_to(type_->size(), end, layout_.alignment);
    }

    bool skip_to(uint32_t offset, uint32_t from, uint32_t alignment) {
        if (offset < from || offset % alignment != 0) return false;
        if (const std::optional<Member> gap = padding(from, offset, alignment)) layout_.parts.push_back({{*gap}});
        return true;
    }

    [[nodiscard]] std::optional<Member> padding(uint32_t from, uint32_t to, uint32_t alignment) const {
        if (llvm::alignTo(from, alignment) == to) return std::nullopt;
        return Member{nullptr, type_->system().well_known(WellKnown::Byte), to - from};
    }

    // Each field joins the run that ends nearest before it, which needs the least padding.
    [[nodiscard]] CLayout::Part overlay(llvm::ArrayRef<Field> fields) const {
        CLayout::Part runs;
        for (const Field& field : fields) {
            CLayout::Run* best = nullptr;
            for (CLayout::Run& run : runs)
                if (end_of(run.back()) <= field.start && (!best || end_of(run.back()) > end_of(best->back())))
                    best = &run;
            const uint32_t from = best ? end_of(best->back()) : fields.front().start;
            if (!best) best = &runs.emplace_back();
            if (const std::optional<Member> gap = padding(from, field.start, packed(field))) best->push_back(*gap);
            best->push_back(field.member);
        }
        return runs;
    }

    const TypeDesc* type_;
    llvm::SmallVector<Field, 8> fields_;
    CLayout layout_;
};

bool has_member(const TypeDesc* type, bool (*is_sought)(const Member&)) {
    if (!type->is_compound()) return false;
    for (const CLayout::Part& part : c_layout(type).parts)
        for (const CLayout::Run& run : part)
            for (const Member& member : run)
                if (is_sought(member) || has_member(member.type, is_sought)) return true;
    return false;
}

bool is_padding(const Member& member) { return !member.field; }
bool is_float(const Member& member) {
    return member.type->kind() == TypeKind::R4 || member.type->kind() == TypeKind::R8;
}

bool is_vector_or_wider(const TypeDesc* type) {
    return type->name_space() == "System.Runtime.Intrinsics" || type->is("System.Numerics", "Vector`1") ||
           type->is("System", "Int128") || type->is("System", "UInt128");
}

} // namespace

std::optional<std::string> holding_problem(const TypeDesc* type) {
    const auto because = [&](const char* cause) { return type->full_name() + cause; };
    if (type->contains_gc_pointers()) return because(" is or holds a reference to managed memory");
    if (!type->is_compound()) return std::nullopt;
    if (is_vector_or_wider(type)) return because(" has no portable counterpart in C");
    for (const FieldDesc* field : type->instance_fields())
        if (std::optional<std::string> problem = holding_problem(field->type())) return problem;
    if (type->layout().is_auto) return because(" has automatic layout");
    return std::nullopt;
}

std::optional<std::string> passing_problem(const TypeDesc* type) {
    std::optional<std::string> problem = holding_problem(type);
    // To C, padding members are integers.
    if (!problem && type->size() <= kMostBytesInRegisters && has_member(type, is_padding) && has_member(type, is_float))
        problem = type->full_name() + " has gaps among its floating-point fields, so C may pass it in other registers";
    if (problem) *problem += "\n  pass a pointer or a GCHandle, or a struct of plain fields";
    return problem;
}

CLayout c_layout(const TypeDesc* type) { return Arranger(type).arrange(); }

} // namespace aotc

#include "opt/program/early_escapes.h"

#include "frontend/types/type_system.h"
#include "opt/ir/function.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

class ConstructorReader {
public:
    explicit ConstructorReader(llvm::ArrayRef<Function*> bodies) {
        for (const Function* body : bodies)
            if (body->method->is_constructor() && !body->method->owner()->is_value_type() && !body->parameters.empty())
                constructors_[body->method] = {body};
    }

    // Also notes the constructor's late stores, the first time.
    bool lets_escape(const MethodDesc* method) {
        const auto found = constructors_.find(method);
        if (found == constructors_.end()) return true;
        Constructor& constructor = found->second;
        if (const Function* body = std::exchange(constructor.unread, nullptr)) constructor.lets_escape = read(*body);
        return constructor.lets_escape;
    }

    std::vector<const FieldDesc*> late;

private:
    struct Constructor {
        const Function* unread;
        bool lets_escape = true;
    };

    // Blocks are in reverse post-order, so only a loop leads from an escape to a store before it.
    bool read(const Function& function) {
        const Value self = function[Function::kEntry].insts[0];
        llvm::SmallVector<std::pair<uint32_t, const FieldDesc*>, 16> stores; // with their blocks
        uint32_t first_header = UINT32_MAX;
        bool has_escaped = false;
        for (uint32_t index = 1; index < function.block_limit(); ++index) {
            for (const Edge edge : function[Block(index)].successors)
                if (index_of(edge.to) <= index) first_header = std::min(first_header, index_of(edge.to));
            for (const Value value : function[Block(index)].insts) {
                const Inst& inst = function[value];
                const llvm::ArrayRef<Value> operands = function.operands(value);
                if (operands.empty()) continue;
                has_escaped |= llvm::is_contained(operands.drop_front(), self);
                if (operands[0] != self) continue;
                if (inst.op == Op::Store && inst.field()) {
                    stores.emplace_back(has_escaped ? UINT32_MAX : index, inst.field());
                } else if (inst.op == Op::Call && inst.method()->is_constructor()) {
                    if (has_escaped) add_all_fields(inst.method()->owner());
                    has_escaped |= lets_escape(inst.method());
                } else {
                    has_escaped |= !llvm::is_contained({Op::Load, Op::Store, Op::CheckNull, Op::Add}, inst.op);
                }
            }
        }
        for (const auto [block, field] : stores)
            if (has_escaped && block >= first_header) late.push_back(field);
        return has_escaped;
    }

    void add_all_fields(const TypeDesc* type) {
        for (; type; type = type->base()) llvm::append_range(late, type->fields());
    }

    llvm::DenseMap<const MethodDesc*, Constructor> constructors_;
};

} // namespace

std::vector<const FieldDesc*> fields_set_after_escape(llvm::ArrayRef<Function*> bodies) {
    ConstructorReader reader(bodies);
    for (const Function* body : bodies) reader.lets_escape(body->method);
    return std::move(reader.late);
}

} // namespace aotc

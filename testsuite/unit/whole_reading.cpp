#include "testsuite/unit/whole_reading.h"

#include "frontend/il/reader.h"
#include "frontend/metadata/pdb.h"
#include "frontend/types/attributes.h"
#include "frontend/types/virtuals.h"

#include <llvm/Support/MemoryBuffer.h>

namespace aotc::testing {
namespace {

void resolve_operand(const il::Body& body, const il::Instruction& instruction) {
    uint32_t token = instruction.token();
    il::Operand operand = instruction.info().operand;
    if (operand == il::Operand::Token) {
        TokenKind kind = body.token_kind(token);
        operand = kind == TokenKind::Type     ? il::Operand::Type
                  : kind == TokenKind::Method ? il::Operand::Method
                                              : il::Operand::Field;
    }
    if (operand == il::Operand::Type) body.type(token);
    if (operand == il::Operand::Method) body.method(token)->signature();
    if (operand == il::Operand::Field) body.field(token)->type();
    if (operand == il::Operand::Signature) body.signature(token);
    if (operand == il::Operand::String) body.string(token);
}

// Generic types are laid out and dispatched on over Object.
const TypeDesc* closed(const TypeDesc* definition) {
    TypeSystem& system = definition->system();
    std::vector arguments(definition->generic_parameter_count(), system.well_known(WellKnown::Object));
    return system.instantiate(definition, arguments);
}

void check_slots_are_filled(const TypeDesc* type) {
    std::vector<const TypeDesc*> owners = type->interfaces().vec();
    for (const TypeDesc* base = type; base; base = base->base()) owners.push_back(base);
    for (const TypeDesc* owner : owners)
        for (const MethodDesc* slot : introduced_slots(owner))
            if (!resolve_virtual(type, slot)) throw InputError(type->full_name() + " lacks " + slot->full_name());
}

} // namespace

size_t load_completely(const TypeDesc* definition) {
    const TypeDesc* type = closed(definition);
    type->instance_size();
    type->static_layout();
    if (!type->is_abstract()) check_slots_are_filled(type);
    for (const FieldDesc* field : definition->fields())
        if (field->has_rva()) field->rva_data();
    size_t instructions = 0;
    for (const MethodDesc* method : definition->methods()) {
        method->signature();
        if (!method->has_il()) continue;
        il::Body body = il::read_body(method);
        for (il::Reader reader(body); !reader.at_end(); ++instructions) resolve_operand(body, reader.next());
    }
    return instructions;
}

void decode_attributes(const Assembly* assembly) {
    for (uint32_t row : assembly->module().rows(metadata::Table::CustomAttribute)) decode_attribute(assembly, row);
}

size_t read_completely(std::string_view contents, uint32_t methods) {
    const metadata::Pdb pdb(llvm::MemoryBuffer::getMemBufferCopy(contents, "damaged.pdb"));
    size_t count = 0;
    for (uint32_t method = 1; method <= methods; ++method) {
        const std::vector<metadata::SequencePoint> points = pdb.sequence_points(method);
        if (!points.empty()) pdb.document_path(points.back().document);
        pdb.locals(method);
        pdb.hoisted_scopes(method);
        count += points.size();
    }
    return count;
}

} // namespace aotc::testing

#include "backend/debug/debug_info.h"

#include "backend/debug/code_unit.h"
#include "backend/platform.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_system.h"
#include "opt/program/workers.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace aotc {
namespace {

using namespace debug;

struct Unit {
    std::string_view name;
    std::vector<const DescribedMethod*> methods;
    UnitParts<Label> places;
    UnitParts<Chunk> parts;
};

DescribedMethod describe(Runtime& runtime, const DebugRequest& request, PlacedCode placed) {
    const MachineCode& code = *placed.code;
    DescribedMethod method{&code, {placed.start, placed.start + code.parts.back().end}};
    for (const InlineFrame& frame : code.map->frames) method.sources.push_back(request.sources.of(frame.method));
    const il::MethodSource* source = method.sources[0];
    if (code.map->is_debuggable) method.variables = variables_of(runtime, code.method, *source, *code.map);
    method.is_stepped_over = request.steps_over_class_library && source && source->is_class_library;
    return method;
}

UnitParts<Label> new_places(ObjectFile& object) {
    return {object.new_label(), object.new_label(), object.new_label(), object.new_label()};
}

void add_unit(ObjectFile& object, const UnitParts<Label>& places, const UnitParts<Chunk>& parts) {
    object.bind(places.entries, object.add(Section::DebugEntries, 1, parts.entries));
    object.bind(places.abbreviations, object.add(Section::DebugAbbreviations, 1, parts.abbreviations));
    object.bind(places.lines, object.add(Section::DebugLines, 1, parts.lines));
    object.bind(places.ranges, object.add(Section::DebugRanges, 1, parts.ranges));
}

// A method in which nothing has a source needs no more than its symbol.
std::vector<Unit> group_by_file(ObjectFile& object, llvm::ArrayRef<DescribedMethod> methods) {
    std::map<std::string_view, std::vector<const DescribedMethod*>> by_file;
    for (const DescribedMethod& method : methods) {
        if (const il::MethodSource* source = method.sources[0])
            by_file[source->statements.front().file].push_back(&method);
        else if (llvm::any_of(method.sources, std::identity()))
            by_file["<generated>"].push_back(&method);
    }
    std::vector<Unit> units;
    for (auto& [file, members] : by_file) units.push_back({file, std::move(members), new_places(object)});
    return units;
}

void add_types(TypeUnit& unit, llvm::ArrayRef<DescribedMethod> methods, TypeList in_image) {
    bool is_debuggable = false;
    for (const DescribedMethod& method : methods) {
        if (!method.code->map->is_debuggable) continue;
        is_debuggable = true;
        if (const TypeDesc* result = method.code->method->signature().result; !result->is_void()) unit.add(result);
        for (const Variable& variable : method.variables) unit.add(variable.type);
    }
    // A reference can then be cast to the exact type of its object.
    for (const TypeDesc* type : is_debuggable ? in_image : TypeList())
        if (type->assembly() && !type->assembly()->is_in_pack() && !type->is_generic_definition()) unit.add(type);
}

} // namespace

void add_debug_info(ObjectFile& object, Runtime& runtime, const DebugRequest& request,
                    llvm::ArrayRef<PlacedCode> methods, llvm::ArrayRef<const TypeDesc*> types) {
    std::vector<DescribedMethod> described(methods.size());
    request.workers.for_each(methods.size(),
                             [&](size_t index) { described[index] = describe(runtime, request, methods[index]); });

    const UnitParts<Label> type_places = new_places(object);
    TypeUnit type_unit(runtime.types, type_places, types);
    add_types(type_unit, described, types);
    add_unit(object, type_places, type_unit.finish());

    const UnitContext context{object.label_at({Section::ManagedCode, 0}),
                              platform_of(runtime.target).dwarf_frame_pointer, type_unit};
    std::vector<Unit> units = group_by_file(object, described);
    request.workers.for_each(units.size(), [&](size_t index) {
        Unit& unit = units[index];
        unit.parts = write_code_unit(context, unit.places, unit.name, unit.methods);
    });
    for (const Unit& unit : units) add_unit(object, unit.places, unit.parts);
}

} // namespace aotc

#include "backend/image/profile_table.h"

#include "frontend/profile/aprof.h"
#include "opt/profile/instrument.h"
#include "opt/profile/site_profiles.h"

namespace aotc {

namespace {

constexpr uint32_t kWordSize = 8;

// What a histogram may hold the address of.
struct Named {
    Chunk addresses;
    std::vector<std::string> names;
};

Named list_types_and_targets(ImageBuilder& image) {
    Named named;
    const auto add = [&](SymbolKind kind, const auto* subject) {
        const Symbol* symbol = image.runtime.symbols.get(kind, subject);
        if (!image.is_wanted(symbol)) return;
        named.addresses.pointer(image.address(symbol));
        named.names.push_back(subject->full_name());
    };
    for (const TypeDesc* type : image.program.reachable.constructed) add(SymbolKind::MethodTable, type);
    for (const MethodDesc* method : indirect_targets(image.program.reachable)) add(SymbolKind::Method, method);
    return named;
}

} // namespace

void add_profile_table(ImageBuilder& image, const Instrumentation& instrumentation) {
    ObjectFile& object = image.object;
    const std::vector<const MethodProbes*> methods = instrumentation.probes();

    // The writer finds each method's storage straight after that of the one before.
    const Spot storage = object.reserve(Section::Zeroed, kWordSize, 0);
    llvm::DenseMap<const MethodDesc*, uint32_t> offsets; // from there
    std::vector<const profile::MethodCounts*> shapes;
    Chunk plans;
    for (const MethodProbes* probes : methods) {
        const Spot place = object.reserve(Section::Zeroed, kWordSize, probes->storage_size);
        const Symbol* counters = image.runtime.symbols.get(SymbolKind::Counters, probes->method);
        if (image.is_wanted(counters)) image.define(counters, place, probes->storage_size);
        offsets[probes->method] = place.offset - storage.offset;
        plans.u32(probes->shared_counters);
        for (const int32_t number : probes->plan) plans.u32(number);
        shapes.push_back(&probes->shape);
    }
    Chunk shares;
    for (const MethodProbes* probes : methods) {
        for (const MethodProbes::Share& share : probes->shares) {
            shares.u32((offsets.at(probes->method) + share.source) / kWordSize);
            shares.u32((offsets.at(share.method) + share.counter) / kWordSize);
        }
    }
    const Named named = list_types_and_targets(image);
    Chunk description;
    description.text(profile::describe_section(shapes, named.names));

    Chunk table;
    table.pointer(image.c_string(instrumentation.default_path));
    table.pointer(object.add_labelled(Section::ReadOnly, kWordSize, description));
    table.pointer(object.label_at(storage));
    table.pointer(object.add_labelled(Section::ReadOnly, kWordSize, shares));
    table.u64(shares.size() / kWordSize);
    table.pointer(object.add_labelled(Section::ReadOnly, kWordSize, plans));
    table.u64(methods.size());
    table.pointer(object.add_labelled(Section::Relocated, kWordSize, named.addresses));
    table.u64(named.names.size());
    image.define(image.runtime.symbols.get(SymbolKind::ProfileTable), Section::Relocated, kWordSize, table);
}

} // namespace aotc

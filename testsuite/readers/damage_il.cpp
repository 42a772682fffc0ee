// Changes random bytes of an assembly's IL, and keeps the changes that the importer accepts. Nearly all damage is
// refused at once, so only such a choice lets the rest of the compiler see any.
//
//   damage_il ASSEMBLY SEED    rewrites the file, and prints how many methods differ
#include "frontend/il/body.h"
#include "testsuite/readers/importing.h"
#include "testsuite/unit/pack.h"

#include <llvm/Support/MemoryBuffer.h>

#include <fstream>
#include <iostream>
#include <map>
#include <random>

namespace aotc::testing {
namespace {

bool damage(Runtime& runtime, const MethodDesc* method, std::mt19937& random) {
    constexpr size_t kMostTries = 200;
    const std::span code = made_writable(il::read_body(method).code());
    bool differs = false;
    for (size_t tries = std::min(code.size(), kMostTries); tries > 0; --tries) {
        uint8_t& byte = code[random() % code.size()];
        // A neighbour is the next local, token or target, or an opcode of the same family.
        const uint8_t before = std::exchange(byte, uint8_t(random() % 2 ? random() : byte + random() % 7 - 3));
        if (!allow_refusal([&] { import_and_verify(runtime, method); })) byte = before;
        differs |= byte != before;
    }
    return differs;
}

size_t damage_file(const std::string& path, unsigned seed) {
    TypeSystem types(path, pack_assemblies());
    Runtime runtime(types, TargetFacts(), {});
    // The place of the metadata, in memory and in the file, tells where the file's bytes begin.
    const std::string_view landmark = metadata::as_text(types.entry_assembly()->module().metadata_bytes());
    const std::string original = metadata::map_file(path)->getBuffer().str();
    const std::string_view image(landmark.data() - original.find(landmark), original.size());

    // Methods may share a body, and what suits one of them need not suit another.
    std::map<uint32_t, size_t> users;
    for (const TypeDesc* type : types.entry_assembly()->types())
        for (const MethodDesc* method : type->methods()) ++users[method->rva()];

    std::mt19937 random(seed);
    size_t count = 0;
    for_each_plain_method(types.entry_assembly(), [&](const MethodDesc* method) {
        if (users[method->rva()] == 1) count += damage(runtime, method, random);
    });
    const std::string damaged(image); // copied before the file behind it is emptied
    std::ofstream(path, std::ios::binary) << damaged;
    return count;
}

} // namespace
} // namespace aotc::testing

// NOLINTNEXTLINE(bugprone-exception-escape): any other exception than a refusal is a finding
int main(int count, char** arguments) {
    aotc::require(count == 3, "usage: damage_il ASSEMBLY SEED");
    std::cout << aotc::testing::damage_file(arguments[1], std::stoul(arguments[2])) << '\n';
}

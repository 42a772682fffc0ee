// libFuzzer's target for the files that aotc reads. READER names the format, and PROGRAM the assembly that the seeds
// are of. Any exception but an InputError, like a sanitizer's report, ends the run.
#include "frontend/il/body.h"
#include "frontend/profile/aprof.h"
#include "frontend/profile/matcher.h"
#include "frontend/profile/report.h"
#include "testsuite/readers/importing.h"
#include "testsuite/unit/pack.h"
#include "testsuite/unit/whole_reading.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <fstream>
#include <map>

namespace aotc::testing {
namespace {

std::string saved(const std::string& name, const std::string& bytes) {
    std::ofstream(name, std::ios::binary) << bytes;
    return name;
}

const std::vector<std::string>& references() {
    static const std::vector<std::string> kPaths = pack_assemblies();
    return kPaths;
}

Runtime& seed_program() {
    static TypeSystem types(std::getenv("PROGRAM"), references());
    static Runtime runtime(types, TargetFacts(), {});
    return runtime;
}

// Metadata, signatures and attributes.
void read_metadata(const std::string& bytes) {
    TypeSystem types(saved("input.dll", bytes), references());
    for (const TypeDesc* type : types.entry_assembly()->types()) allow_refusal([&] { load_completely(type); });
    decode_attributes(types.entry_assembly());
}

void read_assembly(const std::string& bytes) {
    TypeSystem types(saved("input.dll", bytes), references());
    Runtime runtime(types, TargetFacts(), {});
    for_each_plain_method(types.entry_assembly(),
                          [&](const MethodDesc* method) { import_and_verify(runtime, method); });
}

// Opening an assembly takes far longer than importing a method, so this input only picks a method of the core library,
// and lists changes to its body, which are made in memory: two bytes for a place, and one for what comes to lie there.
void read_il(const std::string& bytes) {
    using llvm::support::endian::read16le;
    constexpr size_t kChangeSize = 3, kHeaderAndClauses = 64;
    static const std::vector<const MethodDesc*> kMethods = [] {
        std::vector<const MethodDesc*> methods;
        for_each_plain_method(seed_program().types.core_library(),
                              [&](const MethodDesc* method) { methods.push_back(method); });
        return methods;
    }();
    if (bytes.size() < sizeof(uint16_t)) return;
    const MethodDesc* method = kMethods[read16le(bytes.data()) % kMethods.size()];
    const metadata::Bytes mapped = method->assembly()->module().at_rva(method->rva());
    const std::span body = made_writable({mapped.data(), il::code_size(method) + kHeaderAndClauses});
    const std::vector<uint8_t> original(body.begin(), body.end());
    const auto restore = llvm::make_scope_exit([&] { std::ranges::copy(original, body.begin()); });
    for (size_t at = sizeof(uint16_t); at + kChangeSize <= bytes.size(); at += kChangeSize)
        body[read16le(&bytes[at]) % body.size()] = bytes[at + 2];
    import_and_verify(seed_program(), method);
}

void read_pdb(const std::string& bytes) {
    read_completely(bytes, seed_program().types.entry_assembly()->module().row_count(metadata::Table::MethodDef));
}

void read_profile(const std::string& bytes) {
    profile::Profile profile = profile::read_profile(saved("input.profile", bytes));
    profile::print_report(profile, 10, llvm::nulls());
    profile::encode_aprof(profile);
    profile::Matcher matcher(seed_program(), {std::move(profile)});
    for_each_plain_method(seed_program().types.entry_assembly(),
                          [&](const MethodDesc* method) { matcher.match(method); });
}

// The first section's checksum is put right, or hardly any change would get past it.
void read_aprof(const std::string& bytes) {
    constexpr size_t kHashAt = 16, kSizeAt = 24, kDescriptionAt = 40;
    std::string sealed = bytes;
    if (sealed.size() >= kDescriptionAt) {
        const uint64_t size = llvm::support::endian::read64le(&sealed[kSizeAt]);
        llvm::support::endian::write64le(&sealed[kHashAt], llvm::xxh3_64bits(sealed.substr(kDescriptionAt, size)));
    }
    read_profile(sealed);
}

using Reader = void (*)(const std::string&);

Reader chosen_reader() {
    static const std::map<std::string_view, Reader> kReaders = {
        {"metadata", read_metadata}, {"assembly", read_assembly}, {"il", read_il},        {"pdb", read_pdb},
        {"aprof", read_aprof},       {"text", read_profile},      {"mibc", read_profile},
    };
    return kReaders.at(std::getenv("READER"));
}

} // namespace
} // namespace aotc::testing

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

// The formats are full of offsets, so most changes stay within a few bytes and move nothing.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
    constexpr size_t kWindow = 16, kInPlaceOdds = 8;
    if (size <= kWindow || seed % kInPlaceOdds == 0) return LLVMFuzzerMutate(data, size, most);
    LLVMFuzzerMutate(data + seed / kInPlaceOdds % (size - kWindow + 1), kWindow, kWindow);
    return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace aotc::testing;
    allow_refusal([&] { chosen_reader()({data, data + size}); });
    return 0;
}
// NOLINTEND(readability-identifier-naming)

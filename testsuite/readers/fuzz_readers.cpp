// libFuzzer's target for the files that aotc reads. READER names the format, and PROGRAM the assembly that the seeds
// are of. An InputError is a right answer to any input; every other exception, like a sanitizer's report, ends the run.
#include "frontend/profile/aprof.h"
#include "frontend/profile/matcher.h"
#include "frontend/profile/report.h"
#include "frontend/runtime/runtime.h"
#include "opt/import/import.h"
#include "opt/options.h"
#include "opt/pipeline.h"
#include "testsuite/unit/pack.h"
#include "testsuite/unit/whole_reading.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <fstream>
#include <map>

namespace aotc::testing {
namespace {

void allow_refusal(llvm::function_ref<void()> read) {
    try {
        read();
    } catch (const InputError&) { // NOLINT(bugprone-empty-catch)
    }
}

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

void for_each_plain_method(const Assembly* assembly, llvm::function_ref<void(const MethodDesc*)> visit) {
    for (const TypeDesc* type : assembly->types())
        for (const MethodDesc* method : type->methods())
            allow_refusal([&] {
                if (method->has_il() && !method->is_generic() && !type->is_generic_definition()) visit(method);
            });
}

// Metadata, signatures and attributes.
void read_metadata(const std::string& bytes) {
    TypeSystem types(saved("input.dll", bytes), references());
    for (const TypeDesc* type : types.entry_assembly()->types()) allow_refusal([&] { load_completely(type); });
    decode_attributes(types.entry_assembly());
}

// Whatever the importer accepts must be sound IR.
void read_il(const std::string& bytes) {
    TypeSystem types(saved("input.dll", bytes), references());
    Runtime runtime(types, TargetFacts(), {});
    const CodeOptions options{.verify = true};
    const Pipeline pipeline(options);
    for_each_plain_method(types.entry_assembly(), [&](const MethodDesc* method) {
        Function function = import_method(runtime, method);
        pipeline.clean_up(function);
    });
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
        {"metadata", read_metadata}, {"il", read_il},        {"pdb", read_pdb},
        {"aprof", read_aprof},       {"text", read_profile}, {"mibc", read_profile},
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

#include "frontend/profile/jit_records.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::profile {
namespace {

// Some come with counters of either width.
enum Kind : uint32_t {
    kBlock32 = 65,
    kBlock64 = 66,
    kTypeTable = 195,
    kMethodTable = 196,
    kEdge32 = 385,
    kEdge64 = 386,
    kLengthsFilled64 = 514,
    kLengthsFilled32 = 561,
    kLengthTable = 578,
};

constexpr uint32_t kDelegateCall = 0x2000'0000;

// These formats do not say which assembly is the program.
constexpr llvm::StringLiteral kLibraryPrefixes[] = {"System.", "Microsoft.", "Internal.", "Interop", "<"};

// A table is a sample of the recent calls, so only its proportions mean anything.
void add_table(MethodCounts& method, uint32_t offset, SiteKind kind, llvm::ArrayRef<std::string> slots) {
    SiteCounts site{.offset = offset, .kind = kind, .total = double(slots.size())};
    for (const std::string& name : slots)
        if (!name.empty()) observe(site, name, 1);
    if (!slots.empty()) add_site(method.sites, std::move(site));
}

} // namespace

void take_jit_records(MethodCounts& method, llvm::ArrayRef<JitRecord> records) {
    method.form = CountForm::JitBlocks;
    method.is_own = llvm::none_of(kLibraryPrefixes, [&](llvm::StringRef prefix) {
        return llvm::StringRef(method.definition).starts_with(prefix);
    });
    uint64_t lengths_filled = 0;
    for (const JitRecord& record : records) {
        const uint64_t number = record.numbers.empty() ? 0 : record.numbers.front(); // of two, the exact one
        switch (record.kind) {
        case kBlock32:
        case kBlock64: method.edges.push_back({record.offset, record.offset, double(number)}); break;
        case kEdge32:
        case kEdge64:
            method.form = CountForm::JitEdges;
            method.edges.push_back({record.offset, record.other, double(number)});
            break;
        case kTypeTable: add_table(method, record.offset, SiteKind::Receiver, record.names); break;
        case kMethodTable:
            if (record.other & kDelegateCall) add_table(method, record.offset, SiteKind::Target, record.names);
            break;
        case kLengthsFilled32:
        case kLengthsFilled64: lengths_filled = number; break;
        case kLengthTable: {
            std::vector<std::string> lengths;
            for (const uint64_t length : llvm::ArrayRef(record.numbers).take_front(lengths_filled))
                lengths.push_back(std::to_string(length));
            add_table(method, record.offset, SiteKind::Length, lengths);
            break;
        }
        default: break;
        }
    }
}

} // namespace aotc::profile

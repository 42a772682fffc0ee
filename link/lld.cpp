#include "link/lld.h"

#include "link/error.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/CrashRecoveryContext.h>

LLD_HAS_DRIVER(coff)
LLD_HAS_DRIVER(elf)

// NOLINTBEGIN(readability-identifier-naming)
namespace lld::elf {
class Defined;
struct ElfSym {
    static Defined *bss, *etext1, *etext2, *edata1, *edata2, *end1, *end2;
    static Defined *globalOffsetTable, *relaIpltStart, *relaIpltEnd, *tlsModuleBase;
};
} // namespace lld::elf
// NOLINTEND(readability-identifier-naming)

namespace aotc::link {
namespace {

// LLD 19 keeps these pointers into one link's memory, and follows them in a later link that does not set them again,
// as when a static library follows the executable that trained it.
void forget_earlier_link() {
    using Symbols = lld::elf::ElfSym;
    Symbols::bss = Symbols::etext1 = Symbols::etext2 = Symbols::edata1 = Symbols::edata2 = nullptr;
    Symbols::end1 = Symbols::end2 = Symbols::relaIpltStart = Symbols::relaIpltEnd = nullptr;
    Symbols::globalOffsetTable = Symbols::tlsModuleBase = nullptr;
}

} // namespace

void run_lld(const std::vector<std::string>& words) {
    const auto arguments = llvm::map_to_vector(words, [](const std::string& word) { return word.c_str(); });
    std::string messages;
    llvm::raw_string_ostream stream(messages);

    forget_earlier_link();
    // LLD meets some errors by exiting, which a recovery context turns into a return.
    llvm::CrashRecoveryContext::Enable();
    const lld::Result result =
        lld::lldMain(arguments, stream, stream, {{lld::Gnu, &lld::elf::link}, {lld::WinLink, &lld::coff::link}});
    llvm::CrashRecoveryContext::Disable();
    if (result.retCode != 0) throw Error("the link failed\n" + llvm::StringRef(messages).trim().str());
}

} // namespace aotc::link

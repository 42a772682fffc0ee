#include "link/lld.h"

#include "link/error.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/CrashRecoveryContext.h>

LLD_HAS_DRIVER(coff)
LLD_HAS_DRIVER(elf)

namespace aotc::link {

void run_lld(const std::vector<std::string>& words) {
    const auto arguments = llvm::map_to_vector(words, [](const std::string& word) { return word.c_str(); });
    std::string messages;
    llvm::raw_string_ostream stream(messages);

    // LLD meets some errors by exiting, which a recovery context turns into a return.
    llvm::CrashRecoveryContext::Enable();
    const lld::Result result =
        lld::lldMain(arguments, stream, stream, {{lld::Gnu, &lld::elf::link}, {lld::WinLink, &lld::coff::link}});
    llvm::CrashRecoveryContext::Disable();
    if (result.retCode != 0) throw Error("the link failed\n" + llvm::StringRef(messages).trim().str());
}

} // namespace aotc::link

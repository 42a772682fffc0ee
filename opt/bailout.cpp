#include "opt/bailout.h"

#include "frontend/types/type_system.h"
#include "opt/attempt.h"
#include "opt/options.h"

#include <llvm/Support/FormatVariadic.h>

namespace aotc {

void check_limit(std::string_view phase, uint64_t amount, uint64_t limit, std::string_view problem,
                 std::string_view unit) {
    if (amount <= limit) return;
    throw Bailout{std::string(phase),
                  llvm::formatv("{0}: {1} {2}, and the limit is {3}", problem, amount, unit, limit)};
}

void check_attempt(const Attempt& attempt, std::string_view phase, uint64_t instructions) {
    constexpr uint64_t kPhasesPerInjection = 32;

    if (!attempt.options) return;
    const CodeOptions& options = *attempt.options;
    check_limit(phase, instructions, options.limits.instructions, "IR too large", "instructions");
    check_limit(phase, attempt.work, options.limits.work, "budget exceeded", "units of work");
    if (options.stress.bailout && combine_hashes(*options.stress.bailout, attempt.work) % kPhasesPerInjection == 0)
        throw Bailout{std::string(phase), "injected by stress"};
}

} // namespace aotc

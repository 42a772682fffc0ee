// The weights that follow from the probabilities of edges.
#include "opt/analysis/weights.h"
#include "opt/ir/parser.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

using namespace aotc;

TEST_CASE("a block weighs what flows into it, also in cycles with several entries") {
    const auto parsed = parse_functions(R"(
func machine(x: i32) {
start:
  jump -> outer
outer:
  branch x -> a (0.5), b (0.5)
a:
  branch x -> b (0.75), c (0.25)
b:
  branch x -> a (0.5), c (0.5)
c:
  branch x -> b (0.25), latch (0.75)
latch:
  branch x -> outer (0.875), done (0.125)
done:
  return
}
)",
                                        testing::pack_runtime());
    const Function& function = parsed.front().function;
    const BlockWeights weights = block_weights(function);
    const std::vector<Block> order = function.reverse_post_order();
    for (const Block block : llvm::ArrayRef(order).drop_front())
        CHECK(weights[block].per_call() ==
              doctest::Approx(flow_into(function, weights, block, function[block].predecessors).per_call()));
    CHECK(weights[order.back()].per_call() == doctest::Approx(1));
}

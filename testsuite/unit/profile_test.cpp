// The profile's formats, the placing of counters, and the fitting of counts to IL.
#include "frontend/il/body.h"
#include "frontend/profile/aprof.h"
#include "frontend/profile/fit.h"
#include "frontend/profile/jit_identity.h"
#include "frontend/profile/jit_records.h"
#include "frontend/profile/matcher.h"
#include "frontend/profile/names.h"
#include "frontend/runtime/runtime.h"
#include "opt/ir/builder.h"
#include "opt/profile/counter_plan.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

#include <random>

using namespace aotc;
using namespace aotc::profile;
using testing::pack_types;
using testing::type_named;

namespace {

using EdgeMap = std::map<std::pair<uint32_t, uint32_t>, double>;

EdgeMap as_map(const std::vector<EdgeCount>& edges) {
    EdgeMap map;
    for (const EdgeCount& edge : edges) map[{edge.from, edge.to}] += edge.count;
    return map;
}

Outline outline_of(std::vector<uint8_t> code) {
    return Outline(il::Body(type_named("System.Object")->get_method("ToString"), std::move(code), {}));
}

// clang-format off
// do { if (a) work(1); } while (b);
const std::vector<uint8_t> kLoop = {
    /* 0 */ 0x02, 0x2C, 0x02, // ldarg.0; brfalse.s 5
    /* 3 */ 0x17, 0x26,       // ldc.i4.1; pop
    /* 5 */ 0x03, 0x2D, 0xF8, // ldarg.1; brtrue.s 0
    /* 8 */ 0x2A,             // ret
};
// if (c == 7) return; do { if (a) work(2); } while (b);
const std::vector<uint8_t> kEditedLoop = {
    /*  0 */ 0x04, 0x1D, 0x33, 0x01, // ldarg.2; ldc.i4.7; bne.un.s 5
    /*  4 */ 0x2A,
    /*  5 */ 0x02, 0x2C, 0x02,
    /*  8 */ 0x18, 0x26,
    /* 10 */ 0x03, 0x2D, 0xF8,
    /* 13 */ 0x2A,
};
// clang-format on

MethodCounts counted_loop() {
    const Outline outline = outline_of(kLoop);
    return {
        .definition = "N.C::Loop():System.Void",
        .il_hash = outline.hash,
        .blocks = outline.blocks,
        .edges = {{kOutside, 0, 2}, {0, 3, 30}, {0, 5, 70}, {3, 5, 30}, {5, 0, 98}, {5, 8, 2}},
        .sites = {{3, SiteKind::Receiver, 9, 30, {{"N.A", 20}, {"N.B", 5}}}, {4, SiteKind::Length, 9, 1, {{"16", 1}}}}};
}

Profile parse(const std::string& bytes) { return parse_aprof({bytes, "test.aprof"}); }

// A flow graph in which every block can reach the last one, which returns.
void build_random_graph(Function& function, std::mt19937& random) {
    const uint32_t last = 3 + random() % 12;
    while (function.block_limit() <= last) function.add_block(Region::None);
    Builder(function).jump(Block(2));
    for (uint32_t index = 2; index < last; ++index) {
        Builder builder(function, Block(index));
        const auto other = Block(2 + random() % (last - 1));
        if (other == Block(index + 1))
            builder.jump(other);
        else
            builder.branch(builder.i32(0), Block(index + 1), other, float(1 + random() % 9) / 10);
    }
    Builder(function, Block(last)).append({.op = Op::Return});
}

} // namespace

TEST_CASE("an .aprof file keeps its counts, and its sections add up") {
    const std::string file = encode_aprof({.methods = {counted_loop()}});
    CHECK(encode_aprof(parse(file)) == file);

    Profile doubled;
    doubled.add(parse(file), 2);
    CHECK(encode_aprof(parse(file + file)) == encode_aprof(doubled));
    REQUIRE(doubled.methods.size() == 1);
    CHECK(as_map(doubled.methods[0].edges).at({5, 0}) == 196);
    CHECK(doubled.methods[0].sites[0].seen[1].count == 10);
}

TEST_CASE("a damaged .aprof file is refused") {
    const std::string file = encode_aprof({.methods = {counted_loop()}});
    for (size_t size = 0; size < file.size(); ++size) CHECK_THROWS_AS(parse(file.substr(0, size)), InputError);
    const size_t described = describe_section({&parse(file).methods[0]}, {"N.A", "N.B"}).size();
    for (size_t at = 0; at < described; ++at) {
        std::string damaged = file;
        damaged[at] ^= 0x40;
        CHECK_THROWS_AS(parse(damaged), InputError);
    }
    std::string newer = file;
    ++newer[kAprofMagic.size()];
    CHECK_THROWS_WITH(parse(newer), doctest::Contains("test.aprof: the profile has format version 3"));
}

TEST_CASE("the planned counters are as few as can be, and give every edge") {
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        Function function(nullptr, nullptr);
        build_random_graph(function, random);
        std::map<std::pair<Block, Block>, int64_t> taken;
        for (int call = 0; call < 5; ++call) {
            for (Block from = Block::None, to = Function::kEntry; ++taken[{from, to}], to != Block::None;) {
                const auto& successors = function[from = to].successors;
                to = successors.empty() ? Block::None : successors[random() % 4 == 0 ? successors.size() - 1 : 0].to;
            }
        }

        const std::vector<PlannedEdge> plan = plan_counters(function, function.reverse_post_order());
        SideTable<Block, int64_t> balances;
        size_t counters = 0;
        for (const auto [from, to, source] : plan) {
            using enum PlannedEdge::Source;
            const int64_t count = taken[{from, to}];
            if (source != Counter) CHECK(count == (source == BalanceOfFrom ? balances[from] : -balances[to]));
            counters += source == Counter;
            balances[from] -= count;
            balances[to] += count;
        }
        CHECK(plan.size() == taken.size());
        CHECK(counters == plan.size() - (function.block_limit() - 1));
    }
}

TEST_CASE("an edited method keeps the counts of the branches that it still has") {
    const MethodCounts counts = counted_loop();
    CHECK(fit_edges(counts, outline_of(kLoop)).share == 1);

    const FittedCounts fitted = fit_edges(counts, outline_of(kEditedLoop));
    CHECK(as_map(fitted.edges) ==
          EdgeMap{{{kOutside, 0}, 2}, {{5, 8}, 30}, {{5, 10}, 70}, {{8, 10}, 30}, {{10, 5}, 98}, {{10, 13}, 2}});
    CHECK(fitted.share == doctest::Approx(402.0 / 462));
}

TEST_CASE("the JIT's block and edge counts solve to the same edges") {
    const Outline outline = outline_of(kLoop);
    const EdgeMap expected = as_map(counted_loop().edges);
    const MethodCounts blocks{.form = CountForm::JitBlocks, .edges = {{0, 0, 100}, {3, 3, 30}, {5, 5, 100}, {8, 8, 2}}};
    CHECK(as_map(fit_jit_counts(blocks, outline).edges) == expected);
    const MethodCounts edges{.form = CountForm::JitEdges, .edges = {{3, 5, 30}, {5, 0, 98}, {8, 0, 2}}};
    CHECK(as_map(fit_jit_counts(edges, outline).edges) == expected);
    CHECK(fit_jit_counts(edges, outline_of(kEditedLoop)).share == 0);
}

TEST_CASE("the JIT's text profile is read into aotc's names") {
    const std::string text = R"(*** START PGO Data, max index = 1 ***
@@@ codehash 0x00000001 methodhash 0x00000002 ilSize 0x00000003 records 0x00000002
MethodName: N.C.Run
Signature: instance void  (value class System.Span`1<wchar>,unsigned int8[],!0&)
Schema InstrumentationKind 66 ILOffset 0 Count 1 Other 0
5 1
Schema InstrumentationKind 195 ILOffset 2 Count 3 Other 2147483648
TypeHandle: N.Map`2+Entry[[System.Int32[], System.Private.CoreLib],[N.Box`1[[N.C, app]], app]][,], app, Version=1.0.0.0
TypeHandle: UNKNOWN
TypeHandle: NULL
*** END PGO Data ***
)";
    const MethodCounts method = parse_jit_text({text, "jit.txt"}).methods.at(0);
    CHECK(method.definition == "N.C.Run(Span`1,Byte[],!0&)");
    CHECK(method.edges.at(0).count == 0x1p32 + 5);
    CHECK(method.sites.at(0).total == 2);
    CHECK(method.sites.at(0).seen.at(0).name == "N.Map+Entry<System.Int32[],N.Box<N.C>>[,]");
    for (size_t size = 1; size < text.find("*** END"); ++size)
        CHECK_THROWS_AS(parse_jit_text({text.substr(0, size), "jit.txt"}), InputError);

    const MethodDesc* digits = type_named("System.Buffers.Text.FormattingHelpers")->find_method("CountHexDigits");
    CHECK(jit_method_hash(digits) == 0x8D28F44D);
}

TEST_CASE("an instantiation falls back on shared code, and then on its definition") {
    const auto add_of = [](const std::string& element) {
        return type_named("System.Collections.Generic.List`1[" + element + "]")->get_method("Add");
    };
    const auto counted = [&](std::string instantiation, double calls) {
        const Outline outline(il::read_body(add_of("System.Int32")));
        return MethodCounts{.definition = definition_name(add_of("System.Int32")),
                            .instantiation = std::move(instantiation),
                            .il_hash = outline.hash,
                            .blocks = outline.blocks,
                            .edges = {{kOutside, 0, calls}}};
    };
    const Profile profile{
        .methods = {counted("System.Int32;", 10), counted("System.__Canon;", 30), counted("System.Byte;", 0)}};
    Runtime runtime(pack_types(), TargetFacts(), {});
    Matcher matcher(runtime, {profile});
    const auto calls = [&](const std::string& element) {
        return matcher.match(add_of(element)).value().calls * profile.work();
    };
    CHECK(calls("System.Int32") == doctest::Approx(10));
    CHECK(calls("System.String") == doctest::Approx(30));
    CHECK(calls("System.Int64") == doctest::Approx(20));
    CHECK(calls("System.Byte") == 0);
    CHECK_FALSE(matcher.match(type_named("System.Object")->get_method("ToString")));
}

TEST_CASE("generated names lose the numbers that edits shift") {
    CHECK(without_ordinals("C+<>c__DisplayClass12_0::<Run>b__1(System.Int32)") ==
          without_ordinals("C+<>c__DisplayClass13_0::<Run>b__1(System.Int32)"));
    CHECK(without_ordinals("C+<>c::<Run>b__3_0") == without_ordinals("C+<>c::<Run>b__4_0"));
    CHECK(without_ordinals("C+<>c::<Run>b__3_0") != without_ordinals("C+<>c::<Run>b__3_1"));
}

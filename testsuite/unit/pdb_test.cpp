// Reading portable PDBs: the pack's must fit their assemblies, and a damaged one must give an InputError that names it.
#include "frontend/il/body.h"
#include "frontend/metadata/pdb.h"
#include "testsuite/unit/pack.h"
#include "testsuite/unit/whole_reading.h"

#include <doctest/doctest.h>
#include <llvm/Support/MemoryBuffer.h>

#include <random>

namespace aotc::testing {
namespace {

bool is_refused(std::string_view contents, uint32_t methods) try {
    read_completely(contents, methods);
    return false;
} catch (const InputError& error) {
    CHECK(std::string_view(error.what()).starts_with("damaged.pdb: "));
    return true;
}

TEST_CASE("a PDB's statements and locals lie within the IL of their methods") {
    const Assembly* assembly = pack_types().get_assembly("System.Collections");
    const std::unique_ptr<metadata::Pdb> pdb = metadata::open_pdb(assembly->module());
    REQUIRE(pdb);
    size_t hidden = 0, locals = 0, hoisted = 0, strays = 0;
    for (const TypeDesc* type : assembly->types()) {
        for (const MethodDesc* method : type->methods()) {
            if (!method->has_il()) continue;
            const il::Body body = il::read_body(method);
            const uint32_t row = method->token().row();
            for (const metadata::SequencePoint& point : pdb->sequence_points(row)) {
                hidden += point.is_hidden();
                strays += point.il_offset >= body.code().size();
            }
            for (const metadata::NamedLocal& local : pdb->locals(row)) {
                ++locals;
                strays += local.index >= body.locals.size() || local.scope.end > body.code().size();
            }
            hoisted += pdb->hoisted_scopes(row).size();
        }
    }
    CHECK(strays == 0);
    CHECK(hidden > 0);
    CHECK(locals > 0);
    CHECK(hoisted > 0);

    const MethodDesc* push = assembly->get_type("System.Collections.Generic", "Stack`1")->get_method("Push");
    const metadata::SequencePoint first = pdb->sequence_points(push->token().row()).at(0);
    CHECK(pdb->document_path(first.document).ends_with("/System/Collections/Generic/Stack.cs"));
}

TEST_CASE("a damaged PDB is read or refused by name") {
    const metadata::Module assembly(pack_folder() / "native/System.Private.StackTraceMetadata.dll");
    const uint32_t methods = assembly.row_count(metadata::Table::MethodDef);
    const std::string whole =
        metadata::map_file(pack_folder() / "native/System.Private.StackTraceMetadata.pdb")->getBuffer().str();
    REQUIRE(read_completely(whole, methods) > methods);

    for (size_t size = 0; size < whole.size(); size += 1 + size / 8) CHECK(is_refused(whole.substr(0, size), methods));
    CHECK(is_refused("Microsoft C/C++ MSF 7.00\r\n", methods));

    std::mt19937 random(1);
    size_t refused = 0;
    for (int round = 0; round < 2000; ++round) {
        std::string damaged = whole;
        // Half of the damage goes to the headers and the tables, which come first.
        const size_t reach = round % 2 ? whole.size() : 2048;
        for (int hit = 0; hit < 4; ++hit) damaged[random() % reach] = char(random());
        refused += is_refused(damaged, methods);
    }
    CHECK(refused > 100);
}

} // namespace
} // namespace aotc::testing

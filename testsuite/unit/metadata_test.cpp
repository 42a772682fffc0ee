// Reading assemblies: everything in the pack must load, and a damaged file must give an InputError and nothing worse.
#include "frontend/il/reader.h"
#include "frontend/types/attributes.h"
#include "testsuite/unit/pack.h"
#include "testsuite/unit/whole_reading.h"

#include <doctest/doctest.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Parallel.h>

#include <fstream>
#include <random>

namespace aotc::testing {
namespace {

std::string contents_of(const std::string& path) { return (*llvm::MemoryBuffer::getFile(path))->getBuffer().str(); }

void open_bytes(std::string_view bytes) { metadata::Module(llvm::MemoryBuffer::getMemBufferCopy(bytes, "Bad.dll")); }

std::string small_assembly_path() { return pack_folder() / "lib/net10.0/System.Collections.NonGeneric.dll"; }

} // namespace

TEST_CASE("every type and method in the pack loads, on many threads at once") {
    TypeSystem system(core_library_path(), pack_assemblies());
    std::vector<const TypeDesc*> types;
    for (const std::string& path : pack_assemblies()) {
        const Assembly* assembly = system.get_assembly(std::filesystem::path(path).stem().string());
        decode_attributes(assembly);
        llvm::append_range(types, assembly->types());
    }
    std::vector<std::string> errors(types.size());
    std::atomic<size_t> instructions = 0;
    llvm::parallelFor(0, types.size(), [&](size_t i) {
        try {
            instructions += load_completely(types[i]);
        } catch (const InputError& error) {
            errors[i] = error.what();
        }
    });
    for (const std::string& error : errors)
        if (!error.empty()) FAIL_CHECK(error);
    CHECK(instructions > 1'000'000);
}

TEST_CASE("an assembly's identity, attributes and constants are read") {
    CHECK(pack_types().core_library()->full_name() ==
          "System.Private.CoreLib, Version=10.0.0.0, Culture=neutral, PublicKeyToken=7cec85d7bea7798e");
    CHECK_FALSE(pack_types().core_library()->module().is_reference_assembly());

    auto usage = find_attribute(type_named("System.FlagsAttribute"), "System", "AttributeUsageAttribute");
    REQUIRE(usage);
    CHECK(usage->fixed.at(0).type == type_named("System.AttributeTargets"));
    CHECK(usage->fixed.at(0).bits == 0x10);
    CHECK(usage->find_named("Inherited")->bits == 0);

    auto largest = type_named("System.Int16")->get_field("MaxValue")->constant();
    CHECK(std::vector(largest->value.begin(), largest->value.end()) == std::vector<uint8_t>{0xFF, 0x7F});
}

TEST_CASE("IL is decoded to long forms, within its bounds") {
    const MethodDesc* owner = type_named("System.Object")->get_method("ToString");
    auto decode = [&](std::vector<uint8_t> code) { return il::decode(il::Body(owner, std::move(code), {}), 0); };
    auto decodes_to = [&](std::vector<uint8_t> code, il::Opcode opcode, int64_t operand) {
        il::Instruction instruction = decode(std::move(code));
        return instruction.opcode == opcode && instruction.operand == operand;
    };
    CHECK(decodes_to({0x15}, il::Opcode::LdcI4, -1));
    CHECK(decodes_to({0x1F, 0x80}, il::Opcode::LdcI4, -128));
    CHECK(decodes_to({0x0D}, il::Opcode::Stloc, 3));
    CHECK(decodes_to({0x12, 0xC8}, il::Opcode::Ldloca, 200));
    CHECK(decodes_to({0x37, 0xFE}, il::Opcode::BltUn, 0));
    CHECK_THROWS_WITH(decode({0x20, 1, 2}), doctest::Contains("System.Object::ToString() runs past its end"));
    CHECK_THROWS_WITH(decode({0x2B, 0xF0}), doctest::Contains("branches outside"));
    CHECK_THROWS_WITH(decode({0x45, 0xFF, 0xFF, 0xFF, 0xFF}), doctest::Contains("runs past its end"));
    CHECK_THROWS_WITH(decode({0xFE, 0xFF}), doctest::Contains("unknown opcode"));
}

TEST_CASE("a file that is no assembly is named, with the cause") {
    std::string good = contents_of(small_assembly_path());
    CHECK_THROWS_WITH(metadata::Module("Absent.dll"), "Absent.dll: No such file or directory");
    CHECK_THROWS_WITH(open_bytes(""), "Bad.dll: the file is empty");
    CHECK_THROWS_WITH(open_bytes("plain text"), doctest::Contains("Bad.dll: not a .NET assembly"));
    for (size_t size : {size_t(10), size_t(200), good.size() / 4})
        CHECK_THROWS_WITH(open_bytes(good.substr(0, size)), doctest::Contains("Bad.dll: the file is truncated"));

    size_t optional_header = uint8_t(good[0x3C]) + 24;
    bool is_64_bit = good[optional_header + 1] == 2;
    std::fill_n(&good[optional_header + (is_64_bit ? 224 : 208)], 8, 0); // the CLI header's directory
    CHECK_THROWS_WITH(open_bytes(good), doctest::Contains("native PE file"));
}

TEST_CASE("types whose lists of methods overlap are refused") {
    using llvm::support::endian::write16le;
    std::string bytes = contents_of(small_assembly_path());
    const metadata::Module module(small_assembly_path());
    const uint32_t last = module.row_count(metadata::Table::TypeDef);
    std::string row(10, 0); // without its flags; every index has two bytes
    for (size_t column = 1; column <= 5; ++column)
        write16le(&row[2 * column - 2], module.cell(metadata::Table::TypeDef, last, column));
    const size_t at = bytes.find(row);
    REQUIRE(at != std::string::npos);
    write16le(&bytes[at + 8], 1);
    CHECK_THROWS_WITH(open_bytes(bytes), doctest::Contains("a damaged list of members"));
}

TEST_CASE("damaged metadata gives input errors only") {
    const std::string good = contents_of(small_assembly_path());
    const size_t metadata_start = good.find("BSJB");
    const std::vector<std::string> references = pack_assemblies();
    llvm::SmallString<64> path;
    REQUIRE(!llvm::sys::fs::createTemporaryFile("damaged", "dll", path));
    llvm::FileRemover remover(path);

    std::mt19937 random(1);
    unsigned errors = 0;
    auto attempt = [&](auto action) {
        try {
            action();
        } catch (const InputError&) {
            ++errors;
        }
    };
    for (unsigned round = 0; round < 100; ++round) {
        std::string damaged = good;
        for (unsigned i = 0; i < 20; ++i) damaged[metadata_start + random() % 20'000] = char(random());
        std::ofstream(path.c_str(), std::ios::binary) << damaged;
        attempt([&] {
            TypeSystem system(path.c_str(), references);
            for (const TypeDesc* type : system.entry_assembly()->types()) attempt([&] { load_completely(type); });
            decode_attributes(system.entry_assembly());
        });
    }
    CHECK(errors > 100);
}

} // namespace aotc::testing

// The object model, read back from the ELF file that it becomes.
#include "backend/object/eh_frame.h"
#include "backend/object/elf_writer.h"
#include "frontend/errors.h"

#include <doctest/doctest.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>
#include <set>

namespace aotc::testing {
namespace {

using llvm::cantFail;

// "section+offset TYPE symbol+addend" for each relocation.
std::set<std::string> relocations_of(const llvm::object::ObjectFile& file) {
    std::set<std::string> lines;
    for (llvm::object::SectionRef section : file.sections())
        for (llvm::object::ELFRelocationRef relocation : section.relocations()) {
            llvm::SmallString<32> type;
            relocation.getTypeName(type);
            lines.insert(
                llvm::formatv("{0}+{1} {2} {3}{4}{5}", cantFail(cantFail(section.getRelocatedSection())->getName()),
                              relocation.getOffset(), type, cantFail(relocation.getSymbol()->getName()),
                              cantFail(relocation.getAddend()) < 0 ? "" : "+", cantFail(relocation.getAddend())));
        }
    return lines;
}

} // namespace

TEST_CASE("an object leaves to the linker only what it cannot resolve") {
    ObjectFile object;
    Label later = object.new_label();
    Chunk code;
    code.relative(later, -4);
    code.zeros(8);
    code.fixups.push_back({4, object.external("helper"), -4, RelocationKind::Call32});
    code.fixups.push_back({8, object.external("tls"), 8, RelocationKind::ThreadOffset32});
    object.add_local_name("N.T::M()", object.add(Section::ManagedCode, 4, code), 12);
    Spot second = object.add(Section::ManagedCode, 16, Chunk{.bytes = {0xC3}});
    object.bind(later, second);
    object.add_local_name("N.T::M()", second, 1);
    Chunk data;
    data.pointer(later, 1);
    object.add(Section::Data, 8, data);
    CHECK_THROWS_AS(write_elf(kElfX64, object, "/absent/folder/out.o"), InputError);

    llvm::SmallString<128> path;
    REQUIRE(!llvm::sys::fs::createTemporaryFile("aotc", "o", path));
    llvm::FileRemover remover(path);
    write_elf(kElfX64, object, std::string(path));
    auto binary = cantFail(llvm::object::ObjectFile::createObjectFile(path));
    const llvm::object::ObjectFile& file = *binary.getBinary();

    CHECK(object.section(Section::ManagedCode).bytes[0] == 12);
    CHECK(relocations_of(file) == std::set<std::string>{"__managedcode+4 R_X86_64_PLT32 helper-4",
                                                        "__managedcode+8 R_X86_64_TPOFF32 tls+8",
                                                        ".data+0 R_X86_64_64 __managedcode+17"});
    std::map<std::string, std::pair<uint64_t, uint64_t>> functions;
    for (llvm::object::ELFSymbolRef symbol : file.symbols())
        if (symbol.getELFType() == llvm::ELF::STT_FUNC)
            functions[cantFail(symbol.getName()).str()] = {cantFail(symbol.getValue()), symbol.getSize()};
    CHECK(functions == decltype(functions){{"N.T::M()", {0, 12}}, {"N.T::M()#2", {16, 1}}});
}

TEST_CASE("unwind steps become the shortest call frame instructions") {
    using Kind = UnwindStep::Kind;
    constexpr uint8_t kRbp = 6, kRsp = 7;
    CodePart part{CodePart::Kind::Handler,
                  100,
                  600,
                  {{101, Kind::Cfa, kRsp, 16},
                   {101, Kind::Saved, kRbp, -16},
                   {104, Kind::Cfa, kRbp, 16},
                   {200, Kind::RememberState},
                   {200, Kind::Cfa, kRsp, 8},
                   {201, Kind::RestoreState},
                   {501, Kind::Cfa, kRsp, 16}}};
    ObjectFile object;
    object.add_frame({Section::ManagedCode, 0}, part, {Section::CodeInfo, 0});
    Chunk frame = encode_eh_frame(kElfX64.frames, object);

    REQUIRE(frame.fixups.size() == 2);
    CHECK(object.target(frame.fixups[0].target).place.offset == 100);
    std::vector<uint8_t> instructions(frame.bytes.begin() + frame.fixups[1].offset + 4, frame.bytes.end());
    while (instructions.back() == 0) instructions.pop_back();
    CHECK(instructions == std::vector<uint8_t>{0x41, 0x0E, 16, 0x86, 2,    0x43, 0x0D, kRbp, 0x02, 96,  0x0A,
                                               0x0C, kRsp, 8,  0x41, 0x0B, 0x03, 0x2C, 0x01, 0x0D, kRsp});
}

} // namespace aotc::testing

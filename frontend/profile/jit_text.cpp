// Reads what the JIT writes under DOTNET_WritePGOData. A method is identified by hashes (jit_identity.h), and its name
// serves people and breaks ties.
#include "frontend/errors.h"
#include "frontend/profile/jit_identity.h"
#include "frontend/profile/jit_records.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/LineIterator.h>

namespace aotc::profile {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral kStartOfRun = "*** START PGO Data";

// An editor may have added a byte-order mark, and its user empty lines and comments.
llvm::line_iterator lines_of(llvm::MemoryBufferRef file) {
    StringRef text = file.getBuffer();
    text.consume_front("\xEF\xBB\xBF");
    return llvm::line_iterator({text, file.getBufferIdentifier()}, /*SkipBlanks=*/true, '#');
}

// Turns "N.A`1+B[[N.T, Assembly]][], Assembly" into "N.A+B<N.T>[]".
std::string plain_type_name(StringRef text) {
    std::string name;
    llvm::SmallVector<bool, 8> is_argument; // for each open bracket
    while (!text.empty()) {
        const bool in_list = !is_argument.empty() && !is_argument.back();
        if (text.consume_front("`")) {
            text = text.drop_while(llvm::isDigit);
        } else if (text.consume_front(", ")) {
            text = text.drop_until([](char next) { return next == ']'; });
        } else if (text.starts_with("[[") || (in_list && text.starts_with("["))) {
            if (!in_list) name += '<';
            is_argument.push_back(in_list);
            text = text.drop_front();
        } else if (!is_argument.empty() && text.consume_front("]")) {
            if (!is_argument.pop_back_val()) name += '>';
        } else {
            if (text.size() > 1) text.consume_front("\\");
            const size_t length = text.starts_with("[") ? std::min(text.find(']'), text.size() - 1) + 1 : 1;
            name += text.take_front(length);
            text = text.drop_front(length);
        }
    }
    return name;
}

class TextReader {
public:
    explicit TextReader(llvm::MemoryBufferRef file) : path_(file.getBufferIdentifier()), lines_(lines_of(file)) {}

    // Each run appends its own block.
    Profile read() {
        Profile profile;
        while (!lines_.is_at_end()) {
            line(kStartOfRun);
            Profile run;
            while (!lines_.is_at_end() && lines_->starts_with("@@@"))
                if (MethodCounts counts = method(); !counts.edges.empty()) run.methods.push_back(std::move(counts));
            line("*** END PGO Data");
            profile.add(std::move(run));
        }
        return profile;
    }

private:
    [[noreturn]] void fail(StringRef expected) const {
        throw InputError(
            llvm::formatv("{0}:{1}: the JIT's profile is damaged: expected {2}", path_, line_number_, expected));
    }

    // Returns the rest of it.
    StringRef line(StringRef start) {
        if (lines_.is_at_end()) throw InputError(path_.str() + ": the JIT's profile is cut short");
        line_number_ = lines_.line_number();
        StringRef text = (lines_++)->trim();
        if (!text.consume_front(start)) fail('"' + start.str() + '"');
        return text.ltrim();
    }

    uint32_t field(StringRef& text, StringRef name) const {
        uint32_t number = 0;
        const bool is_named = text.consume_front(name);
        text = text.ltrim();
        if (!is_named || text.consumeInteger(text.starts_with("0x") ? 0 : 10, number))
            fail(name.empty() ? "a number" : name.str() + " and a number");
        text = text.ltrim();
        return number;
    }

    MethodCounts method() {
        StringRef header = line("@@@");
        const uint32_t code_hash = field(header, "codehash");
        MethodCounts method{.jit_hash = field(header, "methodhash")};
        method.il_hash = jit_il_hash(code_hash, field(header, "ilSize"));
        const uint32_t record_count = field(header, "records");
        method.definition = line("MethodName:");
        method.definition += jit_parameter_list(line("Signature:"));

        std::vector<JitRecord> records;
        while (records.size() < record_count) records.push_back(record());
        take_jit_records(method, records);
        return method;
    }

    JitRecord record() {
        StringRef schema = line("Schema");
        JitRecord record{.kind = field(schema, "InstrumentationKind"), .offset = field(schema, "ILOffset")};
        const uint32_t count = field(schema, "Count");
        record.other = field(schema, "Other");
        for (uint32_t index = 0; index < count && record.values() != JitRecord::Values::None; ++index) {
            if (record.values() == JitRecord::Values::Types)
                add_handle(record, line("TypeHandle:"));
            else if (record.values() == JitRecord::Values::Methods)
                add_handle(record, line("MethodHandle:"));
            else
                record.numbers.push_back(number(line("")));
        }
        return record;
    }

    uint64_t number(StringRef text) const {
        const uint64_t low = field(text, "");
        return text.empty() ? low : low | uint64_t(field(text, "")) << 32;
    }

    static void add_handle(JitRecord& record, StringRef text) {
        if (text == "NULL") return;
        const auto [first, owner] = text.split("|@|");
        if (text == "UNKNOWN")
            record.names.emplace_back();
        else
            record.names.push_back(owner.empty() ? plain_type_name(first)
                                                 : plain_type_name(owner) + "::" + first.str());
    }

    StringRef path_;
    llvm::line_iterator lines_;
    int64_t line_number_ = 0;
};

} // namespace

bool is_jit_text(llvm::MemoryBufferRef file) {
    const llvm::line_iterator first = lines_of(file);
    return !first.is_at_end() && first->starts_with(kStartOfRun);
}

Profile parse_jit_text(llvm::MemoryBufferRef file) { return TextReader(file).read(); }

} // namespace aotc::profile

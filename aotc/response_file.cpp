#include "aotc/response_file.h"

#include "frontend/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace aotc {
namespace {

// LLVM's readers of such files drop empty arguments, which --train takes, and accept a quote that is not closed.
class ResponseFile {
public:
    explicit ResponseFile(std::string path) : path_(std::move(path)), text_(read()), rest_(text_) {}

    std::vector<std::string> words() {
        std::vector<std::string> words;
        while (!(rest_ = rest_.ltrim()).empty()) {
            if (rest_.front() == '#')
                rest_ = rest_.split('\n').second;
            else if (!rest_.consume_front("\\\n"))
                words.push_back(take_word());
        }
        return words;
    }

    [[noreturn]] void fail(const std::string& cause) const {
        throw InputError(path_ + ": cannot read the response file: " + cause +
                         "\n  a word that starts with @ names a text file of arguments; write --train=@TEXT to pass "
                         "one on as it is");
    }

private:
    [[nodiscard]] std::string read() const {
        const auto file = llvm::MemoryBuffer::getFile(path_);
        if (!file) fail(file.getError().message());
        llvm::StringRef bytes = (*file)->getBuffer();
        bytes.consume_front("\xEF\xBB\xBF");
        const llvm::ArrayRef<char> raw(bytes.data(), bytes.size());
        std::string text;
        if (!llvm::hasUTF16ByteOrderMark(raw))
            text = bytes;
        else if (!llvm::convertUTF16ToUTF8String(raw, text))
            fail("it is not valid UTF-16");
        if (text.find('\0') != std::string::npos) fail("it is not text");
        std::erase(text, '\r');
        return text;
    }

    char take() {
        const char next = rest_.front();
        rest_ = rest_.drop_front();
        return next;
    }

    std::string take_word() {
        std::string word;
        while (!rest_.empty() && !llvm::isSpace(rest_.front())) {
            if (rest_.consume_front("\\\n")) continue;
            const char next = take();
            if (next == '\'' || next == '"')
                word += take_quoted(next);
            else
                word += next == '\\' && !rest_.empty() ? take() : next;
        }
        return word;
    }

    std::string take_quoted(char quote) {
        const llvm::StringRef before = llvm::StringRef(text_).drop_back(rest_.size());
        std::string text;
        while (!rest_.empty()) {
            const char next = take();
            if (next == quote) return text;
            const bool escapes = quote == '"' && next == '\\' && (rest_.starts_with('"') || rest_.starts_with('\\'));
            text += escapes ? take() : next;
        }
        fail(llvm::formatv("the quote on line {0} is not closed", before.count('\n') + 1));
    }

    const std::string path_, text_;
    llvm::StringRef rest_;
};

void expand(const std::vector<std::string>& words, std::vector<std::string>& open_files, CommandLine& line) {
    for (const std::string& word : words) {
        if (!word.starts_with('@') || word.size() == 1) {
            line.words.push_back(word);
            continue;
        }
        const std::string path = word.substr(1);
        ResponseFile file(path);
        for (const std::string& open : open_files)
            if (std::error_code ignored; std::filesystem::equivalent(open, path, ignored))
                file.fail("it includes itself");
        line.response_files.push_back(path);
        open_files.push_back(path);
        expand(file.words(), open_files, line);
        open_files.pop_back();
    }
}

} // namespace

CommandLine expand_response_files(const std::vector<std::string>& words) {
    CommandLine line;
    std::vector<std::string> open_files;
    expand(words, open_files, line);
    return line;
}

} // namespace aotc

// A word @FILE on the command line stands for the words in FILE. They are separated by blanks or lines and quoted as
// in a shell, but nothing is expanded; a # at the start of a word begins a comment. The file may be UTF-8 or UTF-16,
// with a byte-order mark and with any line ends. It may name other response files. All paths in it are relative to the
// current folder, as they would be on the command line.
#pragma once

#include <string>
#include <vector>

namespace aotc {

struct CommandLine {
    std::vector<std::string> words;
    std::vector<std::string> response_files; // all that were read
};

// Throws InputError.
CommandLine expand_response_files(const std::vector<std::string>& words);

} // namespace aotc

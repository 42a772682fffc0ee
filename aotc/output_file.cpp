#include "aotc/output_file.h"

#include "frontend/errors.h"

#include <fstream>

namespace aotc {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path, std::string option)
    : path_(std::move(path)), option_(std::move(option)), draft_(fs::absolute(path_).parent_path()) {
    std::error_code error;
    const fs::file_status status = fs::status(path_, error);
    if (!fs::status_known(status)) fail(error.message());
    if (fs::is_directory(status) || !path_.has_filename()) fail("it is a folder");
    if (fs::exists(status) && !fs::is_regular_file(status)) fail("it is not a regular file");
    if (!fs::is_directory(draft_.path().parent_path(), error))
        fail("there is no folder " + path_.parent_path().string());
    if (!std::ofstream(draft_.path())) fail(std::generic_category().message(errno));
    fs::remove(draft_.path());
}

const fs::path& OutputFile::draft(const fs::path& file) {
    std::error_code error;
    fs::remove(draft_.path(), error);
    if (!fs::copy_file(file, draft_.path(), error)) fail(error.message());
    return draft_.path();
}

void OutputFile::publish(const fs::path& file) {
    draft(file);
    adopt_draft();
}

void OutputFile::write(std::string_view text) {
    if (!(std::ofstream(draft_.path(), std::ios::binary) << text << std::flush))
        fail(std::generic_category().message(errno));
    adopt_draft();
}

void OutputFile::adopt_draft() {
    std::error_code error;
    fs::rename(draft_.path(), path_, error);
    if (error) fail(error.message());
}

void OutputFile::fail(const std::string& cause) const {
    throw InputError(path_.string() + ": cannot write the output: " + cause + "\n  give " + option_ +
                     " the name of a file in a folder that you can write to");
}

} // namespace aotc
